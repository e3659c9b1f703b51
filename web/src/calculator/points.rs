//! For a points score: the patient's total, and where it comes from.

use leptos::prelude::*;
use riskglass_core::input::filled;
use riskglass_core::predictor::formula::Points;
use riskglass_core::text::significant;

use crate::session::{Session, session};
use crate::ui::{dynamic, facts, group, paragraph};

/// With the patient's row. `None` for any other model.
fn scored(Session { model, patient, .. }: Session) -> Option<(Points, Vec<f64>)> {
    let ([score], 1) = (&model.formulas[..], model.members) else { return None };
    let row = patient.row().filter(|_| patient.has_values())?.0;
    Some((score.points(&filled(&model.inputs, &row))?, row))
}

fn show(points: f64) -> String {
    significant(points, 4).replace('-', "−")
}

pub fn total(session: Session) -> Option<String> {
    let (points, row) = scored(session)?;
    let assumed = if row.iter().any(|value| value.is_nan()) {
        ", with typical values for the blanks"
    } else {
        ""
    };
    Some(format!(
        "{} point{}{assumed}",
        show(points.total),
        if points.total == 1.0 { "" } else { "s" }
    ))
}

pub fn points() -> AnyView {
    let session @ Session { model, .. } = session();
    dynamic(move || {
        let ((points, row), total) = (scored(session)?, total(session)?);
        let items: Vec<(String, String)> = (points.items.iter())
            .map(|(inputs, points)| {
                let labels: Vec<&str> =
                    inputs.iter().map(|&input| &*model.inputs[input].label).collect();
                let assumed =
                    if inputs.iter().any(|&input| row[input].is_nan()) { " (assumed)" } else { "" };
                (labels.join(", "), show(*points) + assumed)
            })
            .collect();
        let items = facts(items.iter().map(|(name, points)| (&**name, points.clone())).collect());
        Some(view! { <section class="points" aria-label="Points">{group("stack", vec![paragraph("total", total), items])}</section> }.into_any())
    })
}
