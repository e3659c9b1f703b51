//! The headline measures, each with its interval.

use riskglass_core::card::{Estimate, Measures};
use riskglass_core::math::logit;

use crate::interval::{bounded, mean_and_variance, normal, proportion};
use crate::logistic::{self, Point};
use crate::{Confusion, Prediction, auc};

/// Keeps the log-odds of a risk of exactly 0 or 1 finite.
const MIN_RISK: f64 = 1e-15;

/// The calibration slope is that of the outcome on the predicted log-odds. The intercept is
/// fitted with the slope held at 1 ("calibration in the large").
pub fn measures(predictions: &[Prediction]) -> Measures {
    let mean_of = |value: fn(&Prediction) -> f64| {
        let (mean, variance) = mean_and_variance(predictions.iter().map(|p| (value(p), p.weight)));
        bounded(mean, variance)
    };
    let point = |p: &Prediction| Point {
        x: logit(p.risk.clamp(MIN_RISK, 1.0 - MIN_RISK)),
        target: f64::from(p.event),
        weight: p.weight,
    };
    let points: Vec<Point> = predictions.iter().map(point).collect();
    let or_undetermined =
        |estimate: Option<Estimate>| estimate.unwrap_or(normal(f64::NAN, f64::NAN));
    let counts = Confusion::of(predictions);
    Measures {
        auc: auc(predictions),
        brier: mean_of(|p| (p.risk - f64::from(p.event)) * (p.risk - f64::from(p.event))),
        calibration_slope: or_undetermined(
            logistic::fit(&points, None).map(|line| normal(line.slope, line.slope_variance)),
        ),
        calibration_intercept: or_undetermined(
            logistic::fit(&points, Some(1.0))
                .map(|line| normal(line.intercept, line.intercept_variance)),
        ),
        mean_risk: mean_of(|p| p.risk),
        observed_risk: proportion(counts.events(), counts.total()),
        sensitivity: proportion(counts.true_positives, counts.events()),
        specificity: proportion(counts.true_negatives, counts.non_events()),
    }
}
