//! Platt scaling (Platt, Advances in Large Margin Classifiers, 1999).
//!
//! As in the paper, the targets are drawn in slightly from 0 and 1, so that separated classes
//! still give a finite line. Unlike it, the slope is kept positive: calibration never reverses
//! the order of patients.

use riskglass_core::Platt;
use riskglass_stats::logistic::{self, Point};

/// The slope for a score that says nothing about the outcome.
const MIN_SLOPE: f64 = 0.01;

/// A score, in log-odds, from a model that was not trained on the patient.
#[derive(Clone, Copy, Debug)]
pub struct Scored {
    pub score: f64,
    pub event: bool,
    pub weight: f64,
}

/// `scored` must not be empty.
pub fn fit(scored: &[Scored]) -> Platt {
    let total = |class| scored.iter().filter(|s| s.event == class).map(|s| s.weight).sum::<f64>();
    let targets = [1.0 / (total(false) + 2.0), (total(true) + 1.0) / (total(true) + 2.0)];
    let point =
        |s: &Scored| Point { x: s.score, target: targets[usize::from(s.event)], weight: s.weight };
    let points: Vec<Point> = scored.iter().map(point).collect();
    logistic::fit(&points, None)
        .filter(|line| line.slope >= MIN_SLOPE)
        .or_else(|| logistic::fit(&points, Some(MIN_SLOPE)))
        .map_or(Platt::IDENTITY, |line| Platt { slope: line.slope, intercept: line.intercept })
}
