//! A pinned patient beside the edited copy in the form.

use leptos::prelude::*;
use riskglass_charts::Table;
use riskglass_core::Scale;
use riskglass_core::text::percent;
use riskglass_worker::Assess;

use super::Outcome;
use crate::session::{Session, session};
use crate::ui::controls::button;
use crate::ui::figure::table;
use crate::ui::{dynamic, focus, group, live, while_true};
use crate::words;

pub fn pin_button() -> AnyView {
    let Session { patient, pinned, .. } = session();
    let label = Signal::derive(move || {
        if pinned.read().is_some() { "Pin this version instead" } else { "Pin to compare" }
            .to_owned()
    });
    while_true(
        move || patient.has_values(),
        move || button("pin", label, move || pinned.set(Some(patient.entries.get()))),
    )
}

pub fn comparison(result: Outcome) -> AnyView {
    let Session { engine, model, patient, pinned, threshold, .. } = session();
    let before = engine.watch(move || {
        Some(Assess { row: patient.row_of(pinned.read().as_ref()?)?, scale: Scale::Probability })
    });
    let both = move || {
        let [before, now] = [before, result]
            .map(|side| side.with(|asked, (assessment, _)| (asked.row.clone(), *assessment)));
        Some([before?, now?])
    };
    let differences = move || {
        let sides = both()?;
        let row = |label: &str, [before, now]: [String; 2]| vec![label.to_owned(), before, now];
        let mut rows = Vec::new();
        for (index, input) in model.inputs.iter().enumerate() {
            let values = sides.each_ref().map(|(row, _)| row.0[index]);
            if values[0].to_bits() != values[1].to_bits() {
                rows.push(row(&input.label, values.map(|value| patient.show_value(index, value))));
            }
        }
        let output = words::capitalised(words::output(model));
        rows.push(row(
            &output,
            sides.each_ref().map(|&(_, assessment)| words::headline(assessment, threshold.get())),
        ));
        let has_blanks = sides.iter().any(|(row, _)| row.blank_count() > 0);
        if has_blanks || model.has_uncertainty {
            rows.push(row(
                if has_blanks { "With typical values" } else { "Best estimate" },
                sides.each_ref().map(|(_, assessment)| {
                    format!("{}%", percent(assessment.risk, Some(threshold.get())))
                }),
            ));
        }
        Some(table("Comparison", Table::new(&["What differs", "Pinned", "Now"], rows)))
    };
    let change = move || match both() {
        Some([(before, _), (now, _)]) if before == now => {
            "Pinned. Change a value to compare.".into()
        }
        Some([(_, before), (_, now)]) => {
            format!("The needle has moved by {} points.", words::points(now.risk - before.risk))
        }
        None => String::new(),
    };
    let finish = move |restore: bool| {
        if let Some(entries) = pinned.get().filter(|_| restore) {
            patient.load(entries);
        }
        pinned.set(None);
        focus("patient".into());
    };
    let actions = move || {
        group(
            "options",
            vec![
                live("", change),
                button("link", "Go back to the pinned patient", move || finish(true)),
                button("link", "Unpin", move || finish(false)),
            ],
        )
    };
    while_true(
        move || pinned.read().is_some(),
        move || group("comparison stack", vec![dynamic(differences), actions()]),
    )
}
