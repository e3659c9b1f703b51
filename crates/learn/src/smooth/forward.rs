//! Chooses inputs one at a time, each for how much more of the fit on all candidates it reproduces
//! (Piironen, Paasiniemi and Vehtari, Electron J Stat 2020). Judging by that fit and not by the
//! outcomes keeps lucky noise out, and an input that repeats a chosen one has nothing left to add.

use std::ops::Range;

use ndarray::{Array1, Array2, aview1};
use riskglass_core::math::{descending, mean};

use super::basis::{Basis, Flexibility};
use super::fit::Fit;
use super::{Inputs, Outcomes, pairs};
use crate::linalg::cholesky::{self, Cholesky};
use crate::linalg::columns::{CHUNK, dot};

/// Candidates are fitted together up to about this many functions.
const MAX_FUNCTIONS: usize = 500;
/// The share of the fit's own penalty that applies in reproducing it.
const PENALTY_SHARE: f64 = 0.3;
/// In deviance. A near copy of a chosen input must add this much.
const MIN_GAIN_OF_COPY: f64 = 6.0;

/// Up to `count` of the candidates, the most telling first. They include the `forced` ones, and no
/// other that is correlated with one of them beyond `max_correlation` and adds next to nothing.
pub fn forward_selection(
    candidates: Inputs,
    outcomes: &Outcomes,
    count: usize,
    forced: &[usize],
    max_correlation: f64,
) -> Vec<usize> {
    let bases = candidates.bases(Flexibility::Coarse);
    let mut listed = shortlist(&bases, outcomes, count);
    listed.retain(|input| !forced.contains(input));
    listed.splice(..0, forced.iter().copied());
    let fit = Fit::new(listed.iter().map(|&input| &bases[input]).collect(), outcomes);

    // An input that matters only in a pair has no effect of its own to be chosen for.
    let mut bonuses = vec![0.0_f64; listed.len()];
    if listed.len() > count {
        for (pair, gain) in pairs::earned(&candidates, &listed, outcomes, &fit.scores) {
            for at in pair {
                bonuses[at] = bonuses[at].max(gain);
            }
        }
    }

    let mut search = Search::new(&fit, &bonuses);
    (0..forced.len()).for_each(|at| search.take(at));
    let chosen = search.run((forced.len()..listed.len()).collect(), count, max_correlation);
    let in_order = Search::new(&fit, &bonuses).run(chosen, usize::MAX, f64::INFINITY);
    in_order.into_iter().map(|at| listed[at]).collect()
}

/// As many of `bases` as can be fitted together, and at least `count`: those that tell most alone.
pub(super) fn shortlist(bases: &[Basis], outcomes: &Outcomes, count: usize) -> Vec<usize> {
    let height = outcomes.targets.len().next_multiple_of(CHUNK);
    let residuals = outcomes.residuals(&vec![outcomes.common_score() as f32; height]);
    let strength = |basis: &Basis| {
        let score = |column: &Vec<f32>| dot(column, &residuals).abs() / dot(column, column).sqrt();
        basis.columns.iter().map(score).fold(0.0, f64::max)
    };
    let mut functions = 0;
    let fits = |&(place, input): &(usize, usize)| {
        functions += bases[input].columns.len();
        place < count || functions <= MAX_FUNCTIONS
    };
    let strongest_first = descending(&bases.iter().map(strength).collect::<Vec<_>>());
    strongest_first.into_iter().enumerate().take_while(fits).map(|(_, input)| input).collect()
}

/// What is left of the fit once the chosen inputs have reproduced all that they can.
struct Search<'a> {
    fit: &'a Fit<'a>,
    /// By basis, in deviance.
    bonuses: &'a [f64],
    /// Between the functions, and between each function and the fit's log-odds.
    products: Array2<f64>,
    with_target: Array1<f64>,
    chosen: Vec<usize>,
}

impl<'a> Search<'a> {
    fn new(fit: &'a Fit<'a>, bonuses: &'a [f64]) -> Self {
        let mut products = fit.information.clone();
        products.diag_mut().scaled_add(PENALTY_SHARE, &aview1(&fit.penalties()));
        let coefficients = aview1(&fit.coefficients);
        let with_target =
            fit.information.rows().into_iter().map(|row| row.dot(&coefficients)).collect();
        let mut search = Self { fit, bonuses, products, with_target, chosen: Vec::new() };
        search.sweep(0..1);
        search
    }

    fn run(mut self, mut left: Vec<usize>, count: usize, max_correlation: f64) -> Vec<usize> {
        while self.chosen.len() < count && !left.is_empty() {
            let gains: Vec<f64> = left.iter().map(|&basis| self.gain(basis)).collect();
            let best = descending(&gains)[0];
            let basis = left.remove(best);
            let is_copy =
                || self.chosen.iter().any(|&other| self.likeness(basis, other) > max_correlation);
            if gains[best] >= MIN_GAIN_OF_COPY || !is_copy() {
                self.take(basis);
            }
        }
        self.chosen
    }

    fn gain(&self, basis: usize) -> f64 {
        let Range { start, end } = self.fit.places[basis];
        let factor = Cholesky::new(end - start, |a, b| self.products[[start + a, start + b]]);
        let whitened =
            factor.solve_lower(&(start..end).map(|at| self.with_target[at]).collect::<Vec<_>>());
        cholesky::dot(&whitened, &whitened) + self.bonuses[basis]
    }

    /// The mean correlation of each function of `basis` with the nearest of `other`'s.
    fn likeness(&self, basis: usize, other: usize) -> f64 {
        let information = &self.fit.information;
        let centred = |a: usize, b: usize| {
            information[[a, b]] - information[[a, 0]] * information[[b, 0]] / information[[0, 0]]
        };
        let correlation = |a, b| centred(a, b).abs() / (centred(a, a) * centred(b, b)).sqrt();
        let nearest =
            |a| self.fit.places[other].clone().map(|b| correlation(a, b)).fold(0.0, f64::max);
        mean(self.fit.places[basis].clone().map(nearest))
    }

    fn take(&mut self, basis: usize) {
        self.sweep(self.fit.places[basis].clone());
        self.chosen.push(basis);
    }

    fn sweep(&mut self, functions: Range<usize>) {
        for function in functions {
            let own = self.products.row(function).to_owned();
            let pivot = own[function].max(1e-12);
            let slope = self.with_target[function] / pivot;
            self.with_target.scaled_add(-slope, &own);
            for (mut row, shared) in self.products.rows_mut().into_iter().zip(&own) {
                row.scaled_add(-shared / pivot, &own);
            }
        }
    }
}
