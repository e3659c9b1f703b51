//! What can be set above each topic's findings.

use leptos::prelude::*;
use riskglass_core::text::{Readings, capitalised, significant};
use riskglass_studio_worker::exploring::Contents;
use riskglass_study::Recipe;
use riskglass_study::recipe::Filling;
use riskglass_ui::fields::{choice, text, tick};
use riskglass_ui::{disclosure, group, paragraph};

use crate::finding::table_downloads;
use crate::parts::named;
use crate::review::set_listed;
use crate::state::studio;
use crate::train::settings::menu;

const IN_RECIPE: &str = "These are part of the recipe, so training follows them.";

pub fn filters() -> AnyView {
    let studio = studio();
    let field = text("Conditions that a row must meet, one to a line")
        .example("age >= 18\nward = medical | surgical\nlactate is present")
        .lines(3)
        .bind(
            move || studio.recipe.read().filters.join("\n"),
            move |text| {
                studio.edit(|recipe| {
                    recipe.filters = text
                        .lines()
                        .map(str::trim)
                        .filter(|line| !line.is_empty())
                        .map(String::from)
                        .collect()
                });
                Ok(())
            },
        );
    group(
        "card stack",
        vec![
            field,
            paragraph(
                "quiet",
                format!("A row that is blank in a condition’s column is left out. {IN_RECIPE}"),
            ),
        ],
    )
}

pub fn baseline_groups(columns: &[String]) -> AnyView {
    let by = studio().exploring.baseline_by;
    group(
        "form",
        vec![choice(
            "Group by",
            named(columns, "The outcome"),
            move || by.get(),
            move |column| by.set(column),
        )],
    )
}

pub fn adjust(columns: &[String]) -> AnyView {
    let (adjust, columns, outcome) =
        (studio().exploring.adjust, columns.to_vec(), studio().recipe.read().outcome.clone());
    let ticks = move || {
        let one = |name: &String| {
            let [read, written] = [name.clone(), name.clone()];
            tick(
                name.clone(),
                move || adjust.read().contains(&read),
                move |is| set_listed(&mut adjust.write(), &written, is),
            )
        };
        let offered =
            columns.iter().filter(|name| **name != outcome.column && !outcome.time.contains(name));
        (
            paragraph("quiet", "With none ticked, it has them all."),
            group("ticks", offered.map(one).collect()),
        )
            .into_any()
    };
    let title = "Variables of the multivariable model";
    disclosure(title, title.into(), ticks)
}

pub fn missing() -> AnyView {
    let studio = studio();
    let limit = |label: &str, part: fn(&mut Recipe) -> &mut f64| {
        text(label).bind(
            move || significant(100.0 * *part(&mut studio.recipe.get()), 4),
            move |text| {
                let percent =
                    Readings::of(text.trim_end_matches('%')).and_then(Readings::unambiguous);
                let percent = percent
                    .filter(|percent| (0.0..=100.0).contains(percent))
                    .ok_or("Enter a number from 0 to 100.")?;
                studio.edit(|recipe| *part(recipe) = percent / 100.0);
                Ok(())
            },
        )
    };
    let fields = vec![
        menu(
            studio,
            "Fill blanks by",
            &Filling::ALL,
            |method| match method {
                Filling::Mean => "The mean; in compared models, the median".into(),
                _ => capitalised(method.describe()),
            },
            |recipe| &mut recipe.missing.method,
        ),
        limit("Drop columns over this % blank", |recipe| &mut recipe.missing.max_column_share),
        limit("Then drop rows over this % blank", |recipe| &mut recipe.missing.max_row_share),
    ];
    let completed = table_downloads("The filled table", "filled", move || {
        Contents::Completed(studio.recipe.get_untracked().into())
    });
    group(
        "card stack",
        vec![
            group("form roomy", fields),
            paragraph(
                "quiet",
                format!(
                    "{IN_RECIPE} It learns the filling again in each split, and the calculator fills blanks in the same way."
                ),
            ),
            completed,
        ],
    )
}

pub fn grouping(columns: &[String]) -> AnyView {
    let (grouping, times) = (studio().exploring.grouping, studio().exploring.times);
    let choose = move |column| grouping.update(|it| (it.column, it.cuts) = (column, Vec::new()));
    let fields = vec![
        choice(
            "Group by",
            named(columns, "Nothing"),
            move || grouping.read().column.clone(),
            choose,
        ),
        numbers(
            "For a number, cut it at",
            "4; 10",
            move || grouping.read().cuts.clone(),
            move |cuts| grouping.write().cuts = cuts,
        ),
        numbers(
            "Give survival at times",
            "365; 1826",
            move || times.get(),
            move |at| times.set(at),
        ),
    ];
    group("card form", fields)
}

fn numbers(
    label: &str,
    example: &str,
    get: impl Fn() -> Vec<f64> + Send + Sync + 'static,
    set: impl Fn(Vec<f64>) + Send + Sync + 'static,
) -> AnyView {
    text(label).example(example).bind(
        move || get().iter().map(f64::to_string).collect::<Vec<_>>().join("; "),
        move |text| {
            let number = |text: &str| {
                Readings::of(text.trim_end_matches(',')).and_then(Readings::unambiguous)
            };
            set(text
                .split([';', ' '])
                .filter(|part| !part.is_empty())
                .map(number)
                .collect::<Option<_>>()
                .ok_or("Enter numbers, with semicolons between them.")?);
            Ok(())
        },
    )
}
