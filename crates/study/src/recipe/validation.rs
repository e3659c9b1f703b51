//! Ways to split a cohort for validation.

use riskglass_learn::{OutOfRange, Setting};
use serde::{Deserialize, Serialize};

pub(crate) const RANDOM_SPLIT_SHARE: f64 = 0.25;

/// Every kind is stratified by outcome.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Validation {
    Folds(usize),
    /// Independent random splits, each holding out a quarter.
    Splits(usize),
    /// Cross-validation, shuffled anew each time.
    Repeated {
        folds: usize,
        times: usize,
    },
}

impl Default for Validation {
    fn default() -> Self {
        Self::Folds(5)
    }
}

impl Validation {
    pub(crate) fn check(self) -> Result<(), OutOfRange> {
        match self.folds() {
            // More folds than events would leave some with one class.
            Some((folds, times)) => OutOfRange::check(&[
                Setting::new("validation.folds", folds as f64, 2.0..=MIN_EVENTS as f64),
                Setting::new("validation.times", times as f64, 1.0..=20.0),
            ]),
            None => OutOfRange::check(&[Setting::new(
                "validation.splits",
                self.count() as f64,
                5.0..=200.0,
            )]),
        }
    }

    /// For cross-validation, the folds and how many times they are drawn.
    pub(crate) fn folds(self) -> Option<(usize, usize)> {
        match self {
            Self::Folds(folds) => Some((folds, 1)),
            Self::Repeated { folds, times } => Some((folds, times)),
            Self::Splits(_) => None,
        }
    }

    pub(crate) fn count(self) -> usize {
        match self {
            Self::Folds(count) | Self::Splits(count) => count,
            Self::Repeated { folds, times } => folds * times,
        }
    }

    /// Held-out rows per training row.
    pub(crate) fn held_out_ratio(self) -> f64 {
        let share = self.folds().map_or(RANDOM_SPLIT_SHARE, |(folds, _)| 1.0 / folds as f64);
        share / (1.0 - share)
    }

    pub fn describe(self) -> String {
        match self.folds() {
            Some((folds, 1)) => format!("{folds}-fold cross-validation"),
            Some((folds, times)) => format!("{times} runs of {folds}-fold cross-validation"),
            None => format!("{} random 75/25 splits", self.count()),
        }
    }
}

/// The fewest patients with the event, and without it, that a model is trained or calibrated on.
pub const MIN_EVENTS: usize = 10;
