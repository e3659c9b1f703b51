//! The performance charts.

use riskglass_core::Range;
use riskglass_core::model::card::{CalibrationBin, Estimate, Measures, Performance};
use riskglass_core::text::capitalised;
use riskglass_stats::calibration_curve::CalibrationCurve;
use riskglass_stats::{Confusion, Curve, proportion};

use crate::plot::{Datum, Plot, Series, Style};
use crate::{Dimension, Ink};

/// The names of the series that are the model's own.
pub(crate) const MODEL: &str = "Model";
pub(crate) const THRESHOLD: &str = "Threshold";
pub const CALIBRATION_NOTE: &str = "On the diagonal, the risks come true. The bars along the foot show where the patients’ risks lie.";
pub const ROC_NOTE: &str = "The nearer the top left corner, the better the ranking of patients.";
pub const DECISION_NOTE: &str =
    "The model is worth using at thresholds where it lies above both simple policies.";
pub const DISTRIBUTION_NOTE: &str =
    "The less the two overlap, the better a threshold can part them.";
const HEIGHT: f64 = 200.0;
/// A curve is drawn through at most about this many of its thresholds.
const MAX_POINTS: f64 = 150.0;
const DISTRIBUTION_BINS: u32 = 25;

fn datum(x: f64, y: Estimate) -> Datum {
    Datum { x, y: y.estimate, interval: Some(Range { low: y.low, high: y.high }) }
}

fn plot(x: Dimension, y: Dimension, series: Vec<Series>) -> Plot {
    Plot { x, y, series, interval_name: "95% interval".into(), height: HEIGHT, ..Plot::default() }
}

fn share(title: &str) -> Dimension {
    Dimension::percent(title).between(0.0, 1.0)
}

/// The model's curve, and a dot on it at the threshold.
fn traced(curve: &Curve, threshold: f64, point: fn(Confusion) -> Datum) -> [Series; 2] {
    let mut counts: Vec<Confusion> = curve.0.iter().map(|&(_, counts)| counts).collect();
    counts.dedup_by_key(|counts| {
        ((counts.sensitivity() - counts.specificity()) * MAX_POINTS / 2.0).floor()
    });
    counts.push(curve.at(1.0));
    let chosen = Datum { interval: None, ..point(curve.at(threshold)) };
    [
        Series::new(MODEL, Style::Line, Ink::Accent, counts.into_iter().map(point).collect()),
        Series::new(THRESHOLD, Style::Dots, Ink::Text, vec![chosen]),
    ]
}

pub fn roc(curve: &Curve, threshold: f64) -> Plot {
    let [model, chosen] = traced(curve, threshold, |counts| {
        datum(1.0 - counts.specificity(), proportion(counts.true_positives, counts.events()))
    });
    let chance = Series::through("Chance", Style::Dashes, Ink::Muted, &[(0.0, 0.0), (1.0, 1.0)]);
    plot(share("1 − specificity"), share("Sensitivity"), vec![chance, model, chosen])
}

pub fn precision_recall(curve: &Curve, threshold: f64) -> Plot {
    let [model, chosen] = traced(curve, threshold, |counts| {
        datum(counts.sensitivity(), proportion(counts.true_positives, counts.flagged()))
    });
    let prevalence = curve.at(0.0).prevalence();
    let chance = Series::through(
        "Chance",
        Style::Dashes,
        Ink::Muted,
        &[(0.0, prevalence), (1.0, prevalence)],
    );
    plot(share("Recall (sensitivity)"), share("Precision"), vec![chance, model, chosen])
}

/// With the smooth curve that the stored counts give.
pub fn calibration(performance: &Performance) -> Plot {
    calibration_with(
        performance,
        CalibrationCurve::of_stored(&Curve::stored(&performance.operating_points)).as_ref(),
    )
}

/// The `smooth` curve and equal groups of patients, over the distribution of their risks.
pub fn calibration_with(performance: &Performance, smooth: Option<&CalibrationCurve>) -> Plot {
    let (bins, points) = (&performance.calibration, smooth.map_or(&[][..], |it| &it.points));
    let highest = points.iter().map(|point| point.predicted).fold(0.0, f64::max);
    let top = calibration_reach(bins).max((highest * 10.0).ceil() / 10.0);
    let data = |bins: &[CalibrationBin]| {
        bins.iter().map(|bin| datum(bin.predicted, bin.observed)).collect::<Vec<_>>()
    };
    let mut plot = calibration_to(top, bins);
    if !points.is_empty() {
        let bare = data(bins).into_iter().map(|datum| Datum { interval: None, ..datum }).collect();
        plot.series[1] = Series::new("Smooth curve", Style::Line, Ink::Accent, data(points));
        plot.series.push(Series::new("Equal groups", Style::Rings, Ink::Text, bare));
    }
    let curve = Curve::stored(&performance.operating_points);
    let beyond = |bin: u32| curve.at(edge(top, bin)).flagged() / curve.at(0.0).total();
    Plot {
        density: (0..DISTRIBUTION_BINS).map(|bin| beyond(bin) - beyond(bin + 1)).collect(),
        ..plot
    }
}

/// Where one of the bins from 0 to `top` starts, rounded so that it falls on a stored threshold.
fn edge(top: f64, bin: u32) -> f64 {
    (top * f64::from(bin) / f64::from(DISTRIBUTION_BINS) * 1e6).round() / 1e6
}

pub(crate) fn calibration_reach(bins: &[CalibrationBin]) -> f64 {
    (bins.iter().map(|bin| bin.predicted.max(bin.observed.high)).fold(0.0, f64::max) * 10.0).ceil()
        / 10.0
}

pub(crate) fn calibration_to(top: f64, bins: &[CalibrationBin]) -> Plot {
    let ideal = Series::through("Ideal", Style::Dashes, Ink::Muted, &[(0.0, 0.0), (top, top)]);
    let model = Series::new(
        MODEL,
        Style::Dots,
        Ink::Accent,
        bins.iter().map(|bin| datum(bin.predicted, bin.observed)).collect(),
    );
    plot(
        Dimension::percent("Predicted risk").between(0.0, top),
        Dimension::percent("Observed").between(0.0, top),
        vec![ideal, model],
    )
}

/// A round threshold beyond which nearly no one is flagged, and not below the chosen one.
pub fn reach(curve: &Curve, threshold: f64) -> f64 {
    let last = curve
        .0
        .iter()
        .find(|(_, counts)| counts.flagged() < 0.005 * counts.total())
        .map_or(1.0, |&(at, _)| at);
    ((last.max(threshold) * 20.0).ceil() / 20.0).clamp(0.05, 1.0)
}

pub fn decision(curve: &Curve, threshold: f64) -> Plot {
    decision_between([0.0, reach(curve, threshold)], curve, threshold)
}

pub fn decision_between([start, top]: [f64; 2], curve: &Curve, threshold: f64) -> Plot {
    let everyone = curve.at(0.0);
    let thresholds = || {
        curve
            .0
            .iter()
            .skip_while(move |(at, _)| *at < start)
            .step_by(((top - start) * 10.0).ceil() as usize)
            .take_while(move |(at, _)| *at <= top.min(0.99))
    };
    let floor = -0.2 * everyone.prevalence();
    let model = thresholds()
        .map(|&(at, counts)| datum(at, counts.estimate(|counts| counts.net_benefit(at))));
    let all: Vec<(f64, f64)> = thresholds()
        .map(|&(at, _)| (at, everyone.net_benefit(at)))
        .filter(|&(_, benefit)| benefit >= floor)
        .collect();
    let series = vec![
        Series::through("Flag no one", Style::Line, Ink::Faint, &[(start, 0.0), (top, 0.0)]),
        Series::through("Flag everyone", Style::Dashes, Ink::Muted, &all),
        Series::new(MODEL, Style::Line, Ink::Accent, model.collect()),
    ];
    let y = Dimension::plain("Net benefit").between(floor, 1.2 * everyone.prevalence());
    Plot {
        markers: vec![("threshold".into(), threshold)],
        ..plot(Dimension::percent("Threshold").between(start, top), y, series)
    }
}

/// `outcomes` completes "patients who …" for those with the event, and for those without.
pub fn distribution(curve: &Curve, threshold: f64, outcomes: [&str; 2]) -> Plot {
    let top = reach(curve, threshold);

    let series = |who: &str, style, ink, above: fn(Confusion) -> f64| {
        // The last bin takes everyone beyond the axis too.
        let beyond =
            |bin: u32| if bin < DISTRIBUTION_BINS { above(curve.at(edge(top, bin))) } else { 0.0 };
        let points: Vec<(f64, f64)> = (0..DISTRIBUTION_BINS)
            .map(|bin| (edge(top, bin), beyond(bin) - beyond(bin + 1)))
            .collect();
        Series::through(&capitalised(who), style, ink, &points)
    };
    let both = vec![
        series(outcomes[1], Style::Histogram, Ink::Faint, |counts| 1.0 - counts.specificity()),
        series(outcomes[0], Style::Steps, Ink::Accent, Confusion::sensitivity),
    ];
    let x = Dimension::percent("Predicted risk").between(0.0, top);
    Plot {
        markers: vec![("threshold".into(), threshold)],
        ..plot(x, Dimension::percent("Share of the group"), both)
    }
}

pub fn by_inputs(performance: &Performance, input_count: usize) -> Plot {
    let series = |name, style, ink, pick: fn(&riskglass_core::model::card::Partial) -> Measures| {
        let partial = performance
            .partial
            .iter()
            .map(|partial| datum(partial.entered as f64, pick(partial).auc));
        Series::new(
            name,
            style,
            ink,
            partial.chain([datum(input_count as f64, performance.measures.auc)]).collect(),
        )
    };
    let both = vec![
        series("At random", Style::Rings, Ink::Muted, |partial| partial.at_random),
        series("Most important first", Style::Dots, Ink::Accent, |partial| partial.most_important),
    ];
    plot(
        Dimension::plain("Inputs entered").between(0.0, input_count as f64 + 0.5),
        Dimension::plain("AUC"),
        both,
    )
}
