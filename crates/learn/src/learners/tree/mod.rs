//! The learners that are made of trees: one tree, averages of trees, and sums of them. All use `grower`.
//!
//! `min_leaf` and `min_split` count patients, that is, weight, unless a learner says otherwise.

mod adaboost;
mod averaged;
mod boosters;
mod boosting;
mod export;
pub mod forest;
pub mod grower;

pub use adaboost::AdaBoost;
pub use averaged::{Bagging, Cart, RandomForest};
pub use boosters::{BoostedForest, DepthWise, GradientBoosting, LeafWise};

/// The ranges of the settings that several learners have.
mod range {
    use riskglass_core::predictor::trees::MAX_DEPTH;

    use crate::error::Setting;

    pub fn trees(count: usize) -> Setting {
        Setting::new("trees", count as f64, 1.0..=5000.0)
    }

    pub fn max_depth(depth: usize) -> Setting {
        Setting::new("max_depth", depth as f64, 1.0..=MAX_DEPTH as f64)
    }

    pub fn min_leaf(patients: usize) -> Setting {
        Setting::new("min_leaf", patients as f64, 1.0..=1e6)
    }

    pub fn rate(rate: f64) -> Setting {
        Setting::new("rate", rate, 1e-4..=1.0)
    }

    pub fn lambda(lambda: f64) -> Setting {
        Setting::new("lambda", lambda, 0.0..=1e6)
    }

    pub fn share(name: &'static str, share: f64) -> Setting {
        Setting::new(name, share, 0.01..=1.0)
    }
}
