//! The coefficients by Newton's method, and each input's variance by the marginal likelihood.
//!
//! A variance is updated as in MacKay (Neural Computation 1992): the sum of its squared
//! coefficients over its effective degrees of freedom. It is drawn towards the variance that all
//! inputs share, so that a strong input is shrunk little and a weak one much.

use std::ops::Range;

use ndarray::Array2;

use super::basis::Basis;
use super::{Additive, Outcomes};
use crate::linalg::cholesky::{self, Cholesky};
use crate::linalg::columns::{CHUNK, Columns, add_scaled, dot, padded};

/// The variance of the log-odds that is expected before any data, shared among the inputs.
const PRIOR_VARIANCE: f64 = 1.5;
/// It is shared as if there were at least this many.
const MIN_SHARES: usize = 8;
/// In degrees of freedom: the pull of that on the shared variance, and of the shared on each input's.
const PRIOR_FREEDOM: f64 = 4.0;
const SHARED_FREEDOM: f64 = 4.0;
const VARIANCE_UPDATES: usize = 5;
const MAX_STEPS: usize = 40;
const MAX_HALVINGS: usize = 30;
/// A step that promises less log-likelihood than this is the last.
const TOLERANCE: f64 = 0.02;
/// The information is worked out again when the log-odds have moved this far, as a root mean square.
const STALE: f64 = 0.3;
/// Keeps the intercept's equation solvable when every risk is near 0 or 1.
const INTERCEPT_PENALTY: f64 = 1e-6;
/// Rows whose columns stay in the cache together.
const BLOCK_ROWS: usize = 16 * CHUNK;

pub(super) struct Fit<'a> {
    pub bases: Vec<&'a Basis>,
    /// By basis, where its coefficients are. The intercept comes first.
    pub places: Vec<Range<usize>>,
    pub coefficients: Vec<f64>,
    /// By basis.
    pub variances: Vec<f64>,
    /// What every bend's variance is multiplied by.
    bendiness: f64,
    /// The second derivatives of the log loss, without the penalty.
    pub information: Array2<f64>,
    /// Each row's log-odds, padded as the columns are.
    pub scores: Vec<f32>,
    ones: Vec<f32>,
}

impl<'a> Fit<'a> {
    /// Learns the variances too.
    pub fn new(bases: Vec<&'a Basis>, outcomes: &Outcomes) -> Self {
        let variances = vec![prior_variance(bases.len()); bases.len()];
        Self::solve(bases, variances, 1.0, VARIANCE_UPDATES, outcomes)
    }

    /// A fit on only the first `count` bases, whose variances are these times `factor`.
    pub fn refit(&self, count: usize, factor: f64, outcomes: &Outcomes) -> Self {
        let variances = self.variances[..count].iter().map(|own| own * factor).collect();
        Self::solve(self.bases[..count].to_vec(), variances, self.bendiness, 0, outcomes)
    }

    fn solve(
        bases: Vec<&'a Basis>,
        variances: Vec<f64>,
        bendiness: f64,
        updates: usize,
        outcomes: &Outcomes,
    ) -> Self {
        let mut size = 1;
        let place = |basis: &&Basis| {
            size += basis.columns.len();
            size - basis.columns.len()..size
        };
        let places = bases.iter().map(place).collect();
        let height = outcomes.targets.len().next_multiple_of(CHUNK);
        let mut coefficients = vec![0.0; size];
        coefficients[0] = outcomes.common_score();
        let mut fit = Self {
            bases,
            places,
            variances,
            bendiness,
            information: Array2::zeros((0, 0)),
            scores: vec![coefficients[0] as f32; height],
            coefficients,
            ones: vec![1.0; height],
        };
        let (mut shared, mut informed_at) = (prior_variance(fit.bases.len()), Vec::new());
        for step in 0..MAX_STEPS {
            if step == 0 || distance(&fit.scores, &informed_at) > STALE {
                fit.update_information(outcomes);
                informed_at.clone_from(&fit.scores);
            }
            let factor = fit.precision();
            let promise = fit.step(&factor, outcomes);
            if step < updates {
                shared = fit.update_variances(&factor, shared);
            } else if promise < TOLERANCE {
                break;
            }
        }
        fit
    }

    /// Steps can do with an earlier one, but a covariance needs that of the final scores.
    pub fn update_information(&mut self, outcomes: &Outcomes) {
        let curvatures = padded(outcomes.slopes(&self.scores).map(|[_, curvature]| curvature));
        self.information = information(&self.columns().collect::<Vec<_>>(), &curvatures);
    }

    pub fn columns(&self) -> impl Iterator<Item = &[f32]> {
        let functions = self.bases.iter().flat_map(|basis| &basis.columns);
        std::iter::once(&self.ones).chain(functions).map(Vec::as_slice)
    }

    /// By coefficient.
    pub fn penalties(&self) -> Vec<f64> {
        let mut penalties = vec![INTERCEPT_PENALTY; self.coefficients.len()];
        for (basis, (place, variance)) in self.places.iter().zip(&self.variances).enumerate() {
            penalties[place.clone()].fill(1.0 / variance);
            penalties[self.bends(basis)].fill(1.0 / variance / self.bendiness);
        }
        penalties
    }

    fn bends(&self, basis: usize) -> Range<usize> {
        let end = self.places[basis].end;
        end - self.bases[basis].bends..end
    }

    /// Of the inverse of the coefficients' Bayesian covariance.
    pub fn precision(&self) -> Cholesky {
        let penalties = self.penalties();
        Cholesky::new(penalties.len(), |row, column| {
            self.information[[row, column]] + if row == column { penalties[row] } else { 0.0 }
        })
    }

    /// The model that `coefficients` make of the bases.
    pub fn additive(&self, coefficients: &[f64]) -> Additive {
        let shape =
            |(basis, place): (&&Basis, &Range<usize>)| basis.curve(&coefficients[place.clone()]);
        Additive {
            intercept: coefficients[0],
            shapes: self.bases.iter().zip(&self.places).map(shape).collect(),
        }
    }

    /// Each row's log-odds under `coefficients`, padded as the columns are.
    fn scores_with(&self, coefficients: &[f64]) -> Vec<f32> {
        let mut scores = vec![0.0; self.ones.len()];
        for (column, &coefficient) in self.columns().zip(coefficients) {
            add_scaled(&mut scores, coefficient, column);
        }
        scores
    }

    /// Takes one step, halved while it overshoots. Returns the fall in loss that it promised.
    fn step(&mut self, precision: &Cholesky, outcomes: &Outcomes) -> f64 {
        let penalties = self.penalties();
        let residuals = outcomes.residuals(&self.scores);
        let pulls: Vec<f64> =
            self.coefficients.iter().zip(&penalties).map(|(at, by)| at * by).collect();
        let downhill: Vec<f64> = self
            .columns()
            .zip(&pulls)
            .map(|(column, pull)| dot(column, &residuals) - pull)
            .collect();
        let step = precision.solve(&downhill);
        let (changes, steepness) = (self.scores_with(&step), cholesky::dot(&downhill, &step));
        let stiffness: f64 =
            step.iter().zip(&penalties).map(|(by, penalty)| penalty * by * by).sum();

        let mut share = 1.0;
        for _ in 0..MAX_HALVINGS {
            let mut scores = self.scores.clone();
            add_scaled(&mut scores, share, &changes);
            let uphill_at_end = cholesky::dot(&pulls, &step) + share * stiffness
                - dot(&outcomes.residuals(&scores), &changes);
            if uphill_at_end <= steepness / 2.0 {
                self.scores = scores;
                self.coefficients.iter_mut().zip(&step).for_each(|(at, by)| *at += share * by);
                break;
            }
            share /= 2.0;
        }
        steepness / 2.0
    }

    /// Returns the new shared variance.
    fn update_variances(&mut self, precision: &Cholesky, shared: f64) -> f64 {
        // Each coefficient's square in units of its variance, and its degrees of freedom.
        let measure = |(at, penalty): (usize, f64)| {
            let freedom = (1.0 - precision.inverse_at(at) * penalty).max(0.0);
            [self.coefficients[at] * self.coefficients[at] * penalty, freedom]
        };
        let measured: Vec<[f64; 2]> =
            self.penalties().into_iter().enumerate().map(measure).collect();
        let totals = |places: &mut dyn Iterator<Item = usize>| {
            places.fold([0.0; 2], |sums, at| [sums[0] + measured[at][0], sums[1] + measured[at][1]])
        };
        // The variance that those coefficients call for, drawn towards `prior`.
        let updated = |variance: f64, [squares, freedom]: [f64; 2], prior: f64, pull: f64| {
            (variance * squares + pull * prior) / (freedom + pull)
        };

        let all = totals(&mut (1..measured.len()));
        let shared = updated(shared, all, prior_variance(self.bases.len()), PRIOR_FREEDOM);
        let bends = totals(&mut (0..self.bases.len()).flat_map(|basis| self.bends(basis)));
        // Bends answer only for how much more they call for than the rest.
        let excess = self.bendiness * (all[1] + PRIOR_FREEDOM) / (all[0] + PRIOR_FREEDOM);
        self.bendiness = updated(excess, bends, 1.0, PRIOR_FREEDOM);
        for (variance, place) in self.variances.iter_mut().zip(&self.places) {
            *variance = updated(*variance, totals(&mut place.clone()), shared, SHARED_FREEDOM);
        }
        shared
    }
}

/// The product of each two `columns`, summed over the rows with `curvatures` as weights.
pub(super) fn information(columns: &[&[f32]], curvatures: &[f32]) -> Array2<f64> {
    let size = columns.len();
    let (mut sums, mut block) = (Array2::zeros((size, size)), Columns::default());
    for (start, curvatures) in (0..).step_by(BLOCK_ROWS).zip(curvatures.chunks(BLOCK_ROWS)) {
        let roots: Vec<f32> = curvatures.iter().map(|curvature| curvature.sqrt()).collect();
        block.reset(size, roots.len());
        for (index, column) in columns.iter().enumerate() {
            for ((cell, value), root) in block[index].iter_mut().zip(&column[start..]).zip(&roots) {
                *cell = value * root;
            }
            block.dots(0..=index, &block[index], |other, product| sums[[index, other]] += product);
        }
    }
    Array2::from_shape_fn((size, size), |(a, b)| sums[[a.max(b), a.min(b)]])
}

fn prior_variance(inputs: usize) -> f64 {
    PRIOR_VARIANCE / inputs.max(MIN_SHARES) as f64
}

fn distance(a: &[f32], b: &[f32]) -> f64 {
    let squares: f64 = a.iter().zip(b).map(|(a, b)| f64::from((a - b) * (a - b))).sum();
    (squares / a.len() as f64).sqrt()
}
