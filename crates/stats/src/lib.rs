//! How good a set of risk predictions is, and the statistics that describe a cohort.
//!
//! A new measure of performance is computed in `measures`; docs/architecture.md lists where it is shown.

pub mod calibration_curve;
mod censoring;
mod confusion;
pub mod counts;
pub mod cox;
mod curve;
pub mod gray;
pub mod groups;
mod interval;
pub mod kdigo;

mod measures;
pub mod meta_analysis;
mod observed;
mod ranking;
pub mod regression;
pub mod resampled;
pub mod sample_size;
pub mod survival;
pub mod tails;
pub mod validation_size;

pub use confusion::Confusion;
pub use curve::{Curve, THRESHOLD_STEPS, ThresholdRule};
pub use interval::{normal, proportion};
pub use measures::{group, measures, move_threshold, performance};
pub use observed::Observed;
pub use ranking::auc;

/// One prediction beside what happened.
#[derive(Clone, Copy, Debug)]
pub struct Prediction {
    pub risk: f64,
    /// The threshold that this prediction is judged at.
    pub threshold: f64,
    pub event: bool,
    /// How many patients it counts as: a fraction where one patient was predicted several times.
    pub weight: f64,
}

impl Prediction {
    pub fn new(risk: f64, event: bool, threshold: f64) -> Self {
        Self { risk, threshold, event, weight: 1.0 }
    }
}
