//! Platt scaling (Platt, Advances in Large Margin Classifiers, 1999).
//!
//! As in the paper, the targets are drawn in slightly from 0 and 1, so that separated classes
//! still give a finite line. Unlike it, the slope is kept positive: calibration never reverses
//! the order of patients.

use riskglass_core::Platt;
use riskglass_core::card::Estimate;
use riskglass_stats::logistic::{self, Line, Point};
use riskglass_stats::normal;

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
    fit_unless(scored, |_| false)
}

/// For scores that are meant as log-odds already: the slope stays 1 unless its 95% interval rules
/// that out (Vergouwe et al., Stat Med 2017;36:4529-39). With few patients, a fitted one is mostly noise.
pub fn fit_sparingly(scored: &[Scored]) -> Platt {
    fit_unless(scored, |line| {
        let Estimate { low, high, .. } = normal(line.slope, line.slope_variance);
        (low..=high).contains(&1.0)
    })
}

fn fit_unless(scored: &[Scored], keeps_slope: impl Fn(&Line) -> bool) -> Platt {
    let total = |class| scored.iter().filter(|s| s.event == class).map(|s| s.weight).sum::<f64>();
    let targets = [1.0 / (total(false) + 2.0), (total(true) + 1.0) / (total(true) + 2.0)];
    let point =
        |s: &Scored| Point { x: s.score, target: targets[usize::from(s.event)], weight: s.weight };
    let points: Vec<Point> = scored.iter().map(point).collect();
    logistic::fit(&points, None)
        .and_then(
            |line| if keeps_slope(&line) { logistic::fit(&points, Some(1.0)) } else { Some(line) },
        )
        .filter(|line| line.slope >= MIN_SLOPE)
        .or_else(|| logistic::fit(&points, Some(MIN_SLOPE)))
        .map_or(Platt::IDENTITY, |line| Platt { slope: line.slope, intercept: line.intercept })
}
