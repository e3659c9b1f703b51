//! How a model is validated: the splits, and from the scores of held-out patients to the calibration,
//! the threshold and the reported performance. It fits no learner.
//!
//! A measure of a set of predictions, such as the Brier score, is computed in the `riskglass-stats` crate.
//! What needs the cohort or its splits, as a breakdown by subgroup does, belongs here.

pub(crate) mod breakdown;
pub(crate) mod calibration;
pub mod correlations;
pub(crate) mod held_out;
pub(crate) mod performance;
pub(crate) mod proportionality;
pub(crate) mod reversals;
mod splits;
mod subgroups;
