//! The Calculator page: a patient in, and their risk and its reasons out.

mod field;
mod form;
mod patient;
mod picker;
mod risk;
mod threshold;
mod why;

use leptos::prelude::*;
use riskglass_core::Scale;
use riskglass_worker::Assess;

use crate::engine::Engine;
use form::PatientForm;
use patient::Patient;
use risk::{Gauge, Headline};
use threshold::ThresholdControl;
use why::Why;

#[component]
pub fn CalculatorPage() -> impl IntoView {
    let engine: Engine = expect_context();
    let patient = Patient::new(&engine.model.inputs);
    let threshold = RwSignal::new(engine.model.threshold);
    let result =
        engine.watch(move || Some(Assess { row: patient.row()?, scale: Scale::Probability }));
    let limits = &engine.model.card.about.limits;
    view! {
        <div class="calculator" class:outdated=move || result.is_outdated()>
            <Headline patient result threshold />
            <PatientForm patient />
            <section class="card dial" aria-label="Gauge and threshold">
                <Gauge result threshold />
                <ThresholdControl threshold />
            </section>
            <Why result threshold />
        </div>
        {(!limits.is_empty()).then(|| view! {
            <section class="limits" aria-labelledby="limits">
                <h2 id="limits">"Limits of this model"</h2>
                <ul>{limits.iter().map(|limit| view! { <li>{limit.as_str()}</li> }).collect_view()}</ul>
            </section>
        })}
    }
}
