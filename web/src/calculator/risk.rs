//! The result: the headline with its verdict, and the gauge.

use leptos::prelude::*;
use riskglass_charts::gauge;
use riskglass_core::number::{percent, percent_point};
use riskglass_core::{Assessment, Verdict};
use riskglass_worker::Assess;

use super::patient::Patient;
use crate::chart::Chart;
use crate::engine::{Engine, Watched};
use crate::words;

/// The assessment, and how many blanks it was made with.
fn assessed(result: Watched<Assess>) -> Option<(Assessment, usize)> {
    result.with(|asked, (assessment, _)| {
        (*assessment, asked.row.0.iter().filter(|value| value.is_nan()).count())
    })
}

#[component]
pub fn Headline(
    patient: Patient,
    result: Watched<Assess>,
    threshold: RwSignal<f64>,
) -> impl IntoView {
    let model = expect_context::<Engine>().model;
    let output = words::output(model);
    let figure = move || {
        assessed(result)
            .map_or("–".into(), |(assessment, _)| words::headline(assessment, threshold.get()))
    };
    let verdict = Memo::new(move |_| {
        let limit = percent_point(threshold.get());
        let Some((assessment, blanks)) = assessed(result) else {
            return patient
                .row()
                .is_none()
                .then(|| ("refused", format!("Check {}", patient.refused_labels().join(", "))));
        };
        Some(match assessment.verdict(threshold.get()) {
            _ if blanks == patient.inputs.len() => ("undecided", "Nothing entered yet".into()),
            Verdict::Above => ("above", format!("Above the {limit}% threshold")),
            Verdict::Below => ("below", format!("Below the {limit}% threshold")),
            Verdict::Undecided => ("undecided", "Too few inputs to classify".into()),
        })
    });
    let caption = move || match assessed(result) {
        None if patient.row().is_none() => {
            format!("No {output} is shown while a value is invalid.")
        }
        None => String::new(),
        Some((_, 0)) => "Every input is entered.".into(),
        Some((_, blanks)) if blanks == patient.inputs.len() => {
            "9 in 10 patients lie in this range. Each value that you enter narrows it.".into()
        }
        Some((_, 1)) => format!(
            "The {output} would lie in this range 9 times in 10, were the last input known."
        ),
        Some((_, blanks)) => format!(
            "The {output} would lie in this range 9 times in 10, were the other {blanks} inputs known."
        ),
    };
    let is_extrapolated = move || {
        (0..patient.inputs.len())
            .any(|i| patient.value(i).is_ok_and(|value| patient.inputs[i].caution(value).is_some()))
    };
    view! {
        <section class="card headline" aria-labelledby="risk">
            <h2 id="risk">{if model.gives_risk { "Risk" } else { "Score" }}</h2>
            <div class="result" role="status" aria-labelledby="risk" aria-busy=move || result.is_outdated().to_string()>
                <p class="figure">{figure}</p>
                {move || verdict.get().map(|(class, text)| view! { <p class=format!("verdict {class}")>{text}</p> })}
            </div>
            <p class="caption">{caption}</p>
            <Show when=is_extrapolated>
                <p class="caution">"A value lies outside the training range."</p>
            </Show>
            {(!model.gives_risk).then(|| view! { <p class="caution">"This score is not calibrated, and overstates the risk."</p> })}
        </section>
    }
}

#[component]
pub fn Gauge(result: Watched<Assess>, threshold: RwSignal<f64>) -> impl IntoView {
    let label = Signal::derive(move || match assessed(result) {
        None => "Gauge: no result".into(),
        Some((assessment, blanks)) => {
            let band = if blanks == 0 {
                String::new()
            } else {
                format!(", band {}", words::headline(assessment, threshold.get()))
            };
            format!("Gauge: needle at {}%{band}", percent(assessment.risk, Some(threshold.get())))
        }
    });
    let key = move || {
        let (Assessment { risk, range }, _) = assessed(result).filter(|&(_, blanks)| blanks > 0)?;
        let doubt = if range.contains(risk) { "" } else { ", which are unlikely for this patient" };
        Some(format!(
            "Needle: {}% with typical values for the blanks{doubt}.",
            percent(risk, Some(threshold.get()))
        ))
    };
    view! {
        <figure class="gauge">
            <Chart label scene=move |frame| gauge::scene(frame, assessed(result).map(|(assessment, _)| assessment), threshold.get()) />
            <figcaption>{key}</figcaption>
        </figure>
    }
}
