//! A fitted model of any family as plain data, with a file for each family.
//!
//! Each family has its definition, written as plainly as possible, and the check that a model file
//! must pass. The fast ways of scoring are in `engine`, and are tested against these definitions.

mod combine;
pub mod ebm;
pub mod feature;
pub mod formula;
pub mod hazards;
pub mod instances;
pub mod linear;
pub(crate) mod log_odds;
pub mod network;
pub mod stack;
mod stored_scores;
pub mod trees;

use serde::{Deserialize, Serialize};

use crate::input::Input;
pub use combine::Combine;
use ebm::Ebm;
use feature::Feature;
use formula::Formula;
use hazards::Hazards;
use instances::{Instances, Rule};
use linear::Linear;
pub use log_odds::{RISK_MARGIN, Scale};
use network::Network;
use stack::Stack;
pub use stored_scores::SCORE_STEP;
use trees::Trees;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Predictor {
    Ebm(Ebm),
    Trees(Trees),
    Linear(Linear),
    Network(Network),
    Instances(Instances),
    Stack(Box<Stack>),
    Hazards(Box<Hazards>),
    Formula(Formula),
}

impl Predictor {
    /// The definition of the model, for a row whose blanks are filled or have a route.
    pub fn log_odds(&self, row: &[f64]) -> f64 {
        match self {
            Self::Ebm(ebm) => ebm.log_odds(row),
            Self::Trees(trees) => trees.log_odds(row),
            Self::Linear(linear) => linear.log_odds(row),
            Self::Network(network) => network.log_odds(row),
            Self::Instances(instances) => instances.log_odds(row),
            Self::Stack(stack) => stack.log_odds(row),
            Self::Hazards(hazards) => hazards.log_odds(row),
            Self::Formula(formula) => formula.log_odds(row),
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
            Self::Instances(Instances { rule: Rule::Vote(..), .. }) => "nearest-neighbour model",
            Self::Instances(_) => "support vector machine",
            Self::Stack(stack) if stack.bases.len() == 1 => stack.bases[0].family(),
            Self::Stack(_) => "stack",
            Self::Hazards(hazards) if hazards.event.predictor.as_ebm().is_some() => {
                "boosted additive hazard model"
            }
            Self::Hazards(_) => "Cox model",
            Self::Formula(_) => "formula",
        }
    }

    pub fn as_ebm(&self) -> Option<&Ebm> {
        match self {
            Self::Ebm(ebm) => Some(ebm),
            _ => None,
        }
    }

    pub fn as_linear(&self) -> Option<&Linear> {
        match self {
            Self::Linear(linear) => Some(linear),
            _ => None,
        }
    }

    pub fn as_formula(&self) -> Option<&Formula> {
        match self {
            Self::Formula(formula) => Some(formula),
            _ => None,
        }
    }

    /// Those that read the model's inputs: a stack's innermost bases, each hazard's, or else itself.
    pub fn readers(&self) -> Vec<&Self> {
        match self {
            Self::Stack(stack) => stack.bases.iter().flat_map(Self::readers).collect(),
            Self::Hazards(hazards) => hazards.causes().map(|cause| &cause.predictor).collect(),
            _ => vec![self],
        }
    }

    /// Whether it keeps training rows, which a model file may hold only by explicit consent.
    pub fn holds_patients(&self) -> bool {
        match self {
            Self::Stack(stack) => {
                stack.combiner.holds_patients() || stack.bases.iter().any(Self::holds_patients)
            }
            other => matches!(other, Self::Instances(_)),
        }
    }

    /// The inputs for which it has no route for a blank. Some may repeat.
    pub fn needs_filled(&self) -> Vec<usize> {
        let ebms = self.readers().into_iter().filter_map(Self::as_ebm);
        let axes = ebms.flat_map(|ebm| &ebm.terms).flat_map(|term| &term.axes);
        let features = self.features().into_iter().filter(|feature| !feature.takes_blank());
        (axes.filter(|axis| !axis.blank_bin).map(|axis| axis.input))
            .chain(features.map(|feature| feature.input))
            .collect()
    }

    /// Calls `visit` with each input and value at which a table or a tree steps.
    pub fn for_each_cut(&self, mut visit: impl FnMut(usize, f64)) {
        let mut visit_all = |input, cuts: &[f64]| cuts.iter().for_each(|&cut| visit(input, cut));
        for reader in self.readers() {
            match reader {
                Self::Ebm(ebm) => (ebm.terms.iter().flat_map(|term| &term.axes))
                    .for_each(|axis| visit_all(axis.input, axis.bins.cuts())),
                Self::Trees(trees) => (trees.trees.iter().flatten())
                    .for_each(|node| visit_all(node.input().unwrap_or(0), node.cuts())),
                _ => {}
            }
        }
    }

    /// None, for a model that reads its inputs only through bins.
    pub fn features(&self) -> Vec<&Feature> {
        match self {
            Self::Ebm(_) | Self::Trees(_) => Vec::new(),
            Self::Linear(linear) => linear.terms.iter().flat_map(|term| &term.factors).collect(),
            Self::Network(network) => network.features.iter().collect(),
            Self::Instances(instances) => instances.features.iter().collect(),
            Self::Stack(_) | Self::Hazards(_) => {
                self.readers().into_iter().flat_map(Self::features).collect()
            }
            Self::Formula(formula) => formula
                .sums
                .iter()
                .flat_map(|sum| &sum.terms)
                .flat_map(|term| &term.factors)
                .collect(),
        }
    }

    /// Checks all that scoring and explaining rely on. `depth` counts the stacks around it.
    pub(crate) fn check(&self, inputs: &[Input], depth: usize) -> Result<(), String> {
        match self {
            Self::Ebm(ebm) => ebm.check(inputs),
            Self::Trees(trees) => trees.check(inputs),
            Self::Linear(linear) => linear.check(inputs.len()),
            Self::Network(network) => network.check(inputs.len()),
            Self::Instances(instances) => instances.check(inputs.len()),
            Self::Stack(stack) => stack.check(inputs, depth),
            Self::Hazards(hazards) => hazards.check(inputs),
            Self::Formula(formula) => formula.check(inputs.len()),
        }
    }
}
