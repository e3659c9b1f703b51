//! The models' curves laid over each other, and what each of them relies on.

use riskglass_charts::bars::{Bars, Item};
use riskglass_charts::heat_map::HeatMap;
use riskglass_charts::overlay::{self, NAMED, Traces};
use riskglass_charts::{Dimension, Table};
use riskglass_core::Range;
use riskglass_core::math::{descending, mean};
use riskglass_stats::Curve;
use riskglass_study::compare::{Comparison, ModelResults};

use super::finished;
use crate::Finding;

const MAX_SHOWN_INPUTS: usize = 15;

/// The recommended model first, and then the best.
fn by_interest(comparison: &Comparison) -> Vec<(&String, &ModelResults)> {
    let mut models: Vec<_> = finished(comparison).collect();
    models.sort_by_key(|(name, _)| Some(*name) != comparison.recommended.as_ref());
    models
}

pub(super) fn leading(comparison: &Comparison) -> Vec<Finding> {
    let item = |(name, appraisal): (&String, &ModelResults)| {
        let auc = appraisal.figures.measures.auc;
        Item {
            label: name.clone(),
            value: auc.estimate,
            interval: Some(Range { low: auc.low, high: auc.high }),
            ..Item::default()
        }
    };
    let aucs = Bars {
        x: Dimension::plain("AUC"),
        as_dots: true,
        items: finished(comparison).map(item).collect(),
        item_name: "Model".into(),
        interval_name: "95% interval".into(),
        ..Bars::default()
    };
    let traces = |(name, it)| {
        let (name, it): (&String, &ModelResults) = (name, it);
        Traces {
            name,
            curve: Curve::stored(&it.operating_points),
            threshold: it.figures.threshold,
            reliability: &it.reliability,
        }
    };
    let models: Vec<Traces> = by_interest(comparison).into_iter().map(traces).collect();
    let others = if models.len() > NAMED {
        " The leading models are named, and the others drawn faintly."
    } else {
        ""
    };
    let curves = [
        (
            "ROC curves",
            "The nearer the top left corner, the better the ranking.",
            overlay::roc(&models),
        ),
        ("Reliability", "On the diagonal, the risks come true.", overlay::reliability(&models)),
        (
            "Decision curves",
            "A model is useful at the thresholds where it is above both simple policies.",
            overlay::decision(&models),
        ),
    ];
    let note = "Intervals can overlap where one model is steadily ahead: the differences are tested below.";
    let curves = curves.into_iter().filter_map(|(title, note, plot)| {
        Some(Finding::chart(title, format!("{note}{others}"), plot?))
    });
    [Finding::chart("AUC", note, aucs)].into_iter().chain(curves).collect()
}

pub(super) fn importance(comparison: &Comparison) -> Vec<Finding> {
    let (candidates, models) = (&comparison.candidates, finished(comparison));
    let Some(&(name, leader)) = by_interest(comparison).first() else { return Vec::new() };
    let item = |input: usize| Item {
        label: candidates[input].clone(),
        value: leader.importances[input],
        ..Item::default()
    };
    let bars = Bars {
        x: Dimension::plain("Fall in AUC"),
        items: descending(&leader.importances)
            .into_iter()
            .take(MAX_SHOWN_INPUTS)
            .map(item)
            .collect(),
        item_name: "Input".into(),
        ..Bars::default()
    };
    let note = format!(
        "Permutation importance (VIMP) in {name}: how far the held-out AUC falls when an input is shuffled. Inputs that carry the same news hide each other, and none is shown to be a cause."
    );

    let falls = |input: usize| models.clone().map(move |(_, it)| it.importances[input]);
    let order =
        descending(&(0..candidates.len()).map(|input| mean(falls(input))).collect::<Vec<_>>());
    let shown = &order[..order.len().min(MAX_SHOWN_INPUTS)];
    let scores: Vec<Vec<f64>> =
        shown.iter().map(|&input| falls(input).map(|fall| 100.0 * fall).collect()).collect();
    let map = HeatMap {
        titles: ["Fall in AUC, in hundredths".into(), "Model".into()],
        labels: [
            shown.iter().map(|&input| candidates[input].clone()).collect(),
            (1..=models.clone().count()).map(|number| number.to_string()).collect(),
        ],
        limit: scores.iter().flatten().copied().fold(0.1, f64::max),
        scores,
        shows_sizes: true,
    };
    let row = |&input: &usize| {
        [candidates[input].clone()]
            .into_iter()
            .chain(falls(input).map(|fall| format!("{fall:.4}")))
            .collect()
    };
    let table = Table {
        headings: ["Input".into()]
            .into_iter()
            .chain(models.clone().map(|(name, _)| name.clone()))
            .collect(),
        rows: order.iter().map(row).collect(),
    };
    let key: Vec<String> =
        (1..).zip(models.clone()).map(|(number, (name, _))| format!("{number} {name}")).collect();
    vec![
        Finding::chart("Importance", note, bars),
        Finding { table, ..Finding::chart("Importance by model", key.join(" · "), map) },
    ]
}
