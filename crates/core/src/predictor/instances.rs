//! A model that keeps training rows and compares a patient with each: nearest neighbours, or a
//! support vector machine, whose log-odds = intercept + Σ weight × kernel(patient, row).

use serde::{Deserialize, Serialize};

use super::feature::{Feature, MAX_WEIGHT};
use super::log_odds::{MAX_LOG_ODDS, Scale, to_log_odds};
use crate::math::sorted;

/// With [`MAX_BASE`], this keeps a polynomial kernel within an `f32`.
pub const MAX_DEGREE: usize = 6;
pub(crate) const MAX_BASE: f32 = 1e6;
/// Distances within this factor differ only by rounding, and so tie. Euclidean ones are squared first.
pub(crate) const TIE: f32 = 1.000_01;
/// A row at no distance outvotes all others, and still has a finite vote.
pub(crate) const MIN_DISTANCE: f64 = 1e-20;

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
    /// The definition of the model. [`crate::engine::Ensemble`] gives the same much sooner.
    pub fn log_odds(&self, row: &[f64]) -> f64 {
        let value = |feature: &Feature| f64::from(coordinate(feature.value(row)));
        let patient: Vec<f64> = self.features.iter().map(value).collect();
        let sum = match self.rule {
            Rule::Vote(k, metric, weighting) => {
                to_log_odds(self.event_share(&patient, k, metric, weighting), Scale::Probability)
            }
            Rule::Kernel(kernel) => {
                let rows = self.rows.iter().zip(&self.weights);
                rows.map(|(row, weight)| weight * kernel.between(&patient, row)).sum()
            }
        };
        (self.intercept + sum).clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS)
    }

    fn event_share(&self, patient: &[f64], k: usize, metric: Metric, weighting: Weighting) -> f64 {
        let distances: Vec<f64> =
            self.rows.iter().map(|row| metric.distance(patient, row)).collect();
        let tie = if metric == Metric::Euclidean { TIE.sqrt() } else { TIE };
        let reach = sorted(distances.iter().copied())[k - 1] * f64::from(tie);
        let (mut for_event, mut total) = (0.0, 0.0);
        for (&distance, &weight) in distances.iter().zip(&self.weights) {
            if distance <= reach {
                let vote = match weighting {
                    Weighting::Uniform => weight,
                    Weighting::Distance => weight / distance.max(MIN_DISTANCE),
                };
                for_event += vote.max(0.0);
                total += vote.abs();
            }
        }
        for_event / total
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    #[default]
    Euclidean,
    Manhattan,
    Chebyshev,
}

/// Coordinates are held within this, so that no sum of their products overflows an `f32`.
pub(crate) const MAX_COORDINATE: f64 = 1e6;

/// A feature's value, as it is measured.
pub fn coordinate(value: f64) -> f32 {
    value.clamp(-MAX_COORDINATE, MAX_COORDINATE) as f32
}

impl Metric {
    fn distance(self, a: &[f64], b: &[f64]) -> f64 {
        let gaps = a.iter().zip(b).map(|(a, b)| (a - b).abs());
        match self {
            Self::Euclidean => gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
            Self::Manhattan => gaps.sum(),
            Self::Chebyshev => gaps.fold(0.0, f64::max),
        }
    }
}

impl Kernel {
    fn between(self, a: &[f64], b: &[f64]) -> f64 {
        match self {
            Self::Radial(gamma) => {
                let distance = Metric::Euclidean.distance(a, b);
                libm::exp(-gamma * distance * distance)
            }
            Self::Polynomial(gamma, offset, degree) => {
                let product: f64 = a.iter().zip(b).map(|(a, b)| a * b).sum();
                let limit = f64::from(MAX_BASE);
                libm::pow((gamma * product + offset).clamp(-limit, limit), degree as f64)
            }
        }
    }
}
