//! Why a learner cannot be fitted, or its settings cannot be used.

use std::ops::RangeInclusive;

use riskglass_core::text::grouped;
use thiserror::Error;

/// Why there is no predictor.
#[derive(Clone, Debug, Error, PartialEq)]
pub enum Failure {
    #[error("every training row has the same outcome")]
    OneClass,
    #[error("it takes at most {} {what}, and there are {}", grouped(*.limit), grouped(*.count))]
    TooMany { what: &'static str, count: usize, limit: usize },
    #[error("it needs a follow-up time and a horizon, and cannot be tuned, rebalanced or stacked")]
    NeedsFollowUp,
    #[error(
        "separation: “{0}”, alone or with other inputs, makes some outcomes certain, so its effect has no estimate; use a penalty"
    )]
    Separation(String),
    #[error(
        "some of its terms repeat each other, or make some outcomes certain; use a penalty, or fewer terms"
    )]
    NoMaximum,
    #[error("in the term “{term}”, {problem}")]
    Term { term: String, problem: String },
    #[error("its fit diverged")]
    Diverged,
}

#[derive(Debug, Error, PartialEq)]
#[error("{} is {}; it must be from {} to {}", .0.name, .0.value, .0.allowed.start(), .0.allowed.end())]
pub struct OutOfRange(Setting);

impl OutOfRange {
    /// Refuses the first of the `settings` that is outside its range.
    pub fn check(settings: &[Setting]) -> Result<(), Self> {
        match settings.iter().find(|setting| !setting.allowed.contains(&setting.value)) {
            Some(setting) => Err(Self(setting.clone())),
            None => Ok(()),
        }
    }
}

/// A numeric setting, and the values that it may take.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    name: &'static str,
    value: f64,
    allowed: RangeInclusive<f64>,
}

impl Setting {
    pub fn new(name: &'static str, value: f64, allowed: RangeInclusive<f64>) -> Self {
        Self { name, value, allowed }
    }
}
