//! From a patient's distances or dot products with the stored rows to a log-odds, in SIMD lanes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

use super::points::{Measure, Points, kth_smallest, query};
use crate::math::simd::{LANES, exp, limited};
use crate::predictor::Scale;
use crate::predictor::instances::{Kernel, MAX_BASE, MIN_DISTANCE, Metric, Rule, TIE, Weighting};
use crate::predictor::log_odds::{MAX_LOG_ODDS, to_log_odds};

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
                    Self::Radial(gamma) => exp(measure * -gamma as f32),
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
