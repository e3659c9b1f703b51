//! A random forest (Breiman, Machine Learning 2001): Gini trees on bootstrap samples, each split
//! chosen among the square root of the columns. Unlike scikit-learn's, it cuts only between bins.

use riskglass_core::math::mean;
use riskglass_core::math::random::seeded;
use serde::{Deserialize, Serialize};

use super::grower::{Draw, Grower, Growth, Node, Tree, Tried, outcomes};
use crate::data::Sample;
use crate::data::bins::Column;
use crate::error::{OutOfRange, Setting};

/// Of the forest that ranks inputs. [`super::averaged::RandomForest`] is the one that predicts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub trees: usize,
    pub max_depth: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { trees: 100, max_depth: 5 }
    }
}

impl Settings {
    pub fn check(self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            Setting::new("forest.trees", self.trees as f64, 1.0..=1e4),
            Setting::new("forest.max_depth", self.max_depth as f64, 1.0..=1000.0),
        ])
    }

    /// Each column's share of a tree's fall in impurity, averaged over the trees.
    pub fn importances(self, columns: &[&Column], sample: Sample, seed: u64) -> Vec<f64> {
        let growth = Growth::new(self.max_depth, Tried::PerNode(usual_tried(columns.len())));
        let mut shares = vec![0.0; columns.len()];
        for Tree(nodes) in grow(columns, sample, growth, false, seed).take(self.trees) {
            let gains = nodes.iter().filter_map(|node| match *node {
                Node::Split { column, gain, .. } => Some((column as usize, f64::from(gain))),
                Node::Leaf(_) => None,
            });
            let total: f64 = gains.clone().map(|(_, gain)| gain).sum();
            for (column, gain) in gains {
                shares[column] += gain / total / self.trees as f64;
            }
        }
        shares
    }
}

/// How many of so many columns a forest tries at a node, unless it is told.
pub(crate) fn usual_tried(columns: usize) -> usize {
    columns.isqrt().max(1)
}

/// Trees without end, whose leaves are risks. A balanced forest draws equally from the classes.
///
/// Weights decide how often a row is drawn, and all draws weigh the same. Otherwise a deep tree
/// would give a row of next to no weight a leaf of its own, with a full say.
pub(crate) fn grow(
    columns: &[&Column],
    sample: Sample,
    growth: Growth,
    is_balanced: bool,
    seed: u64,
) -> impl Iterator<Item = Tree> {
    let (weights, events): (Vec<f64>, Vec<bool>) =
        sample.rows.iter().map(|&row| (sample.weight(row), sample.events[row])).unzip();
    let draw =
        if is_balanced { Draw::balanced(&weights, &events) } else { Draw::bootstrap(&weights) };
    let even = vec![mean(weights); sample.events.len()];
    let targets = outcomes(Sample { weights: Some(&even), ..sample });
    let (mut grower, mut rng) = (Grower::new(columns, growth), seeded(seed, 0));
    std::iter::repeat_with(move || {
        grower.grow(&targets, &draw.counts(targets.len(), &mut rng), &mut rng)
    })
}
