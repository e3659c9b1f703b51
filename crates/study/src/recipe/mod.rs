//! A recipe states a whole pipeline. Whatever it leaves out is as in the `calculator` recipe.
//!
//! This folder holds only plain data and its checks, and imports no other. A new setting goes here,
//! and in docs/recipes.md. Recipes are stored in model files, so a key is never renamed or removed.

mod calibration;
mod choice;
mod compared_model;
mod derived;
mod error;
mod grid;
mod inputs;
mod named;
mod steps;
mod timeline;
pub(crate) mod validation;
mod wording;

use std::collections::BTreeMap;

use riskglass_core::model::MAX_MEMBERS;
use riskglass_core::model::card::About;
use riskglass_core::{Combine, Model};
use riskglass_learn::learners::ebm::Settings;
pub use riskglass_learn::{Learner, LearnerInfo};
use riskglass_learn::{OutOfRange, Setting};
pub use riskglass_stats::ThresholdRule;
use riskglass_table::Coding;
use serde::{Deserialize, Serialize};

pub use calibration::Calibration;
pub(crate) use calibration::{CalibrationRule, Slope};
pub use choice::Choice;
pub use compared_model::{Compare, ComparedModel, Imbalance, Inputs, NO_MODEL, Search};

pub use derived::{Interval, IntervalUnit};
pub use error::{LearnerError, RecipeError};
pub(crate) use grid::Grid;
pub use grid::{in_a_line, read_line};
pub use inputs::{Correction, InputKind, InputNotes, Monotone, SecondUnit};
pub use named::{BuiltInRecipe, COMPARISONS};
pub(crate) use steps::smooth_effort;
pub use steps::{Filling, Missing, Selection, Selector};
pub use timeline::{Aki, CreatinineUnit, Summary, TimeUnit, Timeline};
pub use validation::{MIN_EVENTS, Validation};
pub(crate) use wording::UNTITLED;
pub use wording::fix_threshold;

const MAX_RECIPE_MB: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    pub seed: u32,
    /// Conditions that a row must meet, such as `age >= 18`.
    #[serde(skip_serializing_if = "is_default")]
    pub filters: Vec<String>,
    /// Trains this one of the compared models, or this learner, instead of the ensemble of EBMs.
    pub model: Option<String>,
    /// For the sample size criteria. With none, they expect a modest model.
    pub expected_auc: Option<f64>,
    pub threshold: ThresholdRule,
    pub validation: Validation,
    pub about: About,
    /// For a table of timed measurements. Everything else is about the table that it makes.
    pub timeline: Option<Timeline>,
    /// New columns, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub derived: BTreeMap<String, Interval>,
    pub outcome: Outcome,
    pub columns: Columns,
    #[serde(skip_serializing_if = "is_default")]
    pub missing: Missing,
    pub selection: Selection,
    pub ensemble: Members,
    /// The base EBM's settings, around which the members' vary.
    pub ebm: Settings,
    #[serde(skip_serializing_if = "is_default")]
    pub search: Search,
    #[serde(skip_serializing_if = "is_default")]
    pub compare: Compare,
    /// By column name.
    pub inputs: BTreeMap<String, InputNotes>,
    pub examples: Vec<ExamplePatient>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Outcome {
    pub column: String,
    /// The levels that are the event. May be empty where that is evident.
    #[serde(deserialize_with = "texts")]
    pub positive: Vec<String>,
    /// The levels that are no event. Needed where more than one is left.
    #[serde(deserialize_with = "texts", skip_serializing_if = "is_default")]
    pub negative: Vec<String>,
    /// The levels after which the event cannot come, such as death from another cause.
    #[serde(deserialize_with = "texts", skip_serializing_if = "is_default")]
    pub competing: Vec<String>,
    /// For an outcome in time. A patient's follow-up is in the first of these that is not blank.
    #[serde(deserialize_with = "texts", skip_serializing_if = "is_default")]
    pub time: Vec<String>,
    /// In the time's own unit.
    pub horizon: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub time_unit: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Columns {
    /// The candidates. Empty means every column but the outcome.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// Columns to use though they look like identifiers, or seem to give the outcome away.
    pub allow: Vec<String>,
    /// Candidates that every selection must keep.
    #[serde(skip_serializing_if = "is_default")]
    pub force: Vec<String>,
    /// Names each row's patient. It is never an input.
    pub patient: Option<String>,
    /// Columns that look like a patient's id on several rows, and are not.
    #[serde(skip_serializing_if = "is_default")]
    pub not_patient: Vec<String>,
    /// Names each patient's centre. It is never an input, and a training leaves out each centre in turn.
    pub centre: Option<String>,
    /// Candidates by which performance is broken down. By default, any named age, sex or gender.
    pub subgroups: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Members {
    pub members: usize,
    /// The standard deviation of the log of the factor applied to each varied setting.
    pub jitter: f64,
    /// Keeps only this many members, those with the best trial scores.
    pub keep: Option<usize>,
    /// See [`Recipe::combine`].
    pub combine: Option<Combine>,
    /// Tries only this many settings from `tune`, drawn at random.
    pub random: Option<usize>,
    /// Values to try for the base EBM's settings.
    #[serde(skip_serializing_if = "is_default")]
    pub tune: toml::Table,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExamplePatient {
    pub name: String,
    pub values: BTreeMap<String, toml::Value>,
}

impl Outcome {
    pub fn coding(&self) -> Coding {
        Coding {
            positive: self.positive.clone(),
            negative: self.negative.clone(),
            competing: self.competing.clone(),
        }
    }

    pub fn set_coding(&mut self, coding: Coding) {
        Coding { positive: self.positive, negative: self.negative, competing: self.competing } =
            coding;
    }
}

impl Default for Members {
    fn default() -> Self {
        Self {
            members: 100,
            jitter: 0.3,
            keep: None,
            combine: None,
            random: None,
            tune: toml::Table::new(),
        }
    }
}

impl Recipe {
    pub fn from_toml(text: &str) -> Result<Self, RecipeError> {
        if text.len() > MAX_RECIPE_MB << 20 {
            return Err(RecipeError::TooLarge(MAX_RECIPE_MB));
        }
        let mut recipe: Self = toml::from_str(text)?;
        if recipe.outcome.column.is_empty() && recipe.aki().is_some() {
            recipe.predict_aki();
        }
        recipe.check()?;
        Ok(recipe)
    }

    /// Two recipes for which this is the same make the same columns from a file.
    pub fn shaping(&self) -> Self {
        let sources: Vec<&String> =
            self.derived.values().flat_map(|it| [&it.from, &it.to]).collect();
        let mut inputs = self.without_wording().inputs;
        inputs.retain(|name, _| sources.contains(&name));
        Self {
            timeline: self.timeline.clone(),
            derived: self.derived.clone(),
            inputs,
            ..Self::default()
        }
    }

    /// An imported model has the default one.
    pub fn of_model(model: &Model) -> Result<Self, RecipeError> {
        Ok(model.card.recipe.as_deref().map(Self::from_toml).transpose()?.unwrap_or_default())
    }

    /// Unless it is stated, the maximum, or for an outcome in time the mean. Weights for censoring
    /// make the members differ widely, and their maximum then flattens every effect.
    pub fn combine(&self) -> Combine {
        self.ensemble.combine.unwrap_or(if self.outcome.horizon.is_some() {
            Combine::Mean
        } else {
            Combine::Max
        })
    }

    /// The search for the base EBM's settings, if there is one.
    pub(crate) fn base_grid(&self) -> Option<Grid<'_>> {
        let Members { tune, random, .. } = &self.ensemble;
        let settings = toml::Table::try_from(&self.ebm).ok().filter(|_| !tune.is_empty())?;
        Some(Grid { learner: "ebm", settings, tune, random: *random })
    }

    pub fn aki(&self) -> Option<&Aki> {
        self.timeline.as_ref()?.aki.as_ref()
    }

    /// Makes the timeline's label the outcome.
    pub fn predict_aki(&mut self) {
        self.outcome = Outcome {
            column: Aki::COLUMN.into(),
            positive: vec!["1".into()],
            ..Outcome::default()
        };
        if self.about.title.is_empty() {
            self.about.title = "Acute kidney injury".into();
        }
    }

    pub fn to_toml(&self) -> Result<String, RecipeError> {
        Ok(toml::to_string(self)?)
    }

    pub fn check(&self) -> Result<(), RecipeError> {
        let members = self.ensemble.members as f64;
        OutOfRange::check(&[
            Setting::new("ensemble.members", members, 1.0..=MAX_MEMBERS as f64),
            Setting::new("ensemble.jitter", self.ensemble.jitter, 0.0..=1.0),
            Setting::new(
                "ensemble.keep",
                self.ensemble.keep.map_or(members, |keep| keep as f64),
                1.0..=members,
            ),
        ])?;
        if let Some(auc) = self.expected_auc {
            OutOfRange::check(&[Setting::new("expected_auc", auc, 0.55..=0.99)])?;
        }
        self.ebm.check()?;
        self.selection.check()?;
        self.missing.check()?;
        if let Some(timeline) = &self.timeline {
            timeline.check()?;
        }
        if self.outcome.horizon.is_some_and(|horizon| {
            !(horizon > 0.0 && horizon.is_finite()) || self.outcome.time.is_empty()
        }) {
            return Err(RecipeError::Horizon);
        }
        if !self.about.has_sound_bands() {
            return Err(RecipeError::Bands);
        }
        self.validation.check()?;
        check_threshold(self.threshold)?;
        self.search.check()?;
        self.compare.check()?;
        self.choice()?;
        if let Some(grid) = self.base_grid() {
            grid.check().map_err(RecipeError::InEnsemble)?;
        }
        self.inputs.iter().try_for_each(|(name, notes)| notes.check(name))
    }
}

fn check_threshold(rule: ThresholdRule) -> Result<(), OutOfRange> {
    match rule {
        ThresholdRule::Sensitivity(value)
        | ThresholdRule::Specificity(value)
        | ThresholdRule::Fixed(value) => {
            OutOfRange::check(&[Setting::new("threshold", value, 0.0..=1.0)])
        }
        ThresholdRule::Prevalence | ThresholdRule::Youden | ThresholdRule::Mcc => Ok(()),
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// People write `[-99]` as readily as `["-99"]`, and one item without its brackets.
fn texts<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(match toml::Value::deserialize(deserializer)? {
        toml::Value::Array(items) => items.iter().map(as_text).collect(),
        one => vec![as_text(&one)],
    })
}

pub(crate) fn as_text(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}
