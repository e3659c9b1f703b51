//! Gradient boosting of the log loss (Friedman, Annals of Statistics 2001).
//!
//! From the log-odds of the prevalence, each round grows trees on g = weight × (outcome − risk),
//! and a leaf adds rate × G / (H + λ), where h = weight × risk × (1 − risk). Unlike in the
//! libraries, no leaf adds more than [`MAX_STEP`].

use riskglass_core::math::random::seeded;
use riskglass_core::predictor::trees::Trees;
use riskglass_core::{Predictor, Scale};

use super::export::export;
use super::grower::{Draw, Grower, Growth, Target};
use crate::data::Data;
use crate::error::Failure;
use crate::learners::interface::Learnt;

/// Without λ, a leaf of confident errors has next to no curvature, and a step without bound.
const MAX_STEP: f64 = 10.0;
/// Separable rows would otherwise drift into denormals and infinity.
const MAX_ODDS: f64 = 1e30;

pub(super) struct Boosting {
    pub rounds: usize,
    /// In each round. They learn from the same gradients, and are averaged.
    pub trees: usize,
    pub rate: f64,
    pub draw: Draw,
    pub growth: Growth,
    pub splits: Splits,
}

/// What a row weighs in the choice of splits.
#[derive(Clone, Copy)]
pub(super) enum Splits {
    /// Its own weight.
    LeastSquares,
    /// Its curvature, h.
    Newton,
}

impl Boosting {
    pub fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        let (columns, count) = (data.binned().all_columns(), data.events.len());
        let (mut grower, rng) = (Grower::new(&columns, self.growth), &mut seeded(seed, 0));
        let [without, with] = data.class_weights();
        let prior = (with / without).clamp(1.0 / MAX_ODDS, MAX_ODDS);
        // Odds, so that a step needs one `exp` for a leaf, not one for each row.
        let mut odds = vec![prior; count];
        let mut targets = vec![Target { row: 0, gradient: 0.0, weight: 0.0 }; count];
        let mut curvatures = vec![0.0; count];
        let grow = |index: usize| {
            if index.is_multiple_of(self.trees) {
                self.set_slopes(data, &odds, &mut targets, &mut curvatures);
            }
            let draws = self.draw.counts(count, rng);
            let mut tree = grower.grow(&targets, &draws, rng);
            tree.revalue(&columns, count, |_, rows| {
                let rows = rows.iter().map(|&row| row as usize);
                let step = self.step(rows.clone().fold([0.0; 2], |[g, h], row| {
                    let draws = f64::from(draws[row]);
                    [g + draws * targets[row].gradient, h + draws * curvatures[row]]
                }));
                let factor = libm::exp(step.into());
                for row in rows {
                    odds[row] = (odds[row] * factor).clamp(1.0 / MAX_ODDS, MAX_ODDS);
                }
                step
            });
            tree
        };
        let trees = export((0..self.rounds * self.trees).map(grow), data.binned(), |step| step)?;
        let (scale, intercept) = (Scale::LogOdds, libm::log(prior));
        Ok(Predictor::Trees(Trees { is_forest: false, scale, intercept, trees }).into())
    }

    fn set_slopes(
        &self,
        data: &Data,
        odds: &[f64],
        targets: &mut [Target],
        curvatures: &mut [f64],
    ) {
        for (row, (target, curvature)) in targets.iter_mut().zip(curvatures).enumerate() {
            let (own, safety) = (data.weights[row], 1.0 / (1.0 + odds[row]));
            let risk = odds[row] * safety;
            *curvature = own * risk * safety;
            let weight = match self.splits {
                Splits::LeastSquares => own,
                Splits::Newton => *curvature,
            };
            let gradient = own * [-risk, safety][usize::from(data.events[row])];
            *target = Target { row: row as u32, gradient, weight };
        }
    }

    fn step(&self, [gradient, curvature]: [f64; 2]) -> f32 {
        let newton = gradient / (curvature + self.growth.lambda).max(f64::MIN_POSITIVE);
        ((self.rate * newton).clamp(-MAX_STEP, MAX_STEP) / self.trees as f64) as f32
    }
}
