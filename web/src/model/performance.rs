//! Performance over all thresholds.

use leptos::prelude::*;
use riskglass_charts::{Table, breakdown, curves, tables};
use riskglass_core::model::card::{CALIBRATED_HERE, EnsembleAndMembers, Performance};
use riskglass_stats::Curve;
use riskglass_worker::Summary;

use crate::session::session;
use crate::ui::figure::{figure, fixed, table};
use crate::ui::{facts, group, paragraph};

pub fn performance(
    model: &'static Summary,
    performance: &'static Performance,
    curve: &'static Curve,
) -> AnyView {
    let (threshold, measures) = (session().threshold, &performance.measures);
    let source = if performance.held_out {
        "Each patient was predicted by a model that had not seen them"
    } else {
        "The model may have seen these patients, so expect it to do worse on others"
    };
    let tiles = facts(tables::headline(measures, model.is_calibrated));
    let outcomes = model.card.about.outcomes();
    let mut charts = vec![
        figure("ROC curve", curves::ROC_NOTE, move || Some(curves::roc(curve, threshold.get()))),
        figure(
            "Precision and recall",
            "How many of the flagged had the outcome, as more of them are found.",
            move || Some(curves::precision_recall(curve, threshold.get())),
        ),
        fixed(
            "Calibration",
            if model.is_calibrated { CALIBRATED_HERE } else { curves::CALIBRATION_NOTE },
            curves::calibration(performance),
        ),
        figure("Decision curve", curves::DECISION_NOTE, move || {
            Some(curves::decision(curve, threshold.get()))
        }),
        figure("Risk by outcome", curves::DISTRIBUTION_NOTE, move || {
            Some(curves::distribution(curve, threshold.get(), outcomes))
        }),
    ];
    if !performance.partial.is_empty() {
        let note = "With typical values for the rest, and 95% intervals.";
        charts.push(fixed(
            "By number of inputs entered",
            note,
            curves::by_inputs(performance, model.inputs.len()),
        ));
    }

    let mut parts = vec![paragraph(
        "lead",
        format!("From {}, with 95% intervals. {source}.", performance.method),
    )];
    parts.extend(model.card.guessing_caution().map(|caution| paragraph("card caution", caution)));
    parts.extend([group("card tiles", vec![tiles]), group("gallery", charts)]);
    parts.push(match &performance.subgroups[..] {
        [] => paragraph(
            "quiet",
            "No subgroups were measured: the model’s recipe names none that is large enough.",
        ),
        groups => comparison("Subgroups", tables::groups("Group", groups), String::new()),
    });
    if let Some(centres) = &performance.centres {
        parts.push(comparison(
            "Each centre, when it was left out",
            breakdown::table(centres),
            breakdown::note(centres),
        ));
        let forests = breakdown::forests(centres)
            .into_iter()
            .map(|forest| fixed(forest.title, "", forest.chart));
        parts.push(group("gallery wide", forests.collect()));
    }
    if let Some(members) = performance.members {
        let note = format!(
            "Calibration corrects the mean risk, and does not change the AUC within a split. {} {}",
            contest("AUC", members.auc),
            contest("MCC", members.mcc)
        );
        parts.push(comparison(
            "Ways to combine the members",
            tables::groups_calibrated_here("Prediction", &performance.combinations),
            note,
        ));
    }
    group("stack", parts)
}

fn comparison(title: &'static str, rows: Table, note: String) -> AnyView {
    let body = table(title, rows);
    group("card stack", vec![view! { <h3>{title}</h3> }.into_any(), body, paragraph("quiet", note)])
}

fn contest(
    name: &str,
    EnsembleAndMembers { ensemble, members, beaten }: EnsembleAndMembers,
) -> String {
    format!(
        "{name} over the splits: {:.3} ± {:.3} for the ensemble and {:.3} ± {:.3} for single members, {:.0}% of which it beat.",
        ensemble.mean,
        ensemble.sd,
        members.mean,
        members.sd,
        100.0 * beaten,
    )
}
