//! The inputs' joint distribution, as a Gaussian copula, for drawing what a blank might be.
//!
//! Each input is a step function of one standard normal, and the normals are correlated. A value
//! places its normal only within a step, so it counts as a noisy measurement of it. The share of
//! the normal's variance that the steps explain is the input's reliability λ: near 1 for a lab
//! value and at most 0.64 for a yes or no. Correlations are corrected by it to first order.

use linfa_linalg::eigh::Eigh;
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::input::{Input, Kind};
use crate::math::binning::{quantile_groups, typical};
use crate::math::{ascending, mean, normal_density, normal_quantile, sorted};

const MAX_STEPS: usize = 100;
/// Patients' worth of evidence for no correlation, so that a small overlap says little.
const PRIOR_PATIENTS: f64 = 5.0;
const MIN_EIGENVALUE: f64 = 0.02;
/// The normals from -`GRID` to `GRID` are cut into parts that are narrower than nearly any step.
const GRID: f64 = 4.0;
const PARTS_PER_UNIT: f64 = 64.0;
const PARTS: usize = (2.0 * GRID * PARTS_PER_UNIT) as usize;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    /// One per input.
    pub marginals: Vec<Vec<Step>>,
    /// Between the normals, row by row. Positive definite.
    pub correlation: Vec<f64>,
}

/// A group of patients. Numbers ascend; a category's levels are in order of risk.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub value: f64,
    /// Of the patients who have a value.
    pub share: f64,
}

impl Joint {
    /// Fits the values that `rows` has. `scores` is the model's score for each row, which orders
    /// the levels of a category. Every input needs at least one value.
    pub fn fit(inputs: &[Input], rows: ArrayView2<f64>, scores: &[f64]) -> Self {
        let marginals: Vec<Vec<Step>> = inputs
            .iter()
            .zip(rows.columns())
            .map(|(input, column)| marginal(input, column, scores))
            .collect();
        let latents: Vec<Latent> = marginals.iter().map(|steps| Latent::new(steps)).collect();
        let measure = |(row, input): (usize, usize)| {
            latents[input].measure(rows[[row, input]]).unwrap_or(0.0)
        };
        let measured = Array2::from_shape_fn(rows.dim(), measure);
        let present = rows.mapv(|value| f64::from(!value.is_nan()));
        let mut pairwise =
            measured.t().dot(&measured) / (present.t().dot(&present) + PRIOR_PATIENTS);
        pairwise.mapv_inplace(|correlation| correlation.clamp(-1.0, 1.0));
        pairwise.diag_mut().fill(1.0);
        // Rounding hides the last bits, in which matrix products differ between targets.
        let correlation =
            positive_definite(pairwise).iter().map(|r| (r * 1e4).round() / 1e4).collect();
        Self { marginals, correlation }
    }
}

/// One input's distribution among those who have a value.
pub fn marginal(input: &Input, column: ArrayView1<f64>, scores: &[f64]) -> Vec<Step> {
    let counted: Vec<(f64, usize)> = match &input.kind {
        Kind::Number(_) => {
            let values = sorted(column.iter().copied());
            quantile_groups(&values, MAX_STEPS)
                .iter()
                .map(|group| (typical(group), group.len()))
                .collect()
        }
        Kind::Category(category) => {
            let mut by_level = vec![Vec::new(); category.levels.len()];
            for (level, &score) in column.iter().zip(scores).filter(|(level, _)| !level.is_nan()) {
                by_level[*level as usize].push(score);
            }
            let risk = |scores: &Vec<f64>| {
                if scores.is_empty() { 0.0 } else { mean(scores.iter().copied()) }
            };
            let order = ascending(&by_level.iter().map(risk).collect::<Vec<_>>());
            order.into_iter().map(|level| (level as f64, by_level[level].len().max(1))).collect()
        }
    };
    let total: usize = counted.iter().map(|(_, count)| count).sum();
    counted
        .into_iter()
        .map(|(value, count)| Step { value, share: count as f64 / total as f64 })
        .collect()
}

/// Correlations estimated pair by pair need not fit together. Raises the eigenvalues until they do.
fn positive_definite(matrix: Array2<f64>) -> Array2<f64> {
    let Ok((values, vectors)) = matrix.eigh() else { return Array2::eye(matrix.nrows()) };
    let raised = (&vectors * &values.mapv(|value| value.max(MIN_EIGENVALUE))).dot(&vectors.t());
    let scale = raised.diag().mapv(f64::sqrt);
    raised / &scale / scale.insert_axis(Axis(1))
}

/// One input's link to its normal.
pub struct Latent {
    pub(super) values: Vec<f64>,
    /// The steps by ascending value, which is not the order of a category's.
    by_value: Vec<usize>,
    /// Where the normal passes from one step to the next.
    edges: Vec<f64>,
    /// For each part of [`GRID`], the step in which it starts.
    steps_by_part: Vec<u32>,
    /// The normal's mean within each step.
    means: Vec<f64>,
    pub reliability: f64,
}

impl Latent {
    pub fn new(steps: &[Step]) -> Self {
        let mut below = 0.0;
        let edge = |step: &Step| {
            below += step.share;
            normal_quantile(f64::min(below, 1.0))
        };
        let edges: Vec<f64> = steps[..steps.len() - 1].iter().map(edge).collect();
        let densities: Vec<f64> = [0.0]
            .into_iter()
            .chain(edges.iter().map(|&edge| normal_density(edge)))
            .chain([0.0])
            .collect();
        let means: Vec<f64> = densities
            .windows(2)
            .zip(steps)
            .map(|(ends, step)| (ends[0] - ends[1]) / step.share)
            .collect();
        let reliability =
            means.iter().zip(steps).map(|(mean, step)| step.share * mean * mean).sum();
        let values: Vec<f64> = steps.iter().map(|step| step.value).collect();
        let mut steps_by_part = vec![0; PARTS];
        for (step, &edge) in (1..).zip(&edges) {
            steps_by_part[part_of(edge) + 1..].fill(step);
        }
        Self { by_value: ascending(&values), values, edges, steps_by_part, means, reliability }
    }

    /// The normal plus noise of variance 1/λ - 1. `None` for a blank or an input that never varies.
    pub fn measure(&self, value: f64) -> Option<f64> {
        if value.is_nan() || self.edges.is_empty() {
            return None;
        }
        let distance = |step: &usize| (self.values[*step] - value).abs();
        let above = self.by_value.partition_point(|&step| self.values[step] < value);
        let neighbours = self.by_value[above.saturating_sub(1)..].iter().copied().take(2);
        let nearest = neighbours.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        Some(self.means[nearest] / self.reliability)
    }

    pub fn value(&self, normal: f64) -> f64 {
        self.values[self.step(normal)]
    }

    #[inline]
    pub(super) fn step(&self, normal: f64) -> usize {
        let is_past = |step: usize| self.edges.get(step).is_some_and(|&edge| edge < normal);
        let mut step = self.steps_by_part[part_of(normal)] as usize;
        // The first move takes no branch, and a second is rare.
        step += usize::from(is_past(step));
        while is_past(step) {
            step += 1;
        }
        step
    }
}

#[inline]
fn part_of(normal: f64) -> usize {
    (((normal + GRID) * PARTS_PER_UNIT) as i32).clamp(0, PARTS as i32 - 1) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn a_normal_falls_in_the_step_that_a_search_of_the_edges_finds(
            log_sizes in proptest::collection::vec(-14.0..0.0, 1..200),
            normals in proptest::collection::vec(-6.0..6.0, 100),
        ) {
            let sizes: Vec<f64> = log_sizes.into_iter().map(libm::exp).collect();
            let total: f64 = sizes.iter().sum();
            let steps: Vec<Step> = sizes.iter().map(|size| Step { value: 0.0, share: size / total }).collect();
            let latent = Latent::new(&steps);
            for &normal in normals.iter().chain(&latent.edges) {
                proptest::prop_assert_eq!(latent.step(normal), latent.edges.partition_point(|&edge| edge < normal));
            }
        }
    }
}
