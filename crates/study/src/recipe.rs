//! A recipe states a whole pipeline. Whatever it leaves out is as in the `calculator` recipe.

use std::collections::BTreeMap;

use riskglass_core::Combine;
use riskglass_core::card::About;
use riskglass_core::model::{MAX_INPUTS, MAX_MEMBERS};
use riskglass_core::units::Conversion;
pub use riskglass_learn::ebm::Monotone;
use riskglass_learn::ebm::{OutOfRange, Settings};
pub use riskglass_stats::ThresholdRule;
use serde::{Deserialize, Serialize};

use crate::StudyError;
pub use crate::validation::Validation;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    pub seed: u32,
    pub threshold: ThresholdRule,
    pub validation: Validation,
    pub about: About,
    pub outcome: Outcome,
    pub columns: Columns,
    pub selection: Selection,
    pub ensemble: Members,
    /// The base EBM's settings, around which the members' vary.
    pub ebm: Settings,
    /// By column name.
    pub inputs: BTreeMap<String, InputNotes>,
    pub examples: Vec<ExamplePatient>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Outcome {
    pub column: String,
    /// The levels that are the event. May be empty where that is evident.
    pub positive: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Columns {
    /// The candidates. Empty means every column but the outcome.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// Columns to use though they look like identifiers, or seem to give the outcome away.
    pub allow: Vec<String>,
    /// Names each row's patient. It is never an input.
    pub patient: Option<String>,
    /// Candidates by which performance is broken down. By default, any named age, sex or gender.
    pub subgroups: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    /// How many of the most important inputs to keep.
    pub inputs: usize,
    /// Outer bags of the base EBM that ranks them.
    pub outer_bags: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Members {
    pub members: usize,
    /// The standard deviation of the log of the factor applied to each varied setting.
    pub jitter: f64,
    /// Keeps only this many members, those with the best trial scores.
    pub keep: Option<usize>,
    pub combine: Combine,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct InputNotes {
    pub label: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub help: String,
    /// Overrules what the cells look like.
    pub kind: Option<InputKind>,
    /// Codes that mean a blank, such as `-99`.
    #[serde(deserialize_with = "texts", skip_serializing_if = "is_default")]
    pub missing: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub unit: String,
    pub possible: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    pub whole: bool,
    pub monotone: Option<Monotone>,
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InputKind {
    Number,
    Category,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// People write `[-99]` as readily as `["-99"]`.
fn texts<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(Vec::deserialize(deserializer)?.iter().map(as_text).collect())
}

pub(crate) fn as_text(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExamplePatient {
    pub name: String,
    pub values: BTreeMap<String, toml::Value>,
}

impl Default for Selection {
    fn default() -> Self {
        Self { inputs: 15, outer_bags: 8 }
    }
}

impl Default for Members {
    fn default() -> Self {
        Self { members: 100, jitter: 0.3, keep: None, combine: Combine::Max }
    }
}

impl Recipe {
    /// The built-in recipe of that name.
    pub fn named(name: &str) -> Option<Self> {
        (name == "calculator").then(Self::default)
    }

    pub fn from_toml(text: &str) -> Result<Self, StudyError> {
        let recipe: Self = toml::from_str(text)?;
        recipe.check()?;
        Ok(recipe)
    }

    pub fn to_toml(&self) -> Result<String, StudyError> {
        toml::to_string(self).map_err(|error| StudyError::Recipe(error.to_string()))
    }

    pub fn check(&self) -> Result<(), StudyError> {
        let members = self.ensemble.members as f64;
        OutOfRange::check(&[
            ("selection.inputs", self.selection.inputs as f64, 1.0, MAX_INPUTS as f64),
            ("selection.outer_bags", self.selection.outer_bags as f64, 1.0, 100.0),
            ("ensemble.members", members, 1.0, MAX_MEMBERS as f64),
            ("ensemble.jitter", self.ensemble.jitter, 0.0, 1.0),
            ("ensemble.keep", self.ensemble.keep.map_or(members, |keep| keep as f64), 1.0, members),
        ])?;
        self.ebm.check()?;
        self.validation.check()?;
        if let ThresholdRule::Sensitivity(value)
        | ThresholdRule::Specificity(value)
        | ThresholdRule::Fixed(value) = self.threshold
        {
            OutOfRange::check(&[("threshold", value, 0.0, 1.0)])?;
        }
        for (name, notes) in &self.inputs {
            if notes.possible.is_some_and(|[low, high]| !(low < high && (high - low).is_finite())) {
                return Err(StudyError::Recipe(format!(
                    "the possible range of “{name}” must be two numbers, lowest first"
                )));
            }
            let is_sound = |to: Conversion| {
                to.factor > 0.0
                    && (to.factor + to.offset).is_finite()
                    && to.unit != notes.unit
                    && !notes.unit.is_empty()
            };
            if !notes.conversion().is_none_or(is_sound)
                || (notes.si.is_some() && notes.conventional.is_some())
            {
                return Err(StudyError::Recipe(format!(
                    "“{name}” needs a unit, and one other unit with a positive factor"
                )));
            }
            if notes.describes_number() && notes.describes_category() {
                return Err(StudyError::Recipe(format!(
                    "“{name}” is a category, so it cannot have a unit, a range or a direction"
                )));
            }
        }
        Ok(())
    }
}

impl InputNotes {
    pub(crate) fn conversion(&self) -> Option<Conversion> {
        let SecondUnit { unit, factor, offset } =
            self.si.as_ref().or(self.conventional.as_ref())?.clone();
        Some(Conversion { unit, factor, offset, is_si: self.si.is_some() })
    }

    pub(crate) fn describes_category(&self) -> bool {
        self.kind == Some(InputKind::Category) || !self.levels.is_empty() || !self.labels.is_empty()
    }

    pub(crate) fn describes_number(&self) -> bool {
        self.kind == Some(InputKind::Number)
            || !self.unit.is_empty()
            || self.possible.is_some()
            || self.whole
            || self.monotone.is_some()
    }
}
