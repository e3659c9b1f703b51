//! Proportional hazards for an event, and for any event that competes with it (Prentice et al.,
//! Biometrics 1978).
//!
//! A cause's hazard is its baseline times exp(its predictor). Baselines are constant between a few
//! round times. In such a piece, with hazards that add up to `a` for the event and `b` for the
//! other, a share `a / (a + b) × (1 − exp(−a − b))` of those who are left has the event.

use serde::{Deserialize, Serialize};

use super::Predictor;
use crate::input::Input;
use crate::math::locate;

/// The log-odds of a risk, and the log of a relative hazard, are held within this.
pub(crate) const LIMIT: f64 = 30.0;
const MAX_PIECES: usize = 1000;
/// Keeps a piece's hazard finite in an `f32`.
const MAX_CUMULATIVE: f64 = 1e12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hazards {
    /// Ascending from 0. The model says nothing past the last.
    pub times: Vec<f64>,
    pub event: Cause,
    pub competing: Option<Cause>,
    /// The time by which it gives the risk.
    pub horizon: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    /// An EBM or a linear model, whose sum is the log of the relative hazard.
    pub predictor: Predictor,
    /// The baseline's cumulative hazard at each of the times.
    pub cumulative: Vec<f64>,
    /// At each of the times, how much more variance its logarithm has than at the last.
    pub early_variance: Vec<f64>,
}

/// The chances that the event, or a competing one, has come by the horizon, or that neither has.
#[derive(Clone, Copy)]
pub struct Chances {
    pub event: f64,
    pub competing: f64,
    pub neither: f64,
}

impl Chances {
    pub fn log_odds(self) -> f64 {
        libm::log(self.event / (self.competing + self.neither)).clamp(-LIMIT, LIMIT)
    }
}

impl Hazards {
    pub fn causes(&self) -> impl Iterator<Item = &Cause> {
        [&self.event].into_iter().chain(&self.competing)
    }

    pub fn end(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// `values` has one for each of the times.
    pub fn at_horizon(&self, values: &[f64]) -> f64 {
        let ([before, after], share) = locate(&self.times, self.horizon, false);
        values[before] + share * (values[after] - values[before])
    }

    /// The two baseline hazards in each piece up to the horizon.
    pub fn pieces(&self) -> Vec<[f64; 2]> {
        let Some(competing) = &self.competing else {
            return vec![[self.at_horizon(&self.event.cumulative), 0.0]];
        };
        let begun = self.times.partition_point(|&time| time < self.horizon);
        let within = |piece: usize| {
            [&self.event, competing].map(|Cause { cumulative, .. }| {
                cumulative[piece + 1].min(self.at_horizon(cumulative)) - cumulative[piece]
            })
        };
        (0..begun).map(within).collect()
    }

    /// The logs of a row's two relative hazards.
    pub fn scores(&self, row: &[f64]) -> [f64; 2] {
        [Some(&self.event), self.competing.as_ref()]
            .map(|cause| cause.map_or(0.0, |cause| cause.predictor.log_odds(row)))
    }

    pub fn log_odds(&self, row: &[f64]) -> f64 {
        chances(&self.pieces(), self.scores(row)).log_odds()
    }

    /// How fast a row's log-odds moves with each of its [`Self::scores`].
    pub fn sensitivities(&self, row: &[f64]) -> [f64; 2] {
        const STEP: f64 = 1e-4;
        let (pieces, [own, other]) = (self.pieces(), self.scores(row));
        let at = |scores| chances(&pieces, scores).log_odds();
        [[own + STEP, other], [own, other + STEP]]
            .map(|moved| (at(moved) - at([own, other])) / STEP)
    }

    pub(crate) fn check(&self, inputs: &[Input]) -> Result<(), String> {
        let times_ascend = (2..=MAX_PIECES).contains(&self.times.len())
            && self.times[0] == 0.0
            && self.times.is_sorted_by(|a, b| a < b)
            && self.end().is_finite();
        let is_per_time = |values: &[f64]| {
            values.len() == self.times.len()
                && values.iter().all(|value| (0.0..=MAX_CUMULATIVE).contains(value))
        };
        let is_sound = |cause: &Cause| {
            matches!(cause.predictor, Predictor::Ebm(_) | Predictor::Linear(_))
                && is_per_time(&cause.cumulative)
                && is_per_time(&cause.early_variance)
                && cause.cumulative.is_sorted()
        };
        if !(times_ascend
            && self.horizon > 0.0
            && self.horizon <= self.end()
            && self.causes().all(is_sound))
        {
            return Err("the hazards are malformed".into());
        }
        self.causes().try_for_each(|cause| cause.predictor.check(inputs, 0))
    }
}

/// From [`Hazards::pieces`] and [`Hazards::scores`].
pub fn chances(pieces: &[[f64; 2]], scores: [f64; 2]) -> Chances {
    let [own, other] = scores.map(|score| libm::exp(score.clamp(-LIMIT, LIMIT)));
    let mut chances = Chances { event: 0.0, competing: 0.0, neither: 1.0 };
    for piece in pieces {
        let (a, b) = (piece[0] * own, piece[1] * other);
        if a + b > 0.0 {
            let leaving = -chances.neither * libm::expm1(-a - b) / (a + b);
            chances.event += a * leaving;
            chances.competing += b * leaving;
            chances.neither *= libm::exp(-a - b);
        }
    }
    chances
}
