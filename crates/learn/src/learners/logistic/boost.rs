//! Componentwise boosting (Bühlmann and Hothorn, Stat Sci 2007), as in R's `glmboost`. Each round
//! fits the residuals by the one feature that explains most of them, and adds a share of that fit:
//!
//! β += rate × 4 Σ weight × feature × (event - risk) / Σ weight.
//!
//! The log loss never curves by more than ¼, so at a rate up to 1 no step overshoots. Unlike in
//! `glmboost`, the intercept takes a whole step in every round.

use riskglass_core::math::by_magnitude;
use serde::{Deserialize, Serialize};

use super::Fit;
use crate::data::Data;
use crate::error::{Failure, OutOfRange, Setting};
use crate::learners::interface::{Learn, Learnt};
use crate::linalg::columns::{add_scaled, dot};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Boosted {
    /// Stopping early is all that shrinks the coefficients.
    pub rounds: usize,
    pub rate: f64,
}

impl Default for Boosted {
    fn default() -> Self {
        Self { rounds: 150, rate: 0.5 }
    }
}

impl Learn for Boosted {
    fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            Setting::new("rounds", self.rounds as f64, 1.0..=1e4),
            Setting::new("rate", self.rate, 1e-3..=1.0),
        ])
    }

    fn fit(&self, data: &Data, _: u64) -> Result<Learnt, Failure> {
        let mut fit = Fit::new(data);
        let (rows, ones) = (&fit.rows, vec![1.0; fit.rows.height()]);
        let per_slope = -4.0 / data.events.len() as f64;
        let mut steps = vec![0.0; fit.slopes.len()];
        for _ in 0..self.rounds {
            let slopes = rows.slopes(&rows.misses(&fit.scores));
            rows.features.dots(0..steps.len(), &slopes, |feature, slope| {
                steps[feature] = self.rate * per_slope * slope;
            });
            let Some(&best) = by_magnitude(&steps).first() else { break };
            let shift = per_slope * dot(&slopes, &ones);
            fit.slopes[best] += steps[best];
            fit.intercept += shift;
            add_scaled(&mut fit.scores, steps[best], &rows.features[best]);
            add_scaled(&mut fit.scores, shift, &ones);
        }
        fit.learnt(data, None)
    }
}
