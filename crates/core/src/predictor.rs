//! One member of a model, of any family.

use serde::{Deserialize, Serialize};

use crate::Input;
use crate::ebm::Ebm;
use crate::feature::Feature;
use crate::linear::Linear;
use crate::network::Network;
use crate::trees::Trees;

/// No fitted log-odds comes near this, and sums of values below it stay finite in an `f32`.
pub(crate) const MAX_LOG_ODDS: f64 = 1e6;

pub(crate) fn is_log_odds(value: f64) -> bool {
    value.abs() <= MAX_LOG_ODDS
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Predictor {
    Ebm(Ebm),
    Trees(Trees),
    Linear(Linear),
    Network(Network),
}

impl Predictor {
    /// The definition of the model, for a row whose blanks are filled or have a route.
    pub fn log_odds(&self, row: &[f64]) -> f64 {
        match self {
            Self::Ebm(ebm) => ebm.log_odds(row),
            Self::Trees(trees) => trees.log_odds(row),
            Self::Linear(linear) => linear.log_odds(row),
            Self::Network(network) => network.log_odds(row),
        }
    }

    /// Its family, as a noun that takes an `s` in the plural.
    pub fn family(&self) -> &'static str {
        match self {
            Self::Ebm(_) => "Explainable Boosting Machine",
            Self::Trees(trees) if trees.trees.len() == 1 => "decision tree",
            Self::Trees(trees) if trees.is_forest => "random forest",
            Self::Trees(_) => "boosted tree ensemble",
            Self::Linear(_) => "logistic model",
            Self::Network(_) => "neural network",
        }
    }

    pub fn as_ebm(&self) -> Option<&Ebm> {
        match self {
            Self::Ebm(ebm) => Some(ebm),
            _ => None,
        }
    }

    /// The inputs for which it has no route for a blank. Some may repeat.
    pub fn needs_filled(&self) -> Vec<usize> {
        let axes = self.as_ebm().into_iter().flat_map(|ebm| &ebm.terms).flat_map(|term| &term.axes);
        let features = self.features().into_iter().filter(|feature| !feature.takes_blank());
        (axes.filter(|axis| !axis.blank_bin).map(|axis| axis.input))
            .chain(features.map(|feature| feature.input))
            .collect()
    }

    /// Calls `visit` with each input and value at which a table or a tree steps.
    pub fn for_each_cut(&self, mut visit: impl FnMut(usize, f64)) {
        let mut visit_all = |input, cuts: &[f64]| cuts.iter().for_each(|&cut| visit(input, cut));
        match self {
            Self::Ebm(ebm) => (ebm.terms.iter().flat_map(|term| &term.axes))
                .for_each(|axis| visit_all(axis.input, axis.bins.cuts())),
            Self::Trees(trees) => (trees.trees.iter().flatten())
                .for_each(|node| visit_all(node.input().unwrap_or(0), node.cuts())),
            Self::Linear(_) | Self::Network(_) => {}
        }
    }

    /// None, for a model that reads its inputs only through bins.
    pub fn features(&self) -> Vec<&Feature> {
        match self {
            Self::Ebm(_) | Self::Trees(_) => Vec::new(),
            Self::Linear(linear) => linear.terms.iter().flat_map(|term| &term.factors).collect(),
            Self::Network(network) => network.features.iter().collect(),
        }
    }

    /// Checks all that scoring and explaining rely on.
    pub(crate) fn check(&self, inputs: &[Input]) -> Result<(), String> {
        match self {
            Self::Ebm(ebm) => ebm.check(inputs),
            Self::Trees(trees) => trees.check(inputs),
            Self::Linear(linear) => linear.check(inputs.len()),
            Self::Network(network) => network.check(inputs.len()),
        }
    }
}
