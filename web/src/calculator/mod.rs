//! The Calculator page: a patient in, and their risk and its reasons out.

mod adding;
mod bands;
mod compare;
mod doubts;
mod field;
mod form;
mod members;
mod over_time;
mod patient;
mod plain;
mod points;
mod reasons;
mod refine;
mod report;
mod risk;
mod share;
mod start;
mod summary;
mod what_if;
mod why;

use leptos::prelude::*;
use riskglass_core::Scale;
use riskglass_worker::Assess;

use crate::engine::Watched;
use crate::route::Route;
use crate::session::{Session, session};
use crate::threshold::threshold_slider;
use crate::ui::{bullets, dynamic, group, page_title, while_true};
use crate::words;
pub use patient::Patient;
pub use reasons::shapley_parts;
pub use report::ReportPage;
pub use share::{follow_shared_links, model_for_link};

/// The latest result for the patient in the form.
type Outcome = Watched<Assess>;

fn watch_patient(scale: impl Fn() -> Scale + Send + Sync + 'static) -> Outcome {
    let Session { engine, patient, .. } = session();
    let result = engine.watch(move || Some(Assess { row: patient.row()?, scale: scale() }));
    refine::keep_refining(result);
    result
}

#[component]
pub fn CalculatorPage() -> impl IntoView {
    let Session { model, patient, link_notes, .. } = session();
    let scale_index = RwSignal::new(0);
    let result = watch_patient(move || why::SCALES[scale_index.get()].1);
    let (share_button, share_panel) = share::controls();
    let actions = (
        start::example_button(),
        summary::summary_button(result),
        view! { <a class="button" href=Route::Report.href()>"Report"</a> },
        share_button,
    );
    let notes = move || {
        (!link_notes.read().is_empty())
            .then(|| group("card notice", vec![bullets(&link_notes.read())]))
    };
    let has_begun = move || !patient.is_empty();
    // A horizon that can move is given beside the risk.
    let title = if model.horizons.is_empty() {
        model.card.heading()
    } else {
        model.card.about.title.clone()
    };
    view! {
        {page_title(&title, words::setting(model), actions)}
        {share_panel}
        <div aria-live="polite">{dynamic(notes)}</div>
        <div class="calculator" class:outdated=move || result.is_outdated()>
            {risk::headline(result)}
            {form::patient_form()}
            <section class="card dial" aria-label="Gauge and threshold">
                {risk::gauge(result)}
                {group("", vec![threshold_slider(), risk::consequences()])}
                {bands::bands(result)}
                {points::points()}
                {doubts::doubts(result)}
                {while_true(has_begun, move || plain::in_a_hundred(result).into_any())}
                {compare::comparison(result)}
            </section>
            {over_time::over_time()}
            {while_true(move || !has_begun(), start::introduction)}
            {why::why(result, scale_index)}
        </div>
        {while_true(has_begun, || group("limits", vec![start::guidance()]))}
        {remarks("Where it was tested", &model.card.tests_elsewhere())}
        {remarks("Limits of this model", &model.card.about.limits)}
    }
}

fn remarks(heading: &'static str, items: &[String]) -> Option<AnyView> {
    (!items.is_empty()).then(|| view! { <section class="limits" aria-label=heading><h2>{heading}</h2>{bullets(items)}</section> }.into_any())
}
