//! What the calculator shows until something is entered.

use leptos::prelude::*;
use riskglass_core::model::card::Example;

use crate::session::{Session, session};
use crate::ui::controls::button;
use crate::ui::{facts, focus, group, paragraph, while_true};
use crate::words;

fn try_button(class: &'static str, label: String, example: &'static Example) -> AnyView {
    let session = session();
    button(class, label, move || {
        session.replace_patient(&example.entries(&session.model.inputs));
        focus("page-title".into());
    })
}

pub fn example_button() -> Option<AnyView> {
    let Session { model, patient, .. } = session();
    let example = model.card.examples.first()?;
    let offer = move || try_button("primary", "Try an example".into(), example);
    Some(while_true(move || patient.is_empty(), offer))
}

pub fn introduction() -> AnyView {
    let model = session().model;
    let output = words::output(model);
    let promise = format!(
        "Enter as much or as little as you know. The range narrows with each value, and a chart here shows how each one raises or lowers the {output}."
    );
    let examples = &model.card.examples;
    let offers = examples.iter().map(|example| try_button("", example.name.clone(), example));
    let offers = [paragraph("quiet", "Or try an invented patient:")].into_iter().chain(offers);
    view! {
        <section class="card why start stack" aria-labelledby="start">
            <h2 id="start">{format!("See the {output}, and the reasons for it")}</h2>
            {paragraph("", promise)}
            {(!examples.is_empty()).then(|| group("presets", offers.collect()))}
            {guidance()}
        </section>
    }
    .into_any()
}

/// When to use the model, and when not, if its author says.
pub fn guidance() -> AnyView {
    let about = &session().model.card.about;
    let advice = vec![
        ("Use it for", about.use_when.clone()),
        ("Do not use it for", about.avoid_when.clone()),
    ];
    if advice.iter().all(|(_, text)| text.is_empty()) {
        return ().into_any();
    }
    group("guidance", vec![facts(advice)])
}
