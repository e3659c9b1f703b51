//! Stacked generalisation (Wolpert, Neural Networks 1992): a combiner whose inputs are the
//! log-odds of some bases. With one base, the combiner is a calibration curve.

use serde::{Deserialize, Serialize};

use super::Predictor;
use super::log_odds::bounded;
use crate::input::{Input, MAX_INPUTS};

/// The most stacks that may lie one within another.
pub const MAX_DEPTH: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stack {
    pub bases: Vec<Predictor>,
    /// Its inputs are [`Self::inputs`], and its row holds each base's [`Self::feature`].
    pub combiner: Predictor,
}

impl Stack {
    /// What the combiner is given for a base's log-odds.
    pub fn feature(log_odds: f64) -> f64 {
        bounded(log_odds)
    }

    /// The inputs of a combiner of `count` bases.
    pub fn inputs(count: usize) -> Vec<Input> {
        let input = |base| Input { fill: Some(0.0), ..Input::number(&format!("base {base}")) };
        (1..=count).map(input).collect()
    }

    pub fn log_odds(&self, row: &[f64]) -> f64 {
        let features = self.bases.iter().map(|base| Self::feature(base.log_odds(row)));
        self.combiner.log_odds(&features.collect::<Vec<_>>())
    }

    /// `depth` counts the stacks around this one.
    pub(crate) fn check(&self, inputs: &[Input], depth: usize) -> Result<(), String> {
        if depth >= MAX_DEPTH || !(1..=MAX_INPUTS).contains(&self.bases.len()) {
            return Err(format!(
                "stacks may have 1 to {MAX_INPUTS} bases, and be nested {MAX_DEPTH} deep"
            ));
        }
        for (number, base) in (1..).zip(&self.bases) {
            base.check(inputs, depth + 1)
                .map_err(|problem| format!("in base {number}, {problem}"))?;
        }
        (self.combiner.check(&Self::inputs(self.bases.len()), depth + 1))
            .map_err(|problem| format!("in the combiner, {problem}"))
    }
}
