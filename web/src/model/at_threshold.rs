//! The threshold's slider and presets, and all the measures that follow from it.

use leptos::prelude::*;
use riskglass_charts::Table;
use riskglass_charts::tables::with_interval;
use riskglass_core::model::card::Estimate;
use riskglass_core::text::{grouped, precise, three_places};
use riskglass_stats::{Confusion, Curve, ThresholdRule, proportion};

use crate::session::{Session, session};
use crate::threshold::{percent_box, threshold_slider};
use crate::ui::controls::button;
use crate::ui::figure::table;
use crate::ui::{dynamic, facts, group, live, paragraph};
use crate::words;

const DEFAULT_TARGET: f64 = 0.9;

pub fn at_threshold(curve: &'static Curve) -> AnyView {
    let Session { model, threshold, .. } = session();
    let target = RwSignal::new(DEFAULT_TARGET);
    // A threshold of 0 or 1 has no odds.
    let preset = move |name: &'static str, rule: fn(f64) -> ThresholdRule| {
        button("", name, move || {
            threshold.set(curve.choose(rule(target.get())).clamp(1e-3, 1.0 - 1e-3))
        })
    };
    let presets = view! {
        <div class="presets" role="group" aria-label="Presets">
            {preset("Prevalence", |_| ThresholdRule::Prevalence)}
            {preset("Youden", |_| ThresholdRule::Youden)}
            {preset("Best MCC", |_| ThresholdRule::Mcc)}
        </div>
        <div class="presets" role="group" aria-label="Presets with a target">
            {preset("Target sensitivity", ThresholdRule::Sensitivity)}
            {preset("Target specificity", ThresholdRule::Specificity)}
            {percent_box("Target in percent", target, DEFAULT_TARGET)}
        </div>
    };
    let counts = move || curve.at(threshold.get());
    let summary = move || {
        format!(
            "It flags {} of the patients. The calculator’s verdict uses this threshold too.",
            precise(counts().flagged() / counts().total())
        )
    };
    let matrix = dynamic(move || {
        Some(table("Confusion matrix", matrix(counts(), model.card.about.outcomes())))
    });
    let controls = group(
        "stack",
        vec![threshold_slider(), presets.into_any(), live("quiet", summary), matrix],
    );
    let note = paragraph(
        "quiet",
        "With 95% intervals. A preset is chosen on these same patients, so its figures flatter it slightly.",
    );
    let results = group(
        "stack tiles",
        vec![dynamic(move || Some(measures(counts(), threshold.get()))), note],
    );
    group("card columns", vec![controls, results])
}

fn matrix(counts: Confusion, outcomes: [&str; 2]) -> Table {
    let row = |name: &str, cells: [(f64, &str); 2]| {
        [name.into()]
            .into_iter()
            .chain(
                cells.map(|(count, kind)| format!("{}\n{kind}", grouped(count.round() as usize))),
            )
            .collect()
    };
    let [with_event, without_event] = outcomes.map(words::capitalised);
    let rows = vec![
        row(
            "Flagged",
            [
                (counts.true_positives, "true positives"),
                (counts.false_positives, "false positives"),
            ],
        ),
        row(
            "Not flagged",
            [
                (counts.false_negatives, "false negatives"),
                (counts.true_negatives, "true negatives"),
            ],
        ),
    ];
    Table::new(&["Patients", &with_event, &without_event], rows)
}

fn measures(counts: Confusion, threshold: f64) -> AnyView {
    let share = |name, hits, total| (name, with_interval(proportion(hits, total), precise));
    let other = |name, lowest: f64, measure: &dyn Fn(Confusion) -> f64| {
        let Estimate { estimate, low, high } = counts.estimate(measure);
        (
            name,
            with_interval(
                Estimate { estimate, low: low.max(lowest), high: high.min(1.0) },
                three_places,
            ),
        )
    };
    facts(vec![
        share("Sensitivity", counts.true_positives, counts.events()),
        share("Specificity", counts.true_negatives, counts.non_events()),
        share("Positive predictive value", counts.true_positives, counts.flagged()),
        share("Negative predictive value", counts.true_negatives, counts.cleared()),
        other("F1", 0.0, &Confusion::f1),
        other("MCC", -1.0, &Confusion::mcc),
        other("Kappa", -1.0, &Confusion::kappa),
        other("G-mean", 0.0, &Confusion::g_mean),
        other("Net benefit", f64::MIN, &|counts| counts.net_benefit(threshold)),
    ])
}
