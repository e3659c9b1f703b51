//! A model's measures and curves, whether they are from its own cohort or from another.

use riskglass_charts::plot::Plot;
use riskglass_charts::tables::{self, with_interval};
use riskglass_charts::{Table, breakdown, curves};
use riskglass_core::model::card::{About, Breakdown, Estimate, Measures, Performance};
use riskglass_core::text::{precise, three_places};
use riskglass_stats::Curve;

use crate::{FigureWidth, Finding};

/// About square, in one column.
const HEIGHT: f64 = 240.0;

pub(crate) fn measures(measures: &Measures, is_calibrated_here: bool) -> Table {
    let shares = [
        ("Mean risk", measures.mean_risk),
        ("Observed risk", measures.observed_risk),
        ("Sensitivity at the threshold", measures.sensitivity),
        ("Specificity at the threshold", measures.specificity),
    ];
    let all = tables::headline(measures, is_calibrated_here)
        .into_iter()
        .chain(shares.map(|(name, share)| (name, with_interval(share, precise))));
    Table::new(
        &["Measure", "Estimate", "95% interval"],
        all.map(|(name, text)| measure_row(name, &text)).collect(),
    )
}

/// `text` may have an interval on its second line.
pub(crate) fn measure_row(name: &str, text: &str) -> Vec<String> {
    let (estimate, interval) = text.split_once('\n').unwrap_or((text, ""));
    [name, estimate, interval].map(String::from).into()
}

pub(crate) fn narrow(title: &'static str, note: impl Into<String>, plot: Plot) -> Finding {
    Finding {
        width: FigureWidth::OneColumn,
        ..Finding::chart(title, note, Plot { height: HEIGHT, ..plot })
    }
}

/// `0.82 (0.80 to 0.84)`.
pub(crate) fn inline(estimate: Estimate, show: fn(f64) -> String) -> String {
    let text = with_interval(estimate, show);
    text.split_once('\n')
        .map_or(text.clone(), |(estimate, interval)| format!("{estimate} ({interval})"))
}

/// The four curves, from what a model file stores.
pub fn of_stored(performance: &Performance, threshold: f64, about: &About) -> Vec<Finding> {
    let calibration =
        narrow("Calibration", curves::CALIBRATION_NOTE, curves::calibration(performance));
    [calibration].into_iter().chain(other_curves(performance, threshold, None, about)).collect()
}

/// `thresholds` are the ends of the decision curve.
pub(crate) fn other_curves(
    performance: &Performance,
    threshold: f64,
    thresholds: Option<[f64; 2]>,
    about: &About,
) -> [Finding; 3] {
    let curve = Curve::stored(&performance.operating_points);
    let (auc, ends) = (
        inline(performance.measures.auc, three_places),
        thresholds.unwrap_or([0.0, curves::reach(&curve, threshold)]),
    );
    [
        narrow(
            "ROC curve",
            format!("The AUC is {auc}. {}", curves::ROC_NOTE),
            curves::roc(&curve, threshold),
        ),
        narrow(
            "Decision curve",
            curves::DECISION_NOTE,
            curves::decision_between(ends, &curve, threshold),
        ),
        narrow(
            "Risk by outcome",
            curves::DISTRIBUTION_NOTE,
            curves::distribution(&curve, threshold, about.outcomes()),
        ),
    ]
}

pub fn by_group(groups: &Breakdown) -> Vec<Finding> {
    let note = breakdown::note(groups);
    let forests = breakdown::forests(groups)
        .into_iter()
        .map(|forest| Finding::chart(forest.title, &note, forest.chart));
    [Finding::table("By group", &note, breakdown::table(groups))]
        .into_iter()
        .chain(forests)
        .collect()
}
