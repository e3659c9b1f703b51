//! Risk as the share of events in a leaf, averaged over trees: CART (Breiman et al., 1984), bagging
//! (Breiman, Machine Learning 1996) and the random forest (Breiman, Machine Learning 2001).
//!
//! Unlike in scikit-learn, a row that is drawn twice counts twice towards `min_leaf`.

use riskglass_core::math::random::seeded;
use riskglass_core::predictor::trees::{MAX_DEPTH, Node, Trees};
use riskglass_core::{Predictor, Scale};
use serde::{Deserialize, Serialize};

use super::export::export;
use super::grower::{Grower, Growth, Tried, outcomes};
use super::{forest, range};
use crate::data::Data;
use crate::error::{Failure, OutOfRange, Setting};
use crate::learners::interface::{Learn, Learnt};

/// One tree, split by Gini impurity and not pruned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cart {
    pub max_depth: usize,
    pub min_split: usize,
    pub min_leaf: usize,
}

impl Default for Cart {
    fn default() -> Self {
        Self { max_depth: 5, min_split: 20, min_leaf: 7 }
    }
}

impl Learn for Cart {
    fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            range::max_depth(self.max_depth),
            Setting::new("min_split", self.min_split as f64, 2.0..=1e6),
            range::min_leaf(self.min_leaf),
        ])
    }

    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        let growth = Growth {
            min_split: Growth::weight_of(self.min_split),
            min_weight: Growth::weight_of(self.min_leaf),
            ..Growth::new(self.max_depth, Tried::All)
        };
        let (columns, once) = (data.binned().all_columns(), vec![1; data.events.len()]);
        let targets = outcomes(data.sample());
        let tree = Grower::new(&columns, growth).grow(&targets, &once, &mut seeded(seed, 0));
        Ok(of_risks(export([tree].into_iter(), data.binned(), |risk| risk)?))
    }
}

/// Trees on bootstrap samples, with every input tried at every node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bagging {
    pub trees: usize,
    pub max_depth: usize,
    pub min_leaf: usize,
}

impl Default for Bagging {
    fn default() -> Self {
        Self { trees: 25, max_depth: MAX_DEPTH, min_leaf: 1 }
    }
}

impl Bagging {
    fn as_forest(&self, tried: Option<usize>) -> RandomForest {
        let &Self { trees, max_depth, min_leaf } = self;
        RandomForest { trees, max_depth, min_leaf, tried, balanced: false }
    }
}

impl Learn for Bagging {
    fn check(&self) -> Result<(), OutOfRange> {
        self.as_forest(None).check()
    }

    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        self.as_forest(Some(data.inputs.len())).fit(data, seed)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RandomForest {
    pub trees: usize,
    pub max_depth: usize,
    pub min_leaf: usize,
    /// Inputs tried at a node, or all if there are fewer. `None` is the square root of their number.
    pub tried: Option<usize>,
    /// Whether each tree draws, from each class, as many rows as the rarer has (Chen, Liaw and
    /// Breiman, 2004). That inflates the risks of a rare event.
    pub balanced: bool,
}

impl Default for RandomForest {
    fn default() -> Self {
        Self { trees: 500, max_depth: 8, min_leaf: 1, tried: None, balanced: false }
    }
}

impl Learn for RandomForest {
    fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            range::trees(self.trees),
            range::max_depth(self.max_depth),
            range::min_leaf(self.min_leaf),
            Setting::new("tried", self.tried.unwrap_or(1) as f64, 1.0..=1e4),
        ])
    }

    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        let tried = self.tried.unwrap_or(forest::usual_tried(data.inputs.len()));
        let growth = Growth {
            min_weight: Growth::weight_of(self.min_leaf),
            ..Growth::new(self.max_depth, Tried::PerNode(tried))
        };
        let columns = data.binned().all_columns();
        let grown = forest::grow(&columns, data.sample(), growth, self.balanced, seed);
        let share = |risk| rounded(risk) / self.trees as f64;
        Ok(of_risks(export(grown.take(self.trees), data.binned(), share)?))
    }
}

fn of_risks(trees: Vec<Vec<Node>>) -> Learnt {
    let is_forest = trees.len() > 1;
    Predictor::Trees(Trees { is_forest, scale: Scale::Probability, intercept: 0.0, trees }).into()
}

/// Keeps six significant bits of a risk's distance from 0 or 1, whichever is nearer. Leaves then
/// repeat each other, so the file compresses well, and the errors cancel over the trees.
fn rounded(risk: f64) -> f64 {
    const DROPPED: u32 = f64::MANTISSA_DIGITS - 6;
    let round = |x: f64| f64::from_bits((x.to_bits() + (1 << (DROPPED - 1))) >> DROPPED << DROPPED);
    if risk <= 0.5 { round(risk) } else { 1.0 - round(1.0 - risk) }
}
