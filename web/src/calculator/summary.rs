//! The result as a few lines of plain text, for the patient's notes.

use leptos::prelude::*;

use super::report::{entered, range_in_words};
use super::{Outcome, bands, plain, points, risk};
use crate::session::{Session, session};
use crate::ui::controls::copy_button;
use crate::ui::while_true;
use crate::words;

pub fn summary_button(result: Outcome) -> AnyView {
    let session = session();
    let text = move || text(session, result).map(|text| ("text/plain", text)).into_iter().collect();
    while_true(move || session.patient.has_values(), move || copy_button("", "Copy summary", text))
}

/// `None` until the result is that of the values in the form.
fn text(session: Session, result: Outcome) -> Option<String> {
    let Session { model, patient, threshold, .. } = session;
    let (assessment, blanks) = risk::assessed(result).filter(|_| !result.is_outdated())?;
    let (figure, (_, verdict)) =
        (words::headline(assessment, threshold.get()), risk::verdict(session, result)?);
    let values: Vec<String> =
        entered(patient).iter().map(|(label, value)| format!("{label} {value}")).collect();
    let lines = [
        Some(words::dotted(&[&session.heading(), &model.card.about.source])),
        Some(format!("{} {figure}. {verdict}.", words::capitalised(words::output(model)))),
        range_in_words(assessment, blanks, threshold.get()),
        points::total(session).map(|total| format!("{total}.")),
        bands::in_words(session, result),
        Some(format!("Entered: {}.", values.join("; "))),
        (blanks > 0).then(|| format!("Not entered: {}.", patient.blank_labels().join(", "))),
        plain::drivers(session, result),
    ];
    let origin = format!(
        "riskglass, model {}, {}. {}",
        model.fingerprint,
        words::now(),
        words::NOT_A_DEVICE
    );
    let lines =
        lines.into_iter().flatten().chain(words::cautions(model, blanks > 0)).chain([origin]);
    Some(lines.collect::<Vec<_>>().join("\n"))
}
