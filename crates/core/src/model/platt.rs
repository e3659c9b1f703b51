//! The calibration that a model stores.

use serde::{Deserialize, Serialize};

use crate::math::sigmoid;

/// Platt scaling: risk = sigmoid(slope × score + intercept), where the score is a log-odds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Platt {
    /// Positive, so that calibration keeps the order of patients.
    pub slope: f64,
    pub intercept: f64,
}

impl Platt {
    pub const IDENTITY: Self = Self { slope: 1.0, intercept: 0.0 };

    pub fn log_odds(self, score: f64) -> f64 {
        self.slope * score + self.intercept
    }

    pub fn risk(self, score: f64) -> f64 {
        sigmoid(self.log_odds(score))
    }
}
