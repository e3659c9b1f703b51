//! The words that a recipe gives its model. They change no number.

use riskglass_core::model::card::{About, Time};
use riskglass_core::{Card, Input, Model};

use riskglass_stats::{ThresholdRule, move_threshold};

use super::error::RecipeError;
use super::inputs::InputNotes;
use super::timeline::{Aki, Summary};
use super::{Outcome, Recipe};

/// The title of a model that has neither one of its own nor an outcome.
pub(crate) const UNTITLED: &str = "Imported model";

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
        let mut limits = Vec::new();
        if let Some(timeline) = &self.timeline {
            let [start, end] = timeline.window;
            limits.push(format!(
                "Its inputs summarise the measurements from hour {start} to hour {end}."
            ));
            if timeline.aki.is_some() {
                limits.push("Patients who already had kidney injury in those hours were left out, so it does not apply to them.".into());
            }
        }
        about.limits.extend(limits.into_iter().filter(|limit| !self.about.limits.contains(limit)));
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
        let mut recipe = self.clone();
        recipe.take_wording(&Self::default());
        recipe
    }

    /// Takes the other's words in place of all of its own.
    pub fn take_wording(&mut self, other: &Self) {
        self.about = other.about.clone();
        for notes in self.inputs.values_mut() {
            notes.take_wording(&InputNotes::default());
        }
        for (name, notes) in &other.inputs {
            self.notes_mut(name).take_wording(notes);
        }
        self.inputs.retain(|_, notes| *notes != InputNotes::default());
    }

    /// A recipe with the words that a model has now.
    pub fn wording_of(card: &Card, inputs: &[Input]) -> Result<Self, RecipeError> {
        let recorded = card.recipe.as_deref().map(Self::from_toml).transpose()?;
        let mut recipe = Self { about: card.about.clone(), ..recorded.unwrap_or_default() };
        for Input { name, label, help, other_names, definition, measures, .. } in
            inputs.iter().cloned()
        {
            let label = Some(label).filter(|label| *label != name);
            let words = InputNotes {
                label,
                help,
                other_names,
                definition,
                measures,
                ..InputNotes::default()
            };
            recipe.notes_mut(&name).take_wording(&words);
        }
        Ok(recipe)
    }

    /// Gives this recipe's words to a model, and to the recipe that the model records.
    pub fn reword(&self, model: &mut Model) -> Result<(), RecipeError> {
        let card = &mut model.card;
        if let Some(recorded) = &mut card.recipe {
            let mut recipe = Self::from_toml(recorded)?;
            recipe.take_wording(self);
            *recorded = recipe.to_toml()?;
        }
        card.about = self.about_model(card.outcome.as_ref().map_or(UNTITLED, |it| &it.column));
        for candidate in card.development.iter_mut().flat_map(|it| &mut it.candidates) {
            candidate.label = self.label_of(&candidate.name);
        }
        for input in &mut model.inputs {
            input.label = self.label_of(&input.name);
            self.notes_on(&input.name).unwrap_or(&InputNotes::default()).explain(input);
        }
        Ok(())
    }

    /// Fixes the threshold of the model that it trains, in place of any rule.
    pub fn set_threshold(&mut self, threshold: f64) {
        self.threshold = ThresholdRule::Fixed(threshold);
        for model in self.compare.models.iter_mut().filter(|it| Some(it.name()) == self.model) {
            model.threshold = None;
        }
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

/// Gives a model its author's own threshold, and has the recipe that it records say so.
pub fn fix_threshold(model: &mut Model, threshold: f64) -> Result<(), RecipeError> {
    move_threshold(model, threshold);
    if let Some(recorded) = &mut model.card.recipe {
        let mut recipe = Recipe::from_toml(recorded)?;
        recipe.set_threshold(threshold);
        *recorded = recipe.to_toml()?;
    }
    Ok(())
}
