//! What the calculator says about its model.

use leptos::prelude::*;
use riskglass_core::input::read_setting;
use riskglass_core::model::card::{About, Band};
use riskglass_core::text::{percent_point, sentence};
use riskglass_study::recipe::RecipeError;
use riskglass_ui::fields::text;
use riskglass_ui::group;

use crate::state::studio;

/// For the model that is about to be made.
pub fn form() -> AnyView {
    let studio = studio();
    let set = move |about| studio.edit(|recipe| recipe.about = about);
    form_for(Signal::derive(move || studio.recipe.read().about.clone()), Callback::new(set))
}

pub fn form_for(about: Signal<About>, set: Callback<About>) -> AnyView {
    let edit = move |change: &dyn Fn(&mut About)| {
        let mut edited = about.get_untracked();
        change(&mut edited);
        if !edited.has_sound_bands() {
            return Err(sentence(&RecipeError::Bands.to_string()));
        }
        set.run(edited);
        Ok(())
    };
    let field = |label: &str, example: &str, part: fn(&mut About) -> &mut String| {
        text(label).example(example).bind(
            move || part(&mut about.get()).clone(),
            move |text| edit(&|about| *part(about) = text.into()),
        )
    };
    let wide = |label, example, part| group("wide", vec![field(label, example, part)]);
    let list = |label: &str, example: &str, part: fn(&mut About) -> &mut Vec<String>| {
        text(label).example(example).lines(3).bind(
            move || part(&mut about.get()).join("\n"),
            move |text| edit(&|about| *part(about) = lines(text).map(String::from).collect()),
        )
    };
    let bands = text("Risk bands, one to a line: where it starts, its name, and any advice")
        .example("0%: Low\n20%: High: Discuss with a senior colleague.")
        .lines(3)
        .bind(
            move || about.read().bands.iter().map(write_band).collect::<Vec<_>>().join("\n"),
            move |text| {
                let bands = lines(text).map(read_band).collect::<Result<Vec<_>, _>>()?;
                edit(&|about| about.bands.clone_from(&bands))
            },
        );
    let fields = vec![
        field("What is predicted", "Death in hospital", |about| &mut about.title),
        field("Population", "Adults in intensive care", |about| &mut about.population),
        field("Moment of prediction", "On admission", |about| &mut about.moment),
        field("The data’s short name", "Registry, 2020 to 2024", |about| &mut about.source),
        field("With the event, patients…", "died", |about| &mut about.with_event),
        field("Without it, they…", "survived", |about| &mut about.without_event),
        wide("Use it for", "Adults in their first day of intensive care.", |about| {
            &mut about.use_when
        }),
        wide("Do not use it for", "Patients with burns.", |about| &mut about.avoid_when),
        wide("Credit for the data", "The registry’s steering group, and its paper", |about| {
            &mut about.credit
        }),
        list("Limits, one to a line", "It has not been validated at another hospital.", |about| {
            &mut about.limits
        }),
        list(
            "Published validations, one to a line",
            "What was found, and in which paper.",
            |about| &mut about.evidence,
        ),
        bands,
        wide("Where the bands come from", "Our unit’s protocol, 2026", |about| {
            &mut about.bands_source
        }),
    ];
    group("form", fields)
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

fn write_band(Band { from, name, advice }: &Band) -> String {
    format!("{}%: {name}: {advice}", percent_point(*from)).trim_end_matches(": ").into()
}

fn read_band(line: &str) -> Result<Band, String> {
    let mut parts = line.splitn(3, ':').map(str::trim);
    // Without its sign, 0.2 could be a fifth or a fifth of one percent.
    let start = parts.next().and_then(|start| read_setting(start.strip_suffix('%')?.trim()).ok());
    let (Some(percent), Some(name)) = (start, parts.next()) else {
        return Err(format!("“{line}” is not a band. Write one as 20%: High: your advice."));
    };
    Ok(Band {
        from: percent / 100.0,
        name: name.into(),
        advice: parts.next().unwrap_or_default().into(),
    })
}
