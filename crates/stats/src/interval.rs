//! 95% intervals.

use riskglass_core::model::card::Estimate;

pub(crate) const Z: f64 = 1.959_963_984_540_054;

pub fn normal(estimate: f64, variance: f64) -> Estimate {
    let margin = Z * variance.sqrt();
    Estimate { estimate, low: estimate - margin, high: estimate + margin }
}

/// For a quantity that lies between 0 and 1.
pub(crate) fn bounded(estimate: f64, variance: f64) -> Estimate {
    let Estimate { low, high, .. } = normal(estimate, variance);
    Estimate { estimate, low: low.clamp(0.0, 1.0), high: high.clamp(0.0, 1.0) }
}

/// Wilson's score interval for `hits` out of `total`.
pub fn proportion(hits: f64, total: f64) -> Estimate {
    let (estimate, pull) = (hits / total, Z * Z / total);
    let centre = (estimate + pull / 2.0) / (1.0 + pull);
    let variance =
        (estimate * (1.0 - estimate) + pull / 4.0) / total / ((1.0 + pull) * (1.0 + pull));
    Estimate { estimate, ..bounded(centre, variance) }
}

/// The mean of weighted values, and the variance of that mean.
pub(crate) fn mean_and_variance(values: impl Iterator<Item = (f64, f64)> + Clone) -> (f64, f64) {
    let total: f64 = values.clone().map(|(_, weight)| weight).sum();
    let mean = values.clone().map(|(value, weight)| value * weight).sum::<f64>() / total;
    let squares: f64 = values.map(|(value, weight)| weight * (value - mean) * (value - mean)).sum();
    (mean, squares / (total - 1.0) / total)
}

pub(crate) fn square(value: f64) -> f64 {
    value * value
}
