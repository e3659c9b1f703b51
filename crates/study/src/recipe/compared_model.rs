//! The models of a comparison, and how they are tuned.

use riskglass_learn::{Learner, LearnerInfo, OutOfRange, Setting};
use serde::{Deserialize, Serialize};

use super::calibration::Calibration;
use super::error::{LearnerError, RecipeError};
use super::grid::{Grid, in_a_line};
use super::{ThresholdRule, check_threshold, is_default};

const MAX_MODELS: usize = 60;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Compare {
    pub inputs: Inputs,
    /// With none, those of the `quick` recipe.
    pub models: Vec<ComparedModel>,
}

/// Which candidates the models are given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Inputs {
    #[default]
    All,
    Selected,
    /// The selected, and for a table beside them, all.
    Both,
}

/// The cross-validation inside each training set, for tuning and stacking.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    pub folds: usize,
    pub repeats: usize,
}

/// One row of a leaderboard.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ComparedModel {
    /// See [`Self::name`].
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    pub learner: String,
    /// With any, it is a stack of those models, and its learner is the combiner.
    #[serde(skip_serializing_if = "is_default")]
    pub bases: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub imbalance: Imbalance,
    #[serde(skip_serializing_if = "is_default")]
    pub calibration: Calibration,
    /// Replaces the recipe's.
    pub threshold: Option<ThresholdRule>,
    /// Tries only this many settings from `tune`, drawn at random.
    pub random: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub settings: toml::Table,
    #[serde(skip_serializing_if = "is_default")]
    pub tune: toml::Table,
}

/// How the training rows are brought to 1:1. Held-out rows never are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Imbalance {
    #[default]
    None,
    Weights,
    Undersample,
    Smote,
    NearMiss,
}

impl Default for Search {
    fn default() -> Self {
        Self { folds: 5, repeats: 1 }
    }
}

impl Search {
    pub(super) fn check(self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            Setting::new("search.folds", self.folds as f64, 2.0..=10.0),
            Setting::new("search.repeats", self.repeats as f64, 1.0..=10.0),
        ])
    }
}

impl Imbalance {
    pub const ALL: [Self; 5] =
        [Self::None, Self::Weights, Self::Undersample, Self::Smote, Self::NearMiss];

    pub fn describe(self) -> &'static str {
        match self {
            Self::None => "no rebalancing",
            Self::Weights => "class weights",
            Self::Undersample => "undersampling",
            Self::Smote => "SMOTE",
            Self::NearMiss => "NearMiss",
        }
    }
}

impl ComparedModel {
    pub fn of(learner: &str) -> Self {
        Self { learner: learner.into(), ..Self::default() }
    }

    /// Unless one is stated, the learner's, with what was done to it.
    pub fn name(&self) -> String {
        let learner = self.info().map_or(&*self.learner, |info| info.name);
        match self.imbalance {
            _ if !self.name.is_empty() => self.name.clone(),
            _ if self.is_stack() => "Stack".into(),
            Imbalance::None => learner.into(),
            imbalance => format!("{learner}, {}", imbalance.describe()),
        }
    }

    fn info(&self) -> Option<LearnerInfo> {
        Learner::all().iter().map(Learner::info).find(|info| info.id == self.learner)
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.name().to_lowercase() == name.trim().to_lowercase()
    }

    pub fn is_stack(&self) -> bool {
        !self.bases.is_empty()
    }

    pub(crate) fn grid(&self) -> Grid<'_> {
        Grid {
            learner: &self.learner,
            settings: self.settings.clone(),
            tune: &self.tune,
            random: self.random,
        }
    }

    pub fn untuned(&self) -> Result<Learner, LearnerError> {
        self.grid().learner(&toml::Table::new())
    }

    /// Its learner's settings, stated or not.
    pub fn all_settings(&self) -> toml::Table {
        let all = self.untuned().ok().and_then(|learner| toml::Table::try_from(learner).ok());
        all.into_iter().flatten().filter(|(name, _)| name != "learner").collect()
    }

    /// Keeps those that are not its learner's defaults.
    pub fn set_settings(&mut self, settings: toml::Table) {
        let defaults = Self::of(&self.learner).all_settings();
        self.settings = settings
            .into_iter()
            .filter(|(name, value)| defaults.get(name) != Some(value))
            .collect();
    }

    /// What its name may not say: "class weights; trees = 200; tuned over rate = [0.1, 0.3]".
    pub fn describe(&self) -> String {
        let learner = self.info().map_or("", |info| info.name);
        let parts = [
            self.is_stack().then(|| format!("{learner} on {}", self.bases.join(" + "))),
            (!self.is_stack() && !self.name().contains(learner)).then(|| learner.into()),
            (self.imbalance != Imbalance::None).then(|| self.imbalance.describe().into()),
            (!self.settings.is_empty()).then(|| format!("with {}", in_a_line(&self.settings))),
            (!self.tune.is_empty()).then(|| format!("tuned over {}", in_a_line(&self.tune))),
            self.random.map(|count| format!("{count} drawn at random")),
            (self.calibration != Calibration::Platt).then(|| self.calibration.describe().into()),
            self.threshold.map(|_| "its own threshold".into()),
        ];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
            .filter(|all| !all.is_empty())
            .unwrap_or("default settings".into())
    }

    /// Tunes it over its learner's usual values, but for those of `settings`.
    pub fn tune_as_usual(&mut self) {
        let usual = self.info().map_or("", |info| info.usual_grid);
        self.tune = usual.parse().unwrap_or_default();
        self.tune.retain(|name, _| !self.settings.contains_key(name));
    }

    /// Whether the two give the same scores, and differ only in what is then done with them.
    pub(crate) fn fits_as(&self, other: &Self) -> bool {
        let bare = |it: &Self| Self {
            name: String::new(),
            calibration: Calibration::None,
            threshold: None,
            ..it.clone()
        };
        bare(self) == bare(other)
    }

    /// Whether Platt scaling would only add noise to it, and spoil its equation.
    pub(crate) fn calibrates_itself(&self) -> bool {
        let is_plain = !self.is_stack()
            && self.imbalance == Imbalance::None
            && self.calibration != Calibration::Isotonic;
        is_plain && self.untuned().is_ok_and(|learner| learner.has_splines())
    }

    /// Whether it learns from classes that were made equal, which inflates its own risks.
    pub fn rebalances(&self) -> bool {
        self.imbalance != Imbalance::None
            || matches!(self.untuned(), Ok(Learner::RandomForest(forest)) if forest.balanced)
    }

    /// Where its bases are among `models`.
    pub(crate) fn bases_among(&self, models: &[Self]) -> Result<Vec<usize>, LearnerError> {
        let find = |name: &String| match models.iter().position(|model| model.is_named(name)) {
            Some(base) if models[base].is_stack() => Err(LearnerError::BaseIsStack(name.clone())),
            Some(base) => Ok(base),
            None => Err(LearnerError::UnknownBase { name: name.clone(), models: names(models) }),
        };
        self.bases.iter().map(find).collect()
    }

    fn check(&self, models: &[Self]) -> Result<(), LearnerError> {
        self.grid().check()?;
        self.bases_among(models)?;
        if let Some(rule) = self.threshold {
            check_threshold(rule)?;
        }
        match models.iter().filter(|model| model.is_named(&self.name())).count() {
            0 | 1 if !self.is_named(NO_MODEL) => Ok(()),
            _ => Err(LearnerError::RepeatedName),
        }
    }
}

pub(super) fn names(models: &[ComparedModel]) -> String {
    models.iter().map(|model| format!("“{}”", model.name())).collect::<Vec<_>>().join(", ")
}

impl Compare {
    pub(super) fn check(&self) -> Result<(), RecipeError> {
        OutOfRange::check(&[Setting::new(
            "the number of compare.models",
            self.models.len() as f64,
            0.0..=MAX_MODELS as f64,
        )])?;
        (1..).zip(&self.models).try_for_each(|(number, model)| {
            model.check(&self.models).map_err(|problem| RecipeError::InModel {
                number,
                name: model.name(),
                problem,
            })
        })
    }
}

pub const NO_MODEL: &str = "No model";
