//! The Model page: what the model is, how well it does, and what it has learnt.

mod at_threshold;
mod card;
mod effects;
mod performance;
mod printed;

use leptos::prelude::*;

use crate::session::session;
use crate::ui::controls::button;
use crate::ui::{focus, page_title, paragraph};
use crate::words;

#[component]
pub fn ModelPage() -> impl IntoView {
    let session = session();
    let model = session.model;
    let mut sections = vec![("Model card", card::card(model))];
    match model.card.performance.as_ref().zip(session.curve) {
        Some((performance, curve)) => sections.extend([
            ("Performance", performance::performance(model, performance, curve)),
            ("At the threshold", at_threshold::at_threshold(curve)),
        ]),
        None => sections.push((
            "Performance",
            paragraph(
                "card",
                if model.card.tests_elsewhere().is_empty() {
                    "This model was imported without outcomes, so its performance is not known."
                } else {
                    "This model was imported without outcomes. The model card says how it did on other cohorts."
                },
            ),
        )),
    }
    if model.has_equation {
        sections.push(("In print", printed::printed()));
    }
    sections.push(("What it learnt", effects::effects()));

    let id = |index: usize| format!("section-{index}");
    let jumps: Vec<AnyView> = (sections.iter().enumerate().skip(1))
        .map(|(index, (title, _))| button("link", *title, move || focus(id(index))))
        .collect();
    let section = |(index, (title, content)): (usize, (&'static str, AnyView))| {
        view! { <section class="part" aria-labelledby=id(index)><h2 id=id(index) tabindex="-1">{title}</h2>{content}</section> }
    };
    (
        page_title(&model.card.heading(), words::setting(model), jumps),
        sections.into_iter().enumerate().map(section).collect_view(),
    )
}
