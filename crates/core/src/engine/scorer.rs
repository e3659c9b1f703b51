//! What each way of laying out members must be able to do.

use std::any::Any;

use super::coalitions::Coalitions;
use crate::model::sampler::Draws;

/// The most rows in a [`Background`], so that a set of them fits in a word.
pub(crate) const BATCH: usize = 64;

/// The only inputs in which some rows differ, if that is known. It can save work.
pub(super) type Varied<'a> = Option<&'a [usize]>;

pub(super) trait Scorer: Any + Send + Sync {
    /// By row, then member.
    fn member_scores(&self, rows: &[&[f64]], varied: Varied) -> Vec<Vec<f64>>;

    fn score_draws(&self, row: &[f64], draws: &Draws) -> Vec<f64>;

    fn against(&self, rows: &[Vec<f64>]) -> Box<dyn Background + '_>;
}

/// Some background rows, made ready for any patient.
pub(crate) trait Background: Send + Sync {
    /// Adds each input's Shapley value against each row, times the row's weight, to `totals`.
    /// The values are on the ensemble's additive scale, which it must have.
    fn add_closed_form(&self, patient: &[f64], weights: &[f64], totals: &mut [f64]);

    fn games<'a>(&'a self, patient: &'a [f64]) -> Box<dyn Games + 'a>;
}

/// One patient against each of some background rows. A coalition's score is the combined log-odds
/// with the coalition's inputs taken from the patient, and the rest from the row.
pub(crate) trait Games {
    /// The inputs on which the ensemble can tell the patient from the row, ascending.
    fn players(&self, row: usize) -> Vec<usize>;

    /// Writes the score of every coalition. May reorder `players`; afterwards bit i of an index
    /// into `scores` stands for `players[i]`.
    fn score_all(&self, row: usize, players: &mut Vec<usize>, scores: &mut Vec<f32>);

    fn score_some(&self, row: usize, coalitions: &Coalitions) -> Vec<f64>;
}
