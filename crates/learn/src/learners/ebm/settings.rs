//! The hyperparameters of an EBM.

use serde::{Deserialize, Serialize};

use super::bins::MAX_LEVELS;
use crate::error::{OutOfRange, Setting};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub max_bins: usize,
    /// Bins per input within a pair.
    pub max_pair_bins: usize,
    pub pairs: usize,
    pub outer_bags: usize,
    /// The share of each bag held out for early stopping.
    pub validation_share: f64,
    pub learning_rate: f64,
    /// Steps on the most promising terms between passes over all, per term. 0 is cyclic boosting.
    pub greedy_ratio: f64,
    /// Opening rounds with random cuts, which make the shapes smoother.
    pub smoothing_rounds: usize,
    pub pair_smoothing_rounds: usize,
    /// A round is as many steps as there are terms.
    pub max_rounds: usize,
    /// Rounds without a better held-out loss before boosting stops.
    pub patience: usize,
    /// The fewest rows on either side of a cut.
    pub min_leaf: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_bins: 64,
            max_pair_bins: 16,
            pairs: 8,
            outer_bags: 1,
            validation_share: 0.15,
            learning_rate: 0.08,
            greedy_ratio: 10.0,
            smoothing_rounds: 150,
            pair_smoothing_rounds: 60,
            max_rounds: 5000,
            patience: 30,
            min_leaf: 10,
        }
    }
}

impl Settings {
    pub fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            Setting::new("max_bins", self.max_bins as f64, 2.0..=4096.0),
            Setting::new("max_pair_bins", self.max_pair_bins as f64, 2.0..=MAX_LEVELS as f64),
            Setting::new("pairs", self.pairs as f64, 0.0..=1000.0),
            Setting::new("outer_bags", self.outer_bags as f64, 1.0..=100.0),
            Setting::new("validation_share", self.validation_share, 0.01..=0.5),
            Setting::new("learning_rate", self.learning_rate, 1e-4..=1.0),
            Setting::new("greedy_ratio", self.greedy_ratio, 0.0..=1000.0),
            Setting::new("smoothing_rounds", self.smoothing_rounds as f64, 0.0..=1e4),
            Setting::new("pair_smoothing_rounds", self.pair_smoothing_rounds as f64, 0.0..=1e4),
            Setting::new("max_rounds", self.max_rounds as f64, 1.0..=1e5),
            Setting::new("patience", self.patience as f64, 1.0..=1e5),
            Setting::new("min_leaf", self.min_leaf as f64, 1.0..=1e6),
        ])
    }
}
