//! The model card.

use leptos::prelude::*;
use riskglass_charts::{Table, tables};
use riskglass_core::Input;
use riskglass_core::model::card::{CapCost, Reversal, Trial, event_in_words};
use riskglass_core::text::{capitalised, grouped, three_places};
use riskglass_worker::Summary;

use crate::session::session;
use crate::ui::figure::table;
use crate::ui::{bullets, disclosure, facts, group, paragraph};
use crate::words;

const HOLDS_PATIENTS: &str =
    "Kept in the file, where they can be read. Share it only as you would the patients’ data.";

pub fn card(model: &'static Summary) -> AnyView {
    let (card, about) = (&model.card, &model.card.about);
    let stated = |text: &str| if text.is_empty() { "Not stated" } else { text }.to_owned();
    let coding = card.outcome.as_ref().map(|outcome| format!(" ({})", outcome.event()));
    let members = capitalised(&model.description);
    let calibrated =
        if model.is_calibrated || model.calibrates_within { ", calibrated" } else { "" };
    let patients = match card.patients {
        0 => "None here: it was typed in as a formula".into(),
        count => grouped(count) + &card.events(),
    };
    let development = card.development.as_ref();
    let summary = facts(vec![
        ("Population", stated(&about.population)),
        ("Outcome", card.heading() + &coding.unwrap_or_default()),
        ("Moment of prediction", stated(&about.moment)),
        ("Use it for", about.use_when.clone()),
        ("Do not use it for", about.avoid_when.clone()),
        ("Patients", patients),
        ("Sample size", development.map_or_default(|it| it.evidence.describe())),
        ("Other cohorts", card.tests_elsewhere().join(" ")),
        ("Recalibrated on", words::recalibration(model).unwrap_or_default()),
        (
            "Blanks",
            if model.imputes { "Estimated from the other inputs, as in training" } else { "" }
                .into(),
        ),
        (
            "Competing event",
            card.outcome
                .as_ref()
                .filter(|it| !it.competing.is_empty())
                .map_or_default(|it| event_in_words(&it.column, &it.competing)),
        ),
        ("Data", stated(&about.credit)),
        ("Model", format!("{members} on {} inputs{calibrated}", model.inputs.len())),
        ("Inputs left out", development.and_then(|it| it.cap).map_or_default(CapCost::describe)),
        ("Training rows", if model.holds_patients { HOLDS_PATIENTS } else { "" }.into()),
        (
            "File",
            format!(
                "{} KB, fingerprint {}",
                grouped(model.file_size.div_ceil(1000)),
                model.fingerprint
            ),
        ),
    ]);
    let reversals = development.iter().flat_map(|it| &it.reversals).map(Reversal::describe);
    let limits: Vec<String> =
        words::cautions(model, true).chain(about.limits.iter().cloned()).chain(reversals).collect();
    let limits =
        if limits.is_empty() { paragraph("", "Its author stated none.") } else { bullets(&limits) };

    let patient = session().patient;
    let in_shown_unit = |(index, input): (usize, &Input)| {
        let unit = untrack(|| patient.unit(index));
        Input { fill: input.fill.map(|fill| input.to_unit(fill, unit)), ..input.in_unit(unit) }
    };
    let inputs: Vec<Input> = model.inputs.iter().enumerate().map(in_shown_unit).collect();
    let mut details = vec![disclosure("Inputs", "Inputs".into(), move || {
        table("Inputs", tables::inputs(&inputs, model.imputes))
    })];
    details.push(match &card.recipe {
        Some(recipe) => disclosure("Recipe", "Recipe".into(), || view! { <pre tabindex="0" role="group" aria-label="Recipe as TOML">{recipe.as_str()}</pre> }.into_any()),
        None => paragraph("quiet", "It was imported, so it has no recipe."),
    });
    if !card.trials.is_empty() {
        let title = "Members on one 75/25 split";
        details.push(disclosure(title, title.into(), move || table(title, trials(&card.trials))));
    }
    let limits = group("", vec![view! { <h3>"Limits"</h3> }.into_any(), limits]);
    group("card stack", vec![group("columns", vec![summary, limits]), group("", details)])
}

fn trials(trials: &[Trial]) -> Table {
    let row = |(number, trial): (usize, &Trial)| {
        let [auc, mcc, score] = [trial.auc, trial.mcc, trial.score].map(three_places);
        vec![
            number.to_string(),
            auc,
            mcc,
            grouped(trial.false_positives),
            score,
            if trial.kept { "yes" } else { "no" }.into(),
        ]
    };
    Table::new(
        &["Variant", "AUC", "MCC", "False positives", "Score", "Kept"],
        (1..).zip(trials).map(row).collect(),
    )
}
