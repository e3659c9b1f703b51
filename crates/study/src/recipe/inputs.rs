//! What a recipe says of one column.

use std::collections::BTreeMap;

use riskglass_core::input::{Conversion, Measurement, level_key};
use riskglass_core::math::distinct;
use riskglass_core::{Input, Kind};
use riskglass_learn::Constraint;
use serde::{Deserialize, Serialize};

use super::error::RecipeError;
use super::{is_default, texts};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct InputNotes {
    pub label: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub help: String,
    /// What else people call it, for the calculator's search.
    #[serde(deserialize_with = "texts", skip_serializing_if = "is_default")]
    pub other_names: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub definition: String,
    /// Lets a value be carried between calculators.
    pub measures: Option<Measurement>,
    /// Overrules what the cells look like.
    pub kind: Option<InputKind>,
    /// Codes that mean a blank, such as `-99`.
    #[serde(deserialize_with = "texts", skip_serializing_if = "is_default")]
    pub missing: Vec<String>,
    /// Whether every cell that is not a number, or not a date, is a blank.
    #[serde(skip_serializing_if = "is_default")]
    pub unreadable_as_missing: bool,
    /// From a cell to what it should be.
    #[serde(skip_serializing_if = "is_default")]
    pub replace: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub corrections: Vec<Correction>,
    #[serde(skip_serializing_if = "is_default")]
    pub unit: String,
    pub possible: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    pub whole: bool,
    pub monotone: Option<Monotone>,
    /// A normal range. The risk is lowest somewhere within it, and never falls on the way out.
    pub u_shape: Option<[f64; 2]>,
    /// Levels from the lowest risk to the highest. Makes the input a category.
    #[serde(deserialize_with = "texts", skip_serializing_if = "is_default")]
    pub order: Vec<String>,
    /// The SI unit, where `unit` is the conventional one.
    pub si: Option<SecondUnit>,
    /// The conventional unit, where `unit` is the SI one.
    pub conventional: Option<SecondUnit>,
    /// Each level's name and label, in the order to offer them. Makes the input a category.
    #[serde(skip_serializing_if = "is_default")]
    pub levels: Vec<[String; 2]>,
    /// Labels for some of the levels, by name. Makes the input a category.
    #[serde(skip_serializing_if = "is_default")]
    pub labels: BTreeMap<String, String>,
}

/// A change to one cell. It does not quote the cell, which could identify the patient.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Correction {
    /// As a spreadsheet numbers it.
    pub row: u64,
    /// Shows that the row is still the one that was corrected.
    pub check: String,
    /// Empty for a blank. A model's copy of its recipe has none for a value that few patients have.
    pub to: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InputKind {
    Number,
    Category,
}

/// The only way in which the risk may move as a number grows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Monotone {
    Increasing,
    Decreasing,
}

/// A value in this unit is the table's × `factor` + `offset`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SecondUnit {
    pub unit: String,
    pub factor: f64,
    #[serde(default)]
    pub offset: f64,
}

impl InputNotes {
    pub(super) fn check(&self, name: &str) -> Result<(), RecipeError> {
        for (range, what) in
            [(self.possible, "possible range"), (self.u_shape, "normal range (u_shape)")]
        {
            if range.is_some_and(|[low, high]| !(low < high && (high - low).is_finite())) {
                return Err(RecipeError::Range { what, input: name.into() });
            }
        }
        let is_vague = |it: &Measurement| it.code.trim().is_empty() || it.when.trim().is_empty();
        if self.measures.as_ref().is_some_and(is_vague) {
            return Err(RecipeError::Measurement(name.into()));
        }
        if self.monotone.is_some() && self.u_shape.is_some() {
            return Err(RecipeError::TwoConstraints(name.into()));
        }
        let is_sound = |to: Conversion| {
            to.factor > 0.0
                && (to.factor + to.offset).is_finite()
                && to.unit != self.unit
                && !self.unit.is_empty()
        };
        if !self.conversion().is_none_or(is_sound)
            || (self.si.is_some() && self.conventional.is_some())
        {
            return Err(RecipeError::SecondUnit(name.into()));
        }
        if self.describes_number() && self.describes_category() {
            return Err(RecipeError::NumberAndCategory(name.into()));
        }
        Ok(())
    }

    /// Takes the other's words, which change no number.
    pub fn take_wording(&mut self, other: &Self) {
        Self {
            label: self.label,
            help: self.help,
            other_names: self.other_names,
            definition: self.definition,
            measures: self.measures,
            ..
        } = other.clone();
    }

    /// Gives an input all of these words but the label.
    pub(crate) fn explain(&self, input: &mut Input) {
        Self {
            help: input.help,
            other_names: input.other_names,
            definition: input.definition,
            measures: input.measures,
            ..
        } = self.clone();
    }

    /// Whether it changes any cell, beyond reading a code as a blank.
    pub fn mends_cells(&self) -> bool {
        self.unreadable_as_missing || !self.replace.is_empty() || !self.corrections.is_empty()
    }

    pub fn is_constrained(&self) -> bool {
        self.monotone.is_some() || self.u_shape.is_some() || !self.order.is_empty()
    }

    /// `input` is the one that these notes describe.
    pub(crate) fn constraint(&self, input: &Input) -> Result<Option<Constraint>, RecipeError> {
        let Kind::Category(category) = &input.kind else {
            return Ok(match self.monotone {
                Some(Monotone::Increasing) => Some(Constraint::Increasing),
                Some(Monotone::Decreasing) => Some(Constraint::Decreasing),
                None => self.u_shape.map(Constraint::UShape),
            });
        };
        if self.order.is_empty() {
            return Ok(None);
        }
        let refuse = |problem| RecipeError::LevelInOrder { input: input.name.clone(), problem };
        let levels = self.order.iter().map(|name| category.read(name));
        let levels: Vec<usize> = levels.collect::<Result<_, _>>().map_err(refuse)?;
        if distinct(levels.iter().copied()).len() < levels.len().max(2) {
            return Err(RecipeError::ShortOrder(input.name.clone()));
        }
        Ok(Some(Constraint::Order(levels)))
    }

    /// The label that it gives a level, in any spelling.
    pub fn label_of(&self, level: &str) -> Option<&String> {
        let mut all =
            self.labels.iter().chain(self.levels.iter().map(|[name, label]| (name, label)));
        all.find(|(name, _)| level_key(name) == level_key(level)).map(|(_, label)| label)
    }

    pub(crate) fn conversion(&self) -> Option<Conversion> {
        let SecondUnit { unit, factor, offset } =
            self.si.as_ref().or(self.conventional.as_ref())?.clone();
        Some(Conversion { unit, factor, offset, is_si: self.si.is_some() })
    }

    pub(crate) fn describes_category(&self) -> bool {
        self.kind == Some(InputKind::Category)
            || !self.levels.is_empty()
            || !self.labels.is_empty()
            || !self.order.is_empty()
    }

    pub(crate) fn describes_number(&self) -> bool {
        self.kind == Some(InputKind::Number)
            || !self.unit.is_empty()
            || self.possible.is_some()
            || self.whole
            || self.monotone.is_some()
            || self.u_shape.is_some()
    }
}
