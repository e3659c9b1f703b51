//! One printable page about the patient.

use leptos::prelude::*;
use riskglass_charts::Drawing;
use riskglass_core::text::percent;
use riskglass_core::{Assessment, Scale};

use super::{Outcome, Patient, bands, plain, points, reasons, risk, watch_patient};
use crate::route::Route;
use crate::session::{Session, session};
use crate::settings::{Settings, settings};
use crate::ui::controls::button;
use crate::ui::picture::{svg_url, with_frame};
use crate::ui::{bullets, dynamic, facts, page_title, paragraph};
use crate::words;

/// The text width of A4 and of US Letter, in CSS pixels.
const WATERFALL_WIDTH: f64 = 680.0;

#[component]
pub fn ReportPage() -> impl IntoView {
    let (session, settings) = (session(), settings());
    let result = watch_patient(|| Scale::Probability);
    let has_values = untrack(|| session.patient.has_values());
    let actions = (
        view! { <a class="button" href=Route::Calculator.href()>"Back to the calculator"</a> },
        has_values.then(|| button("primary", "Print", || drop(window().print()))),
    );
    let body = if has_values {
        dynamic(move || sheet(session, settings, result))
    } else {
        paragraph(
            "card empty",
            "There is nothing to report. Enter valid values in the calculator; they are not kept across a reload.",
        )
    };
    (page_title("Patient report", "One page, made on this device".into(), actions), body)
}

/// The label and the value of each input that has one.
pub(super) fn entered(patient: Patient) -> Vec<(&'static str, String)> {
    let entered = |input: usize| {
        let value = patient.value(input).ok().filter(|value| !value.is_nan())?;
        let caution = patient.caution(input).map_or("", |_| " (outside the training range)");
        Some((patient.inputs[input].label.as_str(), patient.show_value(input, value) + caution))
    };
    (0..patient.inputs.len()).filter_map(entered).collect()
}

pub(super) fn range_in_words(
    assessment: Assessment,
    blanks: usize,
    threshold: f64,
) -> Option<String> {
    match (assessment.cohort_range, blanks) {
        (None, 0) => None,
        (None, _) => Some("This is the 90% range that the blanks leave open.".into()),
        (Some(_), 0) => Some(format!(
            "The best estimate is {}%, and this is its 90% range from the size of the cohort.",
            percent(assessment.risk, Some(threshold))
        )),
        (Some(cohort_range), _) => Some(format!(
            "This 90% range allows for the blanks ({} alone) and for the size of the cohort ({} alone).",
            words::range(assessment.range, threshold),
            words::range(cohort_range, threshold)
        )),
    }
}

fn sheet(session: Session, settings: Settings, result: Outcome) -> Option<AnyView> {
    let Session { model, patient, threshold, .. } = session;
    let ((assessment, blanks), (class, verdict)) =
        (risk::assessed(result)?, risk::verdict(session, result)?);
    let waterfall = reasons::waterfall(session, result)?;
    let picture = svg_url(
        &with_frame(WATERFALL_WIDTH, &|frame| waterfall.scene(frame))?,
        settings.light_palette(),
    );
    let range = range_in_words(assessment, blanks, threshold.get());
    let needle = risk::needle(session, result).map(|needle| format!("It is {needle}"));
    let meaning = [
        range,
        needle,
        points::total(session).map(|total| format!("The score is {total}.")),
        bands::in_words(session, result),
        plain::both_framings(session, result),
    ]
    .into_iter()
    .flatten();
    let meaning: Vec<String> =
        meaning.chain(words::cautions(model, blanks > 0)).chain(session.link_notes.get()).collect();
    let made = words::now();
    let sheet = view! {
        <article class="sheet" aria-labelledby="sheet">
            <h2 id="sheet">{session.heading()}</h2>
            {paragraph("quiet", words::setting(model))}
            <div class="result">
                {paragraph("figure", format!("{} {}", words::capitalised(words::output(model)), words::headline(assessment, threshold.get())))}
                <p class=format!("verdict {class}")>{verdict}</p>
            </div>
            {paragraph("", meaning.join(" "))}
            <h3>"Inputs"</h3>
            {facts(entered(patient))}
            {(blanks > 0).then(|| paragraph("blanks", format!("Not entered: {}.", patient.blank_labels().join(", "))))}
            <h3>"Why"</h3>
            <div class="scroller" tabindex="0" role="group" aria-label="Waterfall, scrollable">
                <img src=picture alt=format!("Waterfall: {}", waterfall.describe()) />
            </div>
            {paragraph("quiet", reasons::method(session, result)?)}
            <div class="small-print">
                {bullets(&model.card.about.limits)}
                <p><strong>{words::NOT_A_DEVICE}</strong>" "{words::PURPOSE}" "{model.card.about.credit.as_str()}</p>
                {paragraph("", format!(
                    "riskglass {} · model fingerprint {} · threshold {}% · {made}",
                    env!("CARGO_PKG_VERSION"), model.fingerprint, riskglass_core::text::percent_point(threshold.get()),
                ))}
            </div>
        </article>
    };
    Some(sheet.into_any())
}
