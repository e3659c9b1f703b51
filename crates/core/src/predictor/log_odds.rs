//! The two scales on which a predictor works, and the limits that keep a log-odds finite.

use serde::{Deserialize, Serialize};

use crate::math::logit;

/// No fitted log-odds comes near this, and sums of values below it stay finite in an `f32`.
pub(crate) const MAX_LOG_ODDS: f64 = 1e6;

pub(crate) fn is_log_odds(value: f64) -> bool {
    value.abs() <= MAX_LOG_ODDS
}

/// A tree's risk can be 0 or 1, whose log-odds would swamp a mean or a fit. This keeps a risk
/// 0.1% away from those.
pub(crate) fn bounded(log_odds: f64) -> f64 {
    log_odds.clamp(-6.9, 6.9)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Scale {
    #[default]
    Probability,
    LogOdds,
}

/// A forest can be unanimous. Its risk is kept this far from 0 and 1, so that it has a log-odds.
pub const RISK_MARGIN: f64 = 1e-7;

/// The log-odds that a sum on `scale` stands for.
pub(crate) fn to_log_odds(sum: f64, scale: Scale) -> f64 {
    match scale {
        Scale::LogOdds => sum,
        Scale::Probability => logit(sum.clamp(RISK_MARGIN, 1.0 - RISK_MARGIN)),
    }
}
