//! The words that a recipe gives its model. They change no number.

use riskglass_core::Model;
use riskglass_core::model::card::{About, Time};

use super::error::RecipeError;
use super::inputs::InputNotes;
use super::timeline::{Aki, Summary};
use super::{Outcome, Recipe};

impl Recipe {
    /// What the model's card says, with what a timeline adds to its limits.
    pub(crate) fn about_model(&self, outcome_column: &str) -> About {
        let mut about = self.about.clone();
        if about.title.is_empty() && !self.outcome.competing.is_empty() {
            // The column then holds several events, so its name does not say which is predicted.
            about.title = format!(
                "{}: {}",
                self.label_of(outcome_column),
                self.outcome.positive.join(" or ")
            );
        } else if about.title.is_empty() {
            about.title = self.label_of(outcome_column).trim_end_matches('?').into();
        }
        if let Some(timeline) = &self.timeline {
            let [start, end] = timeline.window;
            about.limits.push(format!(
                "Its inputs summarise the measurements from hour {start} to hour {end}."
            ));
            if timeline.aki.is_some() {
                about.limits.push("Patients who already had kidney injury in those hours were left out, so it does not apply to them.".into());
            }
        }
        about
    }

    /// A column's stated label, or else its name. A summary such as `MAP_max` becomes `MAP, maximum`.
    pub(crate) fn label_of(&self, column: &str) -> String {
        let of_summary = |summary: Summary| {
            let measure = column.strip_suffix(summary.name())?.strip_suffix('_')?;
            Some(format!("{measure}, {}", summary.in_words()))
        };
        self.notes_on(column)
            .and_then(|notes| notes.label.clone())
            .or_else(|| self.timeline.as_ref().and(Summary::ALL.into_iter().find_map(of_summary)))
            .unwrap_or_else(|| column.into())
    }

    pub fn notes_on(&self, column: &str) -> Option<&InputNotes> {
        let in_any_case = || {
            self.inputs
                .iter()
                .find(|(name, _)| name.trim().to_lowercase() == column.to_lowercase())
                .map(|(_, notes)| notes)
        };
        self.inputs.get(column).or_else(in_any_case)
    }

    /// The notes on a column in any letter case, which are added if there are none.
    pub fn notes_mut(&mut self, column: &str) -> &mut InputNotes {
        let known =
            self.inputs.keys().find(|name| name.trim().to_lowercase() == column.to_lowercase());
        let name = known
            .filter(|_| !self.inputs.contains_key(column))
            .map_or(column, String::as_str)
            .to_owned();
        self.inputs.entry(name).or_default()
    }

    /// Two recipes for which this is the same give the same risks.
    pub fn without_wording(&self) -> Self {
        let mut recipe = Self { about: About::default(), ..self.clone() };
        for notes in recipe.inputs.values_mut() {
            (notes.label, notes.help, notes.other_names) = Default::default();
        }
        recipe.inputs.retain(|_, notes| *notes != InputNotes::default());
        recipe
    }

    /// Gives this recipe's words to a model that was trained by the same recipe but for them.
    pub fn reword(&self, model: &mut Model) -> Result<(), RecipeError> {
        let card = &mut model.card;
        let Some((recorded, outcome)) = card.recipe.as_ref().zip(card.outcome.as_ref()) else {
            return Ok(());
        };
        let mut recorded =
            Self { about: self.about.clone(), ..Self::from_toml(recorded)?.without_wording() };
        for (name, notes) in &self.inputs {
            let own = recorded.inputs.entry(name.clone()).or_default();
            InputNotes { label: own.label, help: own.help, other_names: own.other_names, .. } =
                notes.clone();
        }
        card.about = self.about_model(&outcome.column);
        card.recipe = Some(recorded.to_toml()?);
        for candidate in card.development.iter_mut().flat_map(|it| &mut it.candidates) {
            candidate.label = self.label_of(&candidate.name);
        }
        for input in &mut model.inputs {
            let InputNotes { help, other_names, .. } =
                self.notes_on(&input.name).cloned().unwrap_or_default();
            (input.label, input.help, input.other_names) =
                (self.label_of(&input.name), help, other_names);
        }
        Ok(())
    }

    pub(crate) fn time(&self) -> Option<Time> {
        let Outcome { time, horizon, time_unit, .. } = &self.outcome;
        Some(Time { horizon: (*horizon)?, unit: time_unit.clone(), column: time.first()?.clone() })
    }

    /// Completes "the risk …", for an outcome in time.
    pub(crate) fn horizon_in_words(&self) -> Option<String> {
        if let Some(time) = self.time() {
            return Some(time.within(time.horizon));
        }
        let end =
            self.aki().filter(|_| self.outcome.column.eq_ignore_ascii_case(Aki::COLUMN))?.horizon?;
        Some(format!("from hour {} to {end}", self.timeline.as_ref()?.window[1]))
    }
}
