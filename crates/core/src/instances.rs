//! A model that keeps training rows and compares a patient with each: nearest neighbours, or a
//! support vector machine, whose log-odds = intercept + Σ weight × kernel(patient, row).

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use serde::{Deserialize, Serialize};

use crate::Scale;
use crate::ensemble::Kept;
use crate::feature::{Feature, MAX_WEIGHT};
use crate::lanes::{LANES, exp, limited};
use crate::points::{MAX_COORDINATE, Measure, Metric, Points, kth_smallest, query};
use crate::predictor::MAX_LOG_ODDS;
use crate::trees::to_log_odds;

/// With [`MAX_BASE`], this keeps a polynomial kernel within an `f32`.
pub const MAX_DEGREE: usize = 6;
const MAX_BASE: f32 = 1e6;
/// Distances within this factor differ only by rounding, and so tie.
const TIE: f32 = 1.000_01;
/// A row at no distance outvotes all others, and still has a finite vote.
const MIN_DISTANCE: f64 = 1e-20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instances {
    pub features: Vec<Feature>,
    /// The features' values for each training row that is kept. They are measured as `f32`s.
    pub rows: Vec<Vec<f64>>,
    /// By row: positive for one with the event, and otherwise negative.
    pub weights: Vec<f64>,
    /// Added to the log-odds.
    pub intercept: f64,
    pub rule: Rule,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rule {
    /// The risk is the events' share of the votes of this many nearest rows, and of any that tie
    /// with the last of them.
    Vote(usize, Metric, Weighting),
    Kernel(Kernel),
}

/// What a neighbour's vote is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weighting {
    /// Its weight.
    #[default]
    Uniform,
    /// Its weight over its distance.
    Distance,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kernel {
    /// γ, in exp(-γ |a - b|²).
    Radial(f64),
    /// γ, the offset and the degree, in (γ a·b + offset) ^ degree.
    Polynomial(f64, f64, usize),
}

impl Instances {
    /// The definition of the model. [`crate::Ensemble`] gives the same much sooner.
    pub fn log_odds(&self, row: &[f64]) -> f64 {
        Kept::new(self).scores(&[row], None)[0]
    }

    pub(crate) fn check(&self, input_count: usize) -> Result<(), String> {
        let is_weight = |x: f64| x.abs() <= MAX_WEIGHT;
        let is_gamma = |gamma: f64| (0.0..=MAX_WEIGHT).contains(&gamma);
        let rule_fits = match self.rule {
            Rule::Vote(k, ..) => (1..=self.rows.len()).contains(&k),
            Rule::Kernel(Kernel::Radial(gamma)) => is_gamma(gamma),
            Rule::Kernel(Kernel::Polynomial(gamma, offset, degree)) => {
                is_gamma(gamma) && is_weight(offset) && (1..=MAX_DEGREE).contains(&degree)
            }
        };
        let row_fits = |row: &Vec<f64>| {
            row.len() == self.features.len() && row.iter().all(|x| x.abs() <= MAX_COORDINATE)
        };
        let fits = rule_fits
            && self.features.iter().all(|feature| feature.is_sound(input_count))
            && self.rows.iter().all(row_fits)
            && self.weights.len() == self.rows.len()
            && self.weights.iter().all(|&weight| weight.is_normal() && is_weight(weight))
            && is_weight(self.intercept);
        if fits { Ok(()) } else { Err("its kept rows or their rule are malformed".into()) }
    }
}

impl Rule {
    pub(crate) fn measure(self) -> Measure {
        match self {
            Self::Vote(_, metric, _) => metric.measure(),
            Self::Kernel(Kernel::Radial(_)) => Measure::Squares,
            Self::Kernel(Kernel::Polynomial(..)) => Measure::Dot,
        }
    }

    /// The log-odds for a query's measures, as [`Points`] gives them.
    pub(crate) fn log_odds(self, measures: &mut [f32], weights: &[f64], intercept: f64) -> f64 {
        let sum = match self {
            Self::Vote(k, metric, weighting) => {
                let reach = kth_smallest(&measures[..weights.len()], k) * TIE;
                let mut votes = [0.0; 2];
                for (&measure, weight) in measures.iter().zip(weights).filter(|x| *x.0 <= reach) {
                    let distance = match (weighting, metric) {
                        (Weighting::Uniform, _) => 1.0,
                        (_, Metric::Euclidean) => f64::from(measure).sqrt(),
                        _ => f64::from(measure),
                    };
                    votes[usize::from(*weight > 0.0)] += weight.abs() / distance.max(MIN_DISTANCE);
                }
                to_log_odds(votes[1] / (votes[0] + votes[1]), Scale::Probability)
            }
            Self::Kernel(kernel) => {
                kernel.apply(measures);
                weighted_sum(measures, weights)
            }
        };
        (intercept + sum).clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS)
    }
}

impl Kernel {
    /// Its value for `row` with each of the points, and then filling, up to a multiple of 8.
    pub fn values(self, points: &Points, row: &[f64]) -> Vec<f32> {
        let (mut values, queries) = (Vec::new(), &mut std::iter::once(query(row)));
        points.measure(Rule::Kernel(self).measure(), &[], queries, &mut |measures| {
            self.apply(measures);
            values = measures.to_vec();
        });
        values
    }

    #[inline(never)]
    fn apply(self, measures: &mut [f32]) {
        dispatch!(Level::new(), simd => {
            for lanes in measures.as_chunks_mut::<LANES>().0 {
                let measure = f32x8::from_slice(simd, lanes);
                let value = match self {
                    Self::Radial(gamma) => exp(simd, measure * -gamma as f32),
                    Self::Polynomial(gamma, offset, degree) => {
                        let base = limited(measure * gamma as f32 + offset as f32, MAX_BASE);
                        let mut power = base;
                        for _ in 1..degree {
                            power *= base;
                        }
                        power
                    }
                };
                value.store_slice(lanes);
            }
        });
    }
}

/// In `f64`, since large terms cancel, and in several sums, which do not wait for each other.
fn weighted_sum(values: &[f32], weights: &[f64]) -> f64 {
    let mut sums = [0.0; LANES];
    let mut add = |values: &[f32], weights: &[f64]| {
        for (sum, (&value, weight)) in sums.iter_mut().zip(values.iter().zip(weights)) {
            *sum += f64::from(value) * weight;
        }
    };
    let (whole, rest) = weights.as_chunks::<LANES>();
    values.as_chunks::<LANES>().0.iter().zip(whole).for_each(|(values, own)| add(values, own));
    add(&values[weights.len() - rest.len()..], rest);
    sums.iter().sum()
}
