//! A recipe states a whole pipeline. Whatever it leaves out is as in the `calculator` recipe.

use std::collections::BTreeMap;

use riskglass_core::Combine;
use riskglass_core::card::About;
use riskglass_core::model::{MAX_INPUTS, MAX_MEMBERS};
use riskglass_learn::ebm::{OutOfRange, Settings};
use serde::{Deserialize, Serialize};

use crate::StudyError;
pub use crate::threshold::ThresholdRule;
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
    /// Columns to use though they look like identifiers.
    pub allow: Vec<String>,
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
    pub help: String,
    pub unit: String,
    pub possible: Option<[f64; 2]>,
    pub whole: bool,
    /// Each level's name and label, in the order to offer them. Makes the input a category.
    pub levels: Vec<[String; 2]>,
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
        self.threshold.check()?;
        for (name, notes) in &self.inputs {
            if notes.possible.is_some_and(|[low, high]| !(low < high && (high - low).is_finite())) {
                return Err(StudyError::Recipe(format!(
                    "the possible range of “{name}” must be two numbers, lowest first"
                )));
            }
            if notes.describes_number() && !notes.levels.is_empty() {
                return Err(StudyError::Recipe(format!(
                    "“{name}” has levels, so it cannot have a unit or a range"
                )));
            }
        }
        Ok(())
    }
}

impl InputNotes {
    pub(crate) fn describes_number(&self) -> bool {
        !self.unit.is_empty() || self.possible.is_some() || self.whole
    }
}
