//! A fitted Explainable Boosting Machine (Lou, Caruana, Gehrke and Hooker, KDD 2013).
//!
//! log-odds = intercept + Σ terms, where a term is a table of scores over the bins of its inputs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::log_odds::is_log_odds;
use crate::input::{Input, Kind};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ebm {
    pub intercept: f64,
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    /// One per input of the term, each on a different input.
    pub axes: Vec<Axis>,
    /// Log-odds, with the last axis varying fastest. Members that have the same term can share them.
    #[serde(with = "super::stored_scores")]
    pub scores: Arc<[f64]>,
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

impl Bins {
    pub fn count(&self) -> usize {
        match self {
            Self::Cuts(cuts) => cuts.len() + 1,
            Self::Levels(count) => *count,
        }
    }

    /// A blank's bin comes after all the others.
    pub fn bin(&self, value: f64) -> usize {
        match self {
            _ if value.is_nan() => self.count(),
            Self::Cuts(cuts) => cuts.partition_point(|&cut| cut <= value),
            Self::Levels(count) => (value as usize).min(count - 1),
        }
    }

    pub fn cuts(&self) -> &[f64] {
        match self {
            Self::Cuts(cuts) => cuts,
            Self::Levels(_) => &[],
        }
    }

    pub(crate) fn is_sound(&self) -> bool {
        (1..usize::MAX).contains(&self.count())
            && self.cuts().iter().all(|cut| cut.is_finite())
            && self.cuts().is_sorted()
    }

    pub(crate) fn fits(&self, input: &Input) -> bool {
        match (self, &input.kind) {
            (Self::Cuts(_), Kind::Number(_)) => self.is_sound(),
            (Self::Levels(count), Kind::Category(category)) => *count == category.levels.len(),
            _ => false,
        }
    }
}

impl Axis {
    pub fn bin_count(&self) -> usize {
        self.bins.count() + usize::from(self.blank_bin)
    }

    pub fn bin(&self, value: f64) -> usize {
        self.bins.bin(value).min(self.bin_count() - 1)
    }

    /// The bin of each value, none of which is blank. It is quickest if they ascend.
    pub(crate) fn bins_of(&self, values: &[f64]) -> Vec<usize> {
        let (Bins::Cuts(cuts), true) = (&self.bins, values.is_sorted()) else {
            return values.iter().map(|&value| self.bin(value)).collect();
        };
        let (mut bins, mut rest) = (vec![cuts.len(); values.len()], 0);
        for (bin, cut) in cuts.iter().enumerate() {
            while values.get(rest).is_some_and(|value| value < cut) {
                bins[rest] = bin;
                rest += 1;
            }
        }
        bins
    }
}

impl Term {
    pub fn score(&self, row: &[f64]) -> f64 {
        let next = |cell, axis: &Axis| cell * axis.bin_count() + axis.bin(row[axis.input]);
        self.scores[self.axes.iter().fold(0, next)]
    }

    fn fits(&self, inputs: &[Input]) -> bool {
        let axis_fits = |(position, axis): (usize, &Axis)| {
            inputs.get(axis.input).is_some_and(|input| axis.bins.fits(input))
                && self.axes[..position].iter().all(|other| other.input != axis.input)
        };
        let cells = || {
            self.axes.iter().try_fold(1_usize, |cells, axis| cells.checked_mul(axis.bin_count()))
        };
        self.axes.iter().enumerate().all(axis_fits)
            && cells() == Some(self.scores.len())
            && self.scores.iter().all(|&score| is_log_odds(score))
    }
}

/// The terms that two or more members all end in.
pub(crate) fn shared_terms<'a>(members: &[&'a Ebm]) -> &'a [Term] {
    let [first, others @ ..] = members else { return &[] };
    let is_same = |(a, b): &(&Term, &Term)| {
        a.axes == b.axes && (Arc::ptr_eq(&a.scores, &b.scores) || a.scores == b.scores)
    };
    let in_common = |other: &&Ebm| {
        first.terms.iter().rev().zip(other.terms.iter().rev()).take_while(is_same).count()
    };
    &first.terms[first.terms.len() - others.iter().map(in_common).min().unwrap_or(0)..]
}

impl Ebm {
    /// The definition of the model. [`crate::engine::Ensemble`] gives the same for many members at once.
    pub fn log_odds(&self, row: &[f64]) -> f64 {
        self.intercept + self.terms.iter().map(|term| term.score(row)).sum::<f64>()
    }

    pub(crate) fn check(&self, inputs: &[Input]) -> Result<(), String> {
        match self.terms.iter().position(|term| !term.fits(inputs)) {
            Some(index) => Err(format!("term {} is malformed", index + 1)),
            None if is_log_odds(self.intercept) => Ok(()),
            None => Err("the intercept is out of range".into()),
        }
    }
}
