//! A smooth calibration curve: the logistic regression of the outcome on a restricted cubic spline of
//! the predicted log-odds (Van Calster et al., J Clin Epidemiol 2016).
//!
//! ICI and E90 are the mean and the 90th percentile of the patients' distances from it (Austin and
//! Steyerberg, Stat Med 2019).

use ndarray::{Array1, aview1};
use riskglass_core::math::{logit, round_step, sigmoid};
use riskglass_core::model::card::CalibrationBin;
use serde::{Deserialize, Serialize};

use crate::interval::normal;
use crate::regression::Design;
use crate::{Curve, Observed};

/// A risk nearer than this to 0 or 1 would set the curve's ends by itself.
const MIN_RISK: f64 = 1e-6;
const MAX_POINTS: f64 = 100.0;
/// In log-odds. A larger standard error at a knot means that the outcomes are separated.
const MAX_ERROR: f64 = 10.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalibrationCurve {
    /// At round risks across the middle 98% of the patients.
    pub points: Vec<CalibrationBin>,
    pub ici: f64,
    pub e90: f64,
}

impl CalibrationCurve {
    /// With fewer knots where more cannot be fitted, down to a straight line. `None` if that cannot.
    pub fn fit(observed: &Observed, risks: &[f64]) -> Option<Self> {
        let events: f64 = (0..risks.len())
            .map(|patient| observed.outcome(patient) * observed.weights[patient])
            .sum();
        let choices: [&[f64]; 4] =
            [&[0.05, 0.275, 0.5, 0.725, 0.95], &[0.05, 0.35, 0.65, 0.95], &[0.1, 0.5, 0.9], &[]];
        let first = match events.min(observed.total() - events) {
            500.0.. => 0,
            100.0.. => 1,
            _ => 2,
        };
        let log_odds: Vec<f64> =
            risks.iter().map(|risk| logit(risk.clamp(MIN_RISK, 1.0 - MIN_RISK))).collect();
        choices[first..].iter().find_map(|shares| {
            let mut knots = quantiles(observed, &log_odds, shares);
            knots.dedup();
            Self::with_knots(observed, risks, &log_odds, &knots)
        })
    }

    /// From the counts that a model file stores, with each risk at the middle of its step.
    pub fn of_stored(curve: &Curve) -> Option<Self> {
        let (mut risks, mut events, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for [(from, at), (to, after)] in curve.0.array_windows() {
            for (event, weight) in [
                (true, at.true_positives - after.true_positives),
                (false, at.false_positives - after.false_positives),
            ] {
                if weight > 0.0 {
                    risks.push(from.midpoint(*to));
                    events.push(event);
                    weights.push(weight);
                }
            }
        }
        (!risks.is_empty()).then(|| Self::fit(&Observed::new(events, weights), &risks))?
    }

    fn with_knots(
        observed: &Observed,
        risks: &[f64],
        log_odds: &[f64],
        knots: &[f64],
    ) -> Option<Self> {
        let rows: Vec<Array1<f64>> = log_odds.iter().map(|&x| terms(x, knots)).collect();
        let (size, targets) =
            (rows[0].len(), Array1::from_shape_fn(rows.len(), |patient| observed.outcome(patient)));
        let design = Design::new(size - 1, rows.len(), |term, patient| rows[patient][term + 1]);
        let fit = design.logistic(targets.view(), aview1(&observed.weights), 0.0, 1e-10)?;
        let coefficients: Array1<f64> = [fit.intercept].into_iter().chain(fit.slopes).collect();
        let fitted: Array1<f64> = rows.iter().map(|row| sigmoid(row.dot(&coefficients))).collect();
        let columns: Vec<Array1<f64>> =
            (0..size).map(|term| rows.iter().map(|row| row[term]).collect()).collect();
        let covariance = observed.covariance(&columns, &fitted)?;
        let variance = |row: &Array1<f64>| {
            covariance
                .rows()
                .into_iter()
                .zip(row)
                .map(|(line, term)| term * line.dot(row))
                .sum::<f64>()
        };
        if knots
            .iter()
            .chain(&log_odds[..1])
            .any(|&x| variance(&terms(x, knots)).sqrt() > MAX_ERROR)
        {
            return None;
        }

        let point = |predicted: f64| {
            let row = terms(logit(predicted), knots);
            CalibrationBin {
                predicted,
                observed: normal(row.dot(&coefficients), variance(&row)).map(sigmoid),
            }
        };
        let ends = quantiles(observed, risks, &[0.01, 0.99]);
        let step = round_step((ends[1] - ends[0]).max(MIN_RISK) / MAX_POINTS);
        let steps =
            (ends[0] / step).ceil().max(1.0) as u64..=(ends[1].min(1.0 - MIN_RISK) / step) as u64;
        let distances: Vec<f64> =
            fitted.iter().zip(risks).map(|(fitted, risk)| (fitted - risk).abs()).collect();
        let total = |value: &dyn Fn(usize) -> f64| {
            (0..risks.len()).map(|patient| observed.presence(patient) * value(patient)).sum::<f64>()
        };
        Some(Self {
            points: steps.map(|count| point(count as f64 * step)).collect(),
            ici: total(&|patient| distances[patient]) / total(&|_| 1.0),
            e90: quantiles(observed, &distances, &[0.9])[0],
        })
    }
}

/// 1, `x`, and the cubic functions that are straight beyond the outer `knots`.
fn terms(x: f64, knots: &[f64]) -> Array1<f64> {
    let mut terms = vec![1.0, x];
    if let [earlier @ .., before, last] = knots {
        let cube = |knot: f64| libm::pow((x - knot).max(0.0) / (last - knots[0]), 3.0);
        let ends = [cube(*before), cube(*last)];
        terms.extend(earlier.iter().map(|&knot| {
            cube(knot) + (ends[1] * (before - knot) - ends[0] * (last - knot)) / (last - before)
        }));
    }
    terms.into()
}

/// For each share, the least of `values` that so many of the patients are at or below.
fn quantiles(observed: &Observed, values: &[f64], shares: &[f64]) -> Vec<f64> {
    let mut running: Vec<(f64, f64)> = values
        .iter()
        .enumerate()
        .map(|(patient, &value)| (value, observed.presence(patient)))
        .collect();
    running.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut total = 0.0;
    for (_, below) in &mut running {
        total += *below;
        *below = total;
    }
    shares
        .iter()
        .map(|share| running[running.partition_point(|&(_, below)| below < share * total)].0)
        .collect()
}
