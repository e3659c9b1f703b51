//! Several models' curves on one chart, and one model's refits against itself.

use riskglass_core::Range;
use riskglass_core::model::card::CalibrationBin;
use riskglass_stats::Curve;

use crate::plot::{Datum, PENS, Plot, Series, Style};
use crate::{Dimension, Ink, curves};

const HEIGHT: f64 = 280.0;
/// Further lines are drawn behind these, unnamed.
pub const NAMED: usize = PENS.len();

pub struct Traces<'a> {
    pub name: &'a str,
    pub curve: Curve,
    pub threshold: f64,
    pub reliability: &'a [CalibrationBin],
}

/// The first model's own chart gives the axes and the lines of reference. `None` with no models.
fn overlaid(models: &[Traces], alone: impl Fn(&Traces) -> Plot) -> Option<Plot> {
    let mut plot = Plot { height: HEIGHT, markers: Vec::new(), ..alone(models.first()?) };
    plot.series.retain(|series| !matches!(&*series.name, curves::MODEL | curves::THRESHOLD));
    let line = |(place, model): (usize, &Traces)| {
        let own = alone(model).series.into_iter().find(|series| series.name == curves::MODEL)?;
        let (name, (ink, style)) =
            PENS.get(place).map_or(("", (Ink::Grid, Style::Line)), |&pen| (model.name, pen));
        Some(Series::new(
            name,
            style,
            ink,
            own.data.into_iter().map(|datum| Datum { interval: None, ..datum }).collect(),
        ))
    };
    let mut lines: Vec<Series> = models.iter().enumerate().filter_map(line).collect();
    let behind = lines.split_off(NAMED.min(lines.len()));
    plot.series = [behind, plot.series, lines].concat();
    Some(plot)
}

pub fn roc(models: &[Traces]) -> Option<Plot> {
    overlaid(models, |model| curves::roc(&model.curve, model.threshold))
}

pub fn reliability(models: &[Traces]) -> Option<Plot> {
    let everyone: Vec<CalibrationBin> =
        models.iter().flat_map(|model| model.reliability).copied().collect();
    let top = curves::calibration_reach(&everyone);
    overlaid(models, |model| curves::calibration_to(top, model.reliability))
}

pub fn decision(models: &[Traces]) -> Option<Plot> {
    let top = curves::reach(&models.first()?.curve, models[0].threshold);
    decision_between([0.0, top], models)
}

pub fn decision_between(ends: [f64; 2], models: &[Traces]) -> Option<Plot> {
    overlaid(models, |model| curves::decision_between(ends, &model.curve, model.threshold))
}

/// `points` pair a patient's risk with one from a refit. `limits` hold 95% of those, by risk.
pub fn instability(points: &[(f64, f64)], limits: &[(f64, Range)]) -> Plot {
    let top = (points.iter().map(|&(risk, refit)| risk.max(refit)).fold(0.1, f64::max) * 10.0)
        .ceil()
        / 10.0;
    let limit = |name, end: fn(&Range) -> f64| {
        let points: Vec<(f64, f64)> =
            limits.iter().map(|(risk, range)| (*risk, end(range))).collect();
        Series::through(name, Style::Dashes, Ink::Text, &points)
    };
    Plot {
        x: Dimension::percent("The model’s risk").between(0.0, top),
        y: Dimension::percent("A refit’s risk").between(0.0, top),
        series: vec![
            Series::through("Refits", Style::Specks, Ink::Accent, points),
            Series::through("The same", Style::Line, Ink::Text, &[(0.0, 0.0), (top, top)]),
            limit("95% of refits", |range| range.low),
            limit("", |range| range.high),
        ],
        height: HEIGHT,
        ..Plot::default()
    }
}
