//! The headline measures, each with its interval.

use riskglass_core::Model;
use riskglass_core::math::logit;
use riskglass_core::model::card::{CalibrationBin, Estimate, Group, Measures, Performance};

use crate::interval::{bounded, mean_and_variance, normal, proportion, square};
use crate::regression::{Point, logistic_line};
use crate::{Confusion, Curve, Prediction};

/// Keeps the log-odds of a risk of exactly 0 or 1 finite.
pub(crate) const MIN_RISK: f64 = 1e-15;
const MAX_CALIBRATION_BINS: f64 = 10.0;
const MIN_PATIENTS_PER_BIN: f64 = 20.0;

/// The calibration slope is that of the outcome on the predicted log-odds. The intercept is
/// fitted with the slope held at 1 ("calibration in the large").
pub fn measures(predictions: &[Prediction]) -> Measures {
    let mean_of = |value: &dyn Fn(&Prediction) -> f64| {
        let (mean, variance) = mean_and_variance(predictions.iter().map(|p| (value(p), p.weight)));
        bounded(mean, variance)
    };
    let point = |p: &Prediction| Point {
        x: logit(p.risk.clamp(MIN_RISK, 1.0 - MIN_RISK)),
        target: f64::from(p.event),
        weight: p.weight,
    };
    let points: Vec<Point> = predictions.iter().map(point).collect();
    let or_undetermined = |estimate: Option<Estimate>| estimate.unwrap_or(Estimate::UNDETERMINED);
    let (counts, curve) = (Confusion::of(predictions), Curve::exact(predictions));
    let squared_error =
        |risk: f64, event: bool| (risk - f64::from(event)) * (risk - f64::from(event));
    Measures {
        auc: curve.auc(),
        average_precision: curve.average_precision(),
        brier: mean_of(&|p| squared_error(p.risk, p.event)),
        no_model_brier: mean_of(&|p| squared_error(counts.prevalence(), p.event)),
        calibration_slope: or_undetermined(
            logistic_line(&points, None).map(|line| normal(line.slope, line.slope_variance)),
        ),
        calibration_intercept: or_undetermined(
            logistic_line(&points, Some(1.0))
                .map(|line| normal(line.intercept, line.intercept_variance)),
        ),
        mean_risk: mean_of(&|p| p.risk),
        observed_risk: proportion(counts.events(), counts.total()),
        sensitivity: proportion(counts.true_positives, counts.events()),
        specificity: proportion(counts.true_negatives, counts.non_events()),
        observed_expected: Some(observed_expected(predictions)),
    }
}

/// With the sandwich interval of a Poisson regression, which has the log of each risk as its offset.
fn observed_expected(predictions: &[Prediction]) -> Estimate {
    let total = |value: &dyn Fn(&Prediction) -> f64| {
        predictions.iter().map(|p| p.weight * value(p)).sum::<f64>()
    };
    let observed = total(&|p| f64::from(p.event));
    let ratio = observed / total(&|p| p.risk);
    let variance = total(&|p| square((f64::from(p.event) - ratio * p.risk) / observed));
    normal(libm::log(ratio), variance).map(libm::exp)
}

pub fn group(name: &str, predictions: &[Prediction]) -> Group {
    Group {
        name: name.into(),
        patients: Confusion::of(predictions).total().round() as usize,
        measures: measures(predictions),
    }
}

/// All that can be said from one set of predictions. `threshold` is the model's own.
pub fn performance(
    method: &str,
    held_out: bool,
    predictions: &[Prediction],
    threshold: f64,
) -> Performance {
    Performance {
        method: method.into(),
        held_out,
        measures: measures(predictions),
        operating_points: Curve::exact(predictions).to_stored(threshold),
        calibration: calibration(predictions),
        subgroups: Vec::new(),
        combinations: Vec::new(),
        partial: Vec::new(),
        members: None,
        centres: None,
    }
}

/// Gives a model another threshold, with the figures that its stored counts give there.
pub fn move_threshold(model: &mut Model, threshold: f64) {
    model.threshold = threshold;
    if let Some(Performance { measures, operating_points, .. }) = &mut model.card.performance {
        let counts = Curve::stored(operating_points).at(threshold);
        measures.sensitivity = proportion(counts.true_positives, counts.events());
        measures.specificity = proportion(counts.true_negatives, counts.non_events());
    }
}

/// Equal groups by predicted risk. Tied risks stay together.
fn calibration(predictions: &[Prediction]) -> Vec<CalibrationBin> {
    let mut ascending = predictions.to_vec();
    ascending.sort_by(|a, b| a.risk.total_cmp(&b.risk));
    let total = Confusion::of(predictions).total();
    let bin_count = (total / MIN_PATIENTS_PER_BIN).floor().clamp(1.0, MAX_CALIBRATION_BINS);
    let (mut bins, mut below) = (vec![Vec::new(); bin_count as usize], 0.0);
    for tied in ascending.chunk_by(|a, b| a.risk == b.risk) {
        let weight = Confusion::of(tied).total();
        bins[((below + weight / 2.0) / total * bin_count).min(bin_count - 1.0) as usize]
            .extend_from_slice(tied);
        below += weight;
    }
    let bin = |inside: &Vec<Prediction>| {
        let counts = Confusion::of(inside);
        let (predicted, _) = mean_and_variance(inside.iter().map(|p| (p.risk, p.weight)));
        CalibrationBin { predicted, observed: proportion(counts.events(), counts.total()) }
    };
    bins.iter().filter(|inside| !inside.is_empty()).map(bin).collect()
}
