//! Synthetic background rows: invented patients who, as a group, stand for the cohort.
//!
//! They are picked from draws of the joint distribution, by swapping one row at a time, so that
//! their mean risk is the cohort's and each input's mean and spread are near the cohort's too.

use ndarray::{Array1, Array2, Axis};

use super::joint::Joint;
use super::sampler::Sampler;

pub const ROWS: usize = 25;
const CANDIDATES: usize = 2000;
const PASSES: usize = 4;
/// One point of mean risk counts as much as a whole standard deviation in an input's mean.
const RISK_WEIGHT: f64 = 100.0;
const SPREAD_WEIGHT: f64 = 0.25;

/// `None` if the joint distribution is malformed.
pub fn choose(
    joint: &Joint,
    risk: impl Fn(&[f64]) -> f64,
    cohort_risk: f64,
) -> Option<Vec<Vec<f64>>> {
    let inputs = joint.marginals.len();
    let sampler = Sampler::new(joint, CANDIDATES)?;
    let candidates = sampler.patients(CANDIDATES);

    // What each candidate adds to the group's error. The best group sums to zero.
    let mut errors = Array2::from_shape_fn((CANDIDATES, 2 * inputs + 1), |(candidate, column)| {
        let standard = |input: usize| sampler.standardise(input, candidates[candidate][input]);
        match column {
            _ if column < inputs => standard(column),
            _ if column < 2 * inputs => {
                SPREAD_WEIGHT * standard(column - inputs) * standard(column - inputs)
            }
            _ => RISK_WEIGHT * risk(&candidates[candidate]),
        }
    });
    let mut targets = errors.mean_axis(Axis(0))?;
    targets[2 * inputs] = RISK_WEIGHT * cohort_risk;
    errors -= &targets;

    let sizes: Array1<f64> = errors.rows().into_iter().map(|error| error.dot(&error)).collect();
    let mut chosen: Vec<usize> = (0..ROWS).collect();
    for slot in (0..ROWS).cycle().take(PASSES * ROWS) {
        let others = errors.select(Axis(0), &chosen).sum_axis(Axis(0)) - errors.row(chosen[slot]);
        let costs = errors.dot(&others) * 2.0 + &sizes;
        let is_free = |candidate: &usize| *candidate == chosen[slot] || !chosen.contains(candidate);
        chosen[slot] =
            (0..CANDIDATES).filter(is_free).min_by(|&a, &b| costs[a].total_cmp(&costs[b]))?;
    }
    Some(chosen.into_iter().map(|candidate| candidates[candidate].clone()).collect())
}
