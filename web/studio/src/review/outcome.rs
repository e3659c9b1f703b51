//! The outcome, its event, and the patient's id.

use leptos::prelude::*;
use riskglass_core::model::card::About;
use riskglass_studio_worker::tables::Outline;
use riskglass_study::Recipe;
use riskglass_study::cohort::column_review::MAX_LISTED_LEVELS;
use riskglass_study::recipe::{InputNotes, Outcome};
use riskglass_ui::fields::{choice, text};
use riskglass_ui::{group, paragraph, while_true};

use super::set_listed;
use crate::parts::{afresh, card, named, typed_number};
use crate::questions::{Ids, Placing, outcome_levels, patient_id};
use crate::state::{Studio, studio};

impl Studio {
    /// The outcome's levels, and their rows.
    fn outcome_levels(self) -> Option<Vec<(String, usize)>> {
        let column = self
            .outline()?
            .columns
            .iter()
            .position(|name| *name == self.recipe.read().outcome.column)?;
        Some(self.profile(column)?.levels)
    }

    /// Nothing that was said of the last outcome carries over, and it does not become an input.
    fn choose_outcome(self, column: String, positive: Vec<String>) {
        let Recipe { outcome: last, about, .. } = self.recipe.get_untracked();
        let was_chosen = !last.positive.is_empty();
        if was_chosen && !about.title.is_empty() {
            self.work.note(format!(
                "the title “{}” was for the last outcome, and is cleared",
                about.title
            ));
        }
        self.edit(|recipe| {
            if was_chosen {
                set_listed(&mut recipe.columns.exclude, &last.column, true);
                set_listed(&mut recipe.columns.force, &last.column, false);
                let [title, with_event, without_event] = Default::default();
                recipe.about = About { title, with_event, without_event, ..about };
            }
            recipe.outcome =
                Outcome { column, positive, negative: Vec::new(), competing: Vec::new(), ..last };
        });
    }

    fn placing(self) -> Placing {
        let recipe = self.recipe.read();
        let missing =
            recipe.inputs.get(&recipe.outcome.column).map_or_default(|notes| notes.missing.clone());
        Placing { coding: recipe.outcome.coding(), missing }
    }

    fn set_placing(self, Placing { coding, missing }: Placing) {
        self.edit(|recipe| {
            recipe.outcome.set_coding(coding);
            recipe.inputs.entry(recipe.outcome.column.clone()).or_default().missing = missing;
            recipe.inputs.retain(|_, notes| *notes != InputNotes::default());
        });
    }
}

/// The outcome's column, and its levels to tick.
pub fn event(columns: &[String], label: &str, none: &str) -> AnyView {
    let (studio, names) = (studio(), columns.to_vec());
    let choose = move |column: Option<String>| {
        let profile = names
            .iter()
            .position(|name| Some(name) == column.as_ref())
            .and_then(|index| studio.profile(index));
        let positive = profile.map(|profile| profile.evident_event).unwrap_or_default();
        studio.choose_outcome(column.unwrap_or_default(), positive);
    };
    let chosen =
        move || Some(studio.recipe.read().outcome.column.clone()).filter(|name| !name.is_empty());

    let levels = Memo::new(move |_| studio.outcome_levels());
    let (placing, set_placing) = (
        Memo::new(move |_| studio.placing()),
        Callback::new(move |placing| studio.set_placing(placing)),
    );
    let ticks = afresh(move || {
        Some(match levels.get()?.as_slice() {
            [] => paragraph(
                "message refused",
                format!(
                    "An outcome has 2 to {MAX_LISTED_LEVELS} different values, and this column does not."
                ),
            ),
            levels => untrack(|| outcome_levels(levels, placing, set_placing)),
        })
    });
    (choice(label, named(columns, none), chosen, choose), ticks).into_any()
}

pub fn outcome(outline: &Outline) -> AnyView {
    let columns = &outline.columns;
    card(
        "Outcome",
        vec![event(columns, "Column to predict", "Choose…"), timing(columns), patient(outline)],
    )
}

pub fn patient(outline: &Outline) -> AnyView {
    let studio = studio();
    let ids = Memo::new(move |_| {
        let columns = &studio.recipe.read().columns;
        Ids { patient: columns.patient.clone(), not_patient: columns.not_patient.clone() }
    });
    let set = move |ids: Ids| {
        studio.edit(|Recipe { columns, .. }| {
            (columns.patient, columns.not_patient) = (ids.patient, ids.not_patient)
        })
    };
    patient_id(&outline.columns, outline.repeating_ids.clone(), ids, Callback::new(set))
}

fn timing(columns: &[String]) -> AnyView {
    let (studio, names) = (studio(), columns.to_vec());
    let time = move |place: usize| studio.recipe.read().outcome.time.get(place).cloned();
    let set_time = move |place: usize, column: Option<String>| {
        studio.edit(|Recipe { outcome, .. }| {
            outcome.time.truncate(place);
            outcome.time.extend(column);
            outcome.horizon = outcome.horizon.filter(|_| !outcome.time.is_empty());
        })
    };
    let details = move || {
        let horizon = text("Horizon").example("365").bind(
            move || {
                studio
                    .recipe
                    .read()
                    .outcome
                    .horizon
                    .map(|horizon| horizon.to_string())
                    .unwrap_or_default()
            },
            move |text| {
                let horizon = (!text.is_empty()).then(|| typed_number(text)).transpose()?;
                if horizon.is_some_and(|horizon| horizon <= 0.0) {
                    return Err("Enter a positive number.".into());
                }
                studio.edit(|recipe| recipe.outcome.horizon = horizon);
                Ok(())
            },
        );
        let units = ["", "hours", "days", "weeks", "months", "years"].map(|unit| {
            (unit.to_owned(), if unit.is_empty() { "Not stated" } else { unit }.into())
        });
        let unit = choice(
            "Unit of time",
            units.into(),
            move || studio.recipe.read().outcome.time_unit.clone(),
            move |unit| studio.edit(|recipe| recipe.outcome.time_unit = unit),
        );
        let second = choice(
            "Where that is blank, use",
            named(&names, "Nothing"),
            move || time(1),
            move |column| set_time(1, column),
        );
        (second, group("form pair", vec![horizon, unit])).into_any()
    };
    let first = choice(
        "Follow-up time, for a time-to-event outcome",
        named(columns, "None"),
        move || time(0),
        move |column| set_time(0, column),
    );
    (first, while_true(move || time(0).is_some(), details)).into_any()
}
