//! Kernel densities: a normal curve on each patient, whose width is a multiple of Silverman's rule
//! (Density Estimation, 1986; R's `bw.nrd0`),
//!
//! 0.9 × min(standard deviation, interquartile range / 1.34) × n^(-1/5).
//!
//! Departures from R's:
//! - Both classes take one width, from the spread of both and the n of the rarer. With a width
//!   each, a value that many share, such as a filled blank, would speak for the narrower class.
//! - The model keeps only each density's area within fine bins, cut between groups of patients.
//! - Each class gets one more patient, spread as both are, so that the ratio is finite in the tails.

use std::f64::consts::SQRT_2;

use riskglass_core::math::binning::quantile_cuts;
use riskglass_core::predictor::ebm::Bins;
use riskglass_core::predictor::feature::transformed;
use serde::{Deserialize, Serialize};

use super::{fit, laplace_range, table};
use crate::data::Data;
use crate::error::{Failure, OutOfRange, Setting};
use crate::learners::interface::{Learn, Learnt};

const MAX_BINS: usize = 100;
/// Patients within this many widths of each other share one curve, which saves most of the work.
const MERGED: f64 = 0.2;
/// In widths. Further off, a curve has no area to speak of.
const REACH: f64 = 5.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Kernel {
    /// A multiple of the rule of thumb.
    pub bandwidth: f64,
    /// Patients added to each level of a counted input, in each class.
    pub laplace: f64,
}

impl Default for Kernel {
    fn default() -> Self {
        Self { bandwidth: 1.0, laplace: 1.0 }
    }
}

/// A standardised value, and the weight that lies there.
type Point = (f64, f64);

impl Learn for Kernel {
    fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            Setting::new("bandwidth", self.bandwidth, 0.01..=100.0),
            laplace_range(self.laplace),
        ])
    }

    fn fit(&self, data: &Data, _: u64) -> Result<Learnt, Failure> {
        let [without, with] = data.class_weights();
        let per_spread = self.bandwidth * 0.9 * libm::pow(without.min(with), -0.2);
        fit(data, self.laplace, |feature, values, linear| {
            let given = data.rows.column(feature.input);
            let mut order: Vec<(f64, usize)> = given.iter().copied().zip(0..).collect();
            order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            let (sorted, order): (Vec<f64>, Vec<usize>) = order.into_iter().unzip();
            let point = |&row: &usize| (values[row], data.weights[row]);
            let width = per_spread * spread(&order.iter().map(point).collect::<Vec<_>>());
            let cuts = quantile_cuts(&sorted, MAX_BINS);
            let edges: Vec<f64> =
                cuts.iter().map(|&cut| transformed(&feature.transforms, cut)).collect();
            let areas = [false, true].map(|class| {
                let own = order.iter().filter(|&&row| data.events[row] == class);
                areas(&own.map(point).collect::<Vec<_>>(), width, &edges)
            });
            linear.terms.push(table(feature.input, Bins::Cuts(cuts), areas, |_, share| share));
        })
    }
}

/// `points` ascend, and have a standard deviation of 1.
fn spread(points: &[Point]) -> f64 {
    let total: f64 = points.iter().map(|point| point.1).sum();
    let [lower, upper] = [0.25, 0.75].map(|share| {
        let mut left = share * total;
        let beyond = points.iter().find(|point| {
            left -= point.1;
            left < 0.0
        });
        beyond.map_or(0.0, |point| point.0)
    });
    if upper > lower { ((upper - lower) / 1.34).min(1.0) } else { 1.0 }
}

/// The area under the curves on `points`, in each bin that `edges` make. Both ascend.
fn areas(mut points: &[Point], width: f64, edges: &[f64]) -> Vec<f64> {
    let mut areas = vec![0.0; edges.len() + 1];
    while let Some(&(first, _)) = points.first() {
        let near;
        (near, points) =
            points.split_at(points.partition_point(|at| at.0 <= first + MERGED * width).max(1));
        let weight: f64 = near.iter().map(|point| point.1).sum();
        let centre: f64 = near.iter().map(|(x, own)| x * (own / weight)).sum();
        let [start, end] =
            [-REACH, REACH].map(|side| edges.partition_point(|&edge| edge < centre + side * width));
        let mut above = 1.0;
        for bin in start..end {
            let beyond = (libm::erfc((edges[bin] - centre) / width / SQRT_2) / 2.0).min(above);
            areas[bin] += weight * (std::mem::replace(&mut above, beyond) - beyond);
        }
        areas[end] += weight * above;
    }
    areas
}
