//! A fitted Explainable Boosting Machine (Lou, Caruana, Gehrke and Hooker, KDD 2013).
//!
//! log-odds = intercept + Σ terms, where a term is a table of scores over the bins of its inputs.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ebm {
    pub intercept: f64,
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    /// One per input of the term, each on a different input.
    pub axes: Vec<Axis>,
    /// Log-odds, with the last axis varying fastest.
    #[serde(with = "crate::file::scores")]
    pub scores: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub input: usize,
    pub bins: Bins,
    /// Whether one more bin follows the others, for blanks.
    pub blank_bin: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Bins {
    /// Ascending cuts of a number. A value on a cut goes up.
    Cuts(Vec<f64>),
    /// A bin for each of this many levels.
    Levels(usize),
}

impl Axis {
    pub fn bin_count(&self) -> usize {
        let for_values = match &self.bins {
            Bins::Cuts(cuts) => cuts.len() + 1,
            Bins::Levels(count) => *count,
        };
        for_values + usize::from(self.blank_bin)
    }

    pub fn bin(&self, value: f64) -> usize {
        match &self.bins {
            _ if value.is_nan() => self.bin_count() - 1,
            Bins::Cuts(cuts) => cuts.partition_point(|&cut| cut <= value),
            Bins::Levels(count) => (value as usize).min(count - 1),
        }
    }
}

impl Term {
    pub fn score(&self, row: &[f64]) -> f64 {
        let next = |cell, axis: &Axis| cell * axis.bin_count() + axis.bin(row[axis.input]);
        self.scores[self.axes.iter().fold(0, next)]
    }
}

impl Ebm {
    /// The definition of the model. [`crate::Ensemble`] gives the same for many members at once.
    pub fn log_odds(&self, row: &[f64]) -> f64 {
        self.intercept + self.terms.iter().map(|term| term.score(row)).sum::<f64>()
    }
}
