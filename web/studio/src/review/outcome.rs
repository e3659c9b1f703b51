//! The outcome, its event, and the patient's id.

use leptos::prelude::*;
use riskglass_core::input::level_key;
use riskglass_study::recipe::Outcome;
use riskglass_study::review::MAX_LISTED_LEVELS;
use riskglass_ui::fields::choice;
use riskglass_ui::paragraph;

use crate::parts::{afresh, card, event_ticks, named};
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

    fn is_event(self, level: &str) -> bool {
        self.recipe.read().outcome.positive.iter().any(|event| level_key(event) == level_key(level))
    }

    /// The rows with the event, and all those with an outcome.
    pub fn tally(self) -> Option<[usize; 2]> {
        let levels =
            self.outcome_levels().filter(|_| !self.recipe.read().outcome.positive.is_empty())?;
        let events =
            levels.iter().filter(|(level, _)| self.is_event(level)).map(|(_, rows)| rows).sum();
        Some([events, levels.iter().map(|(_, rows)| rows).sum()])
    }
}

pub fn outcome(columns: &[String]) -> AnyView {
    let (studio, names) = (studio(), columns.to_vec());
    let choose = move |column: Option<String>| {
        let profile = names
            .iter()
            .position(|name| Some(name) == column.as_ref())
            .and_then(|index| studio.profile(index));
        let positive = profile.map(|profile| profile.evident_event).unwrap_or_default();
        studio.edit(|recipe| {
            recipe.outcome = Outcome { column: column.unwrap_or_default(), positive }
        });
    };
    let chosen =
        move || Some(studio.recipe.read().outcome.column.clone()).filter(|name| !name.is_empty());

    let levels = Memo::new(move |_| studio.outcome_levels());
    // Only the levels that are there stay ticked, since one may have become a code for a blank.
    let set_event = move |changed: &str, is_event: bool| {
        let all = levels.get().into_iter().flatten().map(|(level, _)| level);
        let positive = all
            .filter(|level| if level == changed { is_event } else { studio.is_event(level) })
            .collect();
        studio.edit(|recipe| recipe.outcome.positive = positive);
    };
    let ticks = afresh(move || {
        Some(match levels.get()?.as_slice() {
            [] => paragraph(
                "message refused",
                format!(
                    "An outcome has 2 to {MAX_LISTED_LEVELS} different values, and this column does not."
                ),
            ),
            levels => event_ticks(levels, move |level| studio.is_event(level), set_event),
        })
    });
    let patient = choice(
        "Patient id, if a patient can have several rows",
        named(columns, "None"),
        move || studio.recipe.read().columns.patient.clone(),
        move |patient| studio.edit(|recipe| recipe.columns.patient = patient),
    );
    card(
        "Outcome",
        vec![
            choice("Column to predict", named(columns, "Choose…"), chosen, choose),
            ticks,
            patient,
        ],
    )
}
