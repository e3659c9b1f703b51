//! AdaBoost as SAMME (Zhu, Zou, Rosset and Hastie, Statistics and Its Interface 2009).
//!
//! Each Gini tree votes ±1. One that is wrong for a share ε of the weight has the say
//! α = rate × ln((1 − ε) / ε), and the rows that it got wrong gain weight by e^α. As in
//! scikit-learn, log-odds = 2 Σ α vote / Σ α. That ranks patients, but keeps every risk between
//! 12% and 88%, so it needs calibrating.

use riskglass_core::math::random::seeded;
use riskglass_core::predictor::trees::{Node, Trees};
use riskglass_core::{Predictor, Scale};
use serde::{Deserialize, Serialize};

use super::export::export;
use super::grower::{Grower, Growth, Tried, outcomes};
use super::range;
use crate::data::{Data, Sample};
use crate::error::{Failure, OutOfRange, Setting};
use crate::learners::interface::{Learn, Learnt};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AdaBoost {
    /// At most: it stops after a tree that makes no error, and before one that is no use.
    pub trees: usize,
    pub max_depth: usize,
    pub rate: f64,
}

impl Default for AdaBoost {
    fn default() -> Self {
        Self { trees: 50, max_depth: 1, rate: 1.0 }
    }
}

/// An error this near a half is a half, but for rounding.
const USELESS: f64 = 0.5 - 1e-9;

impl Learn for AdaBoost {
    fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            range::trees(self.trees),
            range::max_depth(self.max_depth),
            Setting::new("rate", self.rate, 1e-4..=2.0),
        ])
    }

    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        let (columns, count) = (data.binned().all_columns(), data.events.len());
        let mut grower = Grower::new(&columns, Growth::new(self.max_depth, Tried::All));
        let (mut weights, once, rng) = (data.weights.clone(), vec![1; count], &mut seeded(seed, 0));
        let (mut says, mut is_wrong, mut is_perfect) = (Vec::new(), vec![false; count], false);
        let next = || {
            if is_perfect {
                return None;
            }
            let total: f64 = weights.iter().sum();
            weights.iter_mut().for_each(|weight| *weight /= total);
            let targets = outcomes(Sample { weights: Some(&weights), ..data.sample() });
            let mut tree = grower.grow(&targets, &once, rng);
            tree.revalue(&columns, count, |risk, rows| {
                for row in rows.iter().map(|&row| row as usize) {
                    is_wrong[row] = data.events[row] != (risk > 0.5);
                }
                if risk > 0.5 { 1.0 } else { -1.0 }
            });
            let error: f64 = weights.iter().zip(&is_wrong).map(|(w, &is)| w * f64::from(is)).sum();
            if error >= USELESS {
                return None;
            }
            // Below this, e^α could overflow.
            is_perfect = error < 1e-100;
            let say = if is_perfect { 1.0 } else { self.rate * libm::log((1.0 - error) / error) };
            let factors = [1.0, libm::exp(say)];
            weights.iter_mut().zip(&is_wrong).for_each(|(w, &is)| *w *= factors[usize::from(is)]);
            says.push(say);
            Some(tree)
        };
        let grown = std::iter::from_fn(next).take(self.trees);
        let mut trees = export(grown, data.binned(), |vote| vote)?;
        let total: f64 = says.iter().sum();
        for (tree, say) in trees.iter_mut().zip(says) {
            for node in tree {
                if let Node::Leaf(vote) = node {
                    *vote *= 2.0 * say / total;
                }
            }
        }
        let trees = Trees { is_forest: false, scale: Scale::LogOdds, intercept: 0.0, trees };
        Ok(Predictor::Trees(trees).into())
    }
}
