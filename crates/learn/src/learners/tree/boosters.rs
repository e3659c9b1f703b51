//! Four ways to set up [`super::boosting`].

use riskglass_core::predictor::trees::MAX_DEPTH;
use serde::{Deserialize, Serialize};

use super::boosting::{Boosting, Splits};
use super::grower::{Draw, Growth, Tried};
use super::{forest, range};
use crate::data::Data;
use crate::error::{Failure, OutOfRange, Setting};
use crate::learners::interface::{Learn, Learnt};

/// Stochastic gradient boosting (Friedman, Computational Statistics & Data Analysis 2002): each
/// tree is fitted to a sample's residuals by least squares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GradientBoosting {
    pub trees: usize,
    pub max_depth: usize,
    pub rate: f64,
    pub row_share: f64,
    pub min_leaf: usize,
}

impl Default for GradientBoosting {
    fn default() -> Self {
        Self { trees: 50, max_depth: 1, rate: 0.1, row_share: 0.5, min_leaf: 10 }
    }
}

impl Learn for GradientBoosting {
    fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            range::trees(self.trees),
            range::max_depth(self.max_depth),
            range::rate(self.rate),
            range::share("row_share", self.row_share),
            range::min_leaf(self.min_leaf),
        ])
    }

    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        let min_weight = Growth::weight_of(self.min_leaf);
        let growth = Growth { min_weight, ..Growth::new(self.max_depth, Tried::All) };
        let newton = tree_by_tree(self.trees, self.rate, self.row_share, growth);
        Boosting { splits: Splits::LeastSquares, ..newton }.fit(data, seed)
    }
}

/// As XGBoost (Chen and Guestrin, KDD 2016): every node is split, down to a depth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DepthWise {
    pub trees: usize,
    pub max_depth: usize,
    pub rate: f64,
    pub lambda: f64,
    /// The least curvature, H, of a leaf.
    pub min_weight: f64,
    pub row_share: f64,
    /// Of the inputs, for each tree.
    pub column_share: f64,
}

impl Default for DepthWise {
    fn default() -> Self {
        Self {
            trees: 100,
            max_depth: 6,
            rate: 0.3,
            lambda: 1.0,
            min_weight: 1.0,
            row_share: 1.0,
            column_share: 1.0,
        }
    }
}

impl Learn for DepthWise {
    fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            range::trees(self.trees),
            range::max_depth(self.max_depth),
            range::rate(self.rate),
            range::lambda(self.lambda),
            Setting::new("min_weight", self.min_weight, 0.0..=1e6),
            range::share("row_share", self.row_share),
            range::share("column_share", self.column_share),
        ])
    }

    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        let growth = Growth {
            min_weight: self.min_weight,
            lambda: self.lambda,
            ..Growth::new(self.max_depth, share_of_inputs(data, self.column_share))
        };
        tree_by_tree(self.trees, self.rate, self.row_share, growth).fit(data, seed)
    }
}

/// As LightGBM (Ke et al., NeurIPS 2017): the leaf that gains most is split, up to a number of
/// leaves. Unlike there, a category's levels are ordered without smoothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LeafWise {
    pub trees: usize,
    pub leaves: usize,
    pub rate: f64,
    /// In rows. As in LightGBM, they are estimated from a leaf's share of its parent's curvature.
    pub min_leaf: usize,
    pub lambda: f64,
    pub row_share: f64,
    /// Of the inputs, for each tree.
    pub column_share: f64,
}

impl Default for LeafWise {
    fn default() -> Self {
        Self {
            trees: 100,
            leaves: 31,
            rate: 0.1,
            min_leaf: 20,
            lambda: 0.0,
            row_share: 1.0,
            column_share: 1.0,
        }
    }
}

impl Learn for LeafWise {
    fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            range::trees(self.trees),
            // Each may hold a histogram, of up to 512 bytes an input.
            Setting::new("leaves", self.leaves as f64, 2.0..=256.0),
            range::rate(self.rate),
            range::min_leaf(self.min_leaf),
            range::lambda(self.lambda),
            range::share("row_share", self.row_share),
            range::share("column_share", self.column_share),
        ])
    }

    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        /// LightGBM's `min_sum_hessian_in_leaf`.
        const MIN_CURVATURE: f64 = 1e-3;
        let growth = Growth {
            max_leaves: Some(self.leaves),
            min_weight: MIN_CURVATURE,
            min_rows: self.min_leaf,
            lambda: self.lambda,
            ..Growth::new(MAX_DEPTH, share_of_inputs(data, self.column_share))
        };
        tree_by_tree(self.trees, self.rate, self.row_share, growth).fit(data, seed)
    }
}

/// Boosting whose every step is a small random forest: trees on bootstrap samples, which try the
/// square root of the inputs at each node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BoostedForest {
    pub rounds: usize,
    /// In each round.
    pub trees: usize,
    pub max_depth: usize,
    pub rate: f64,
    pub lambda: f64,
}

impl Default for BoostedForest {
    fn default() -> Self {
        Self { rounds: 50, trees: 10, max_depth: 4, rate: 0.2, lambda: 5.0 }
    }
}

impl Learn for BoostedForest {
    fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            Setting::new("rounds", self.rounds as f64, 1.0..=500.0),
            Setting::new("trees", self.trees as f64, 1.0..=100.0),
            range::max_depth(self.max_depth),
            range::rate(self.rate),
            range::lambda(self.lambda),
        ])
    }

    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        let &Self { rounds, trees, max_depth, rate, lambda } = self;
        let tried = Tried::PerNode(forest::usual_tried(data.inputs.len()));
        let growth = Growth { lambda, ..Growth::new(max_depth, tried) };
        // The gradients carry the weights.
        let draw = Draw::bootstrap(&vec![1.0; data.events.len()]);
        Boosting { rounds, trees, rate, draw, growth, splits: Splits::Newton }.fit(data, seed)
    }
}

fn tree_by_tree(rounds: usize, rate: f64, row_share: f64, growth: Growth) -> Boosting {
    let draw = Draw::Share(row_share);
    Boosting { rounds, trees: 1, rate, draw, growth, splits: Splits::Newton }
}

fn share_of_inputs(data: &Data, share: f64) -> Tried {
    match share {
        1.0 => Tried::All,
        _ => Tried::PerTree(((share * data.inputs.len() as f64).round() as usize).max(1)),
    }
}
