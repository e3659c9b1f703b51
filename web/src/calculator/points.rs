//! For a points score: the patient's total, and where it comes from.

use leptos::prelude::*;
use riskglass_core::input::filled;
use riskglass_core::text::significant;

use crate::session::{Session, session};
use crate::ui::{dynamic, facts, group, paragraph};

/// Nothing for any other model.
pub fn points() -> AnyView {
    let Session { model, patient, .. } = session();
    dynamic(move || {
        let ([score], 1) = (&model.formulas[..], model.members) else { return None };
        let row = patient.row().filter(|_| patient.has_values())?.0;
        let points = score.points(&filled(&model.inputs, &row))?;
        let show = |points: f64| significant(points, 4).replace('-', "−");
        let items: Vec<(String, String)> = (points.items.iter())
            .map(|(inputs, points)| {
                let labels: Vec<&str> =
                    inputs.iter().map(|&input| &*model.inputs[input].label).collect();
                let assumed =
                    if inputs.iter().any(|&input| row[input].is_nan()) { " (assumed)" } else { "" };
                (labels.join(", "), show(*points) + assumed)
            })
            .collect();
        let assumed = if row.iter().any(|value| value.is_nan()) {
            ", with typical values for the blanks"
        } else {
            ""
        };
        let total = format!(
            "{} point{}{assumed}",
            show(points.total),
            if points.total == 1.0 { "" } else { "s" }
        );
        let items = facts(items.iter().map(|(name, points)| (&**name, points.clone())).collect());
        Some(view! { <section class="points" aria-label="Points">{group("stack", vec![paragraph("total", total), items])}</section> }.into_any())
    })
}
