//! Platt scaling (Platt, Advances in Large Margin Classifiers, 1999).
//!
//! As in the paper, the targets are drawn in slightly from 0 and 1, so that separated classes
//! still give a finite line. Unlike it, the slope is kept positive: calibration never reverses
//! the order of patients.

use riskglass_core::Platt;
use riskglass_stats::regression::{LineFit, Point, logistic_line};

/// The slope for a score that says nothing about the outcome.
const MIN_SLOPE: f64 = 0.01;
/// How far from 1 the slope of a well-fitted log-odds is expected to be.
const SLOPE_SD: f64 = 0.1;

/// A score, in log-odds, from a model that was not trained on the patient.
#[derive(Clone, Copy, Debug)]
pub struct Scored {
    pub score: f64,
    pub event: bool,
    pub weight: f64,
}

/// `scored` must not be empty.
pub fn fit(scored: &[Scored]) -> Platt {
    fit_with(scored, |_| None)
}

/// For scores that are meant as log-odds already. With few patients a fitted slope is mostly noise,
/// so it is drawn towards 1, by the weights of a normal prior and of the fit.
pub fn fit_shrunk(scored: &[Scored]) -> Platt {
    fit_with(scored, |line| {
        let prior_variance = SLOPE_SD * SLOPE_SD;
        let trust = prior_variance / (prior_variance + line.slope_variance);
        Some(1.0 + trust * (line.slope - 1.0))
    })
}

/// Keeps this slope.
pub fn fit_intercept(scored: &[Scored], slope: f64) -> Platt {
    fit_with(scored, |_| Some(slope))
}

/// `other_slope` may replace that of the best line.
fn fit_with(scored: &[Scored], other_slope: impl Fn(&LineFit) -> Option<f64>) -> Platt {
    let total = |class| scored.iter().filter(|s| s.event == class).map(|s| s.weight).sum::<f64>();
    let targets = [1.0 / (total(false) + 2.0), (total(true) + 1.0) / (total(true) + 2.0)];
    let point =
        |s: &Scored| Point { x: s.score, target: targets[usize::from(s.event)], weight: s.weight };
    let points: Vec<Point> = scored.iter().map(point).collect();
    logistic_line(&points, None)
        .and_then(|line| match other_slope(&line) {
            None => Some(line),
            slope => logistic_line(&points, slope),
        })
        .filter(|line| line.slope >= MIN_SLOPE)
        .or_else(|| logistic_line(&points, Some(MIN_SLOPE)))
        .map_or(Platt::IDENTITY, |line| Platt { slope: line.slope, intercept: line.intercept })
}
