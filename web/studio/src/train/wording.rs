//! What the calculator says about its model.

use leptos::prelude::*;
use riskglass_core::model::card::About;
use riskglass_ui::fields::text;
use riskglass_ui::group;

use crate::state::studio;

pub fn form() -> AnyView {
    let studio = studio();
    let field = |label: &str, example: &str, part: fn(&mut About) -> &mut String| {
        text(label).example(example).bind(
            move || part(&mut studio.recipe.read().about.clone()).clone(),
            move |text| {
                studio.edit(|recipe| *part(&mut recipe.about) = text.into());
                Ok(())
            },
        )
    };
    let limits = text("Limits, one to a line")
        .example("It has not been validated at another hospital.")
        .lines(4)
        .bind(
            move || studio.recipe.read().about.limits.join("\n"),
            move |text| {
                let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
                studio.edit(|recipe| recipe.about.limits = lines.map(String::from).collect());
                Ok(())
            },
        );
    let fields = vec![
        field("What is predicted", "Death in hospital", |about| &mut about.title),
        field("Population", "Adults in intensive care", |about| &mut about.population),
        field("Moment of prediction", "On admission", |about| &mut about.moment),
        field("The data’s short name", "Registry, 2020 to 2024", |about| &mut about.source),
        field("With the event, patients…", "died", |about| &mut about.with_event),
        field("Without it, they…", "survived", |about| &mut about.without_event),
        group(
            "wide",
            vec![field(
                "Credit for the data",
                "The registry’s steering group, and its paper",
                |about| &mut about.credit,
            )],
        ),
        limits,
    ];
    group("form", fields)
}
