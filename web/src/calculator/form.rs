//! The Patient card.

use leptos::prelude::*;
use riskglass_core::calculator::what_if::Suggestion;
use riskglass_worker::MostUsefulNext;

use super::adding::input_picker;
use super::compare::pin_button;
use super::field::{field, focus_field};
use crate::session::{Session, session};
use crate::settings::settings;
use crate::ui::controls::{button, segments};
use crate::ui::{disclosure, dynamic, focus, group, while_true};

/// Suggestions that are shown without asking.
const TOP_SUGGESTIONS: usize = 3;

pub fn patient_form() -> AnyView {
    let session @ Session { patient, .. } = session();
    let undo = move || {
        button("link undo", "Undo: go back to your own patient", move || {
            session.undo();
            focus("patient".into());
        })
    };
    let total = patient.inputs.len();
    let add = Callback::new(move |input| {
        patient.show(input);
        focus_field(input);
    });
    let progress = move || match patient.blank_labels().len() {
        0 => format!("All {total} inputs entered"),
        blanks => format!("{} of {total} entered", total - blanks),
    };
    let show_all = move || {
        let first_new = (0..total).find(|input| !patient.shown.read().contains(input));
        for input in 0..total {
            patient.show(input);
        }
        first_new.into_iter().for_each(focus_field);
    };
    let more = move || {
        group(
            "",
            vec![
                input_picker(patient, add),
                button("link", format!("Show all {total} inputs"), show_all),
            ],
        )
    };
    view! {
        <section class="card patient" aria-labelledby="patient">
            <div class="card-head">
                <h2 id="patient" tabindex="-1">"Patient"</h2>
                <span class="quiet progress">{progress}</span>
                {unit_system()}
            </div>
            <div class="toolbar">{examples()}{button("", "Clear", move || session.clear())}</div>
            {while_true(move || session.can_undo(), undo)}
            <div class="fields">
                <For each=move || patient.shown.get() key=|&input| input children=move |input| field(session, input) />
            </div>
            {while_true(move || patient.shown.read().len() < total, more)}
            {suggestions(add)}
            {pin_button()}
        </section>
    }
    .into_any()
}

fn unit_system() -> Option<AnyView> {
    let (patient, prefers_si) = (session().patient, settings().prefers_si);
    let pressed =
        Signal::derive(move || [false, true].into_iter().position(|si| patient.is_in_system(si)));
    let press = Callback::new(move |index| {
        patient.set_system(index == 1);
        prefers_si.set(Some(index == 1));
    });
    patient
        .inputs
        .iter()
        .any(|input| input.conversion().is_some())
        .then(|| segments("Units", &["Conventional", "SI"], pressed, press))
}

fn examples() -> Option<AnyView> {
    let session @ Session { model, patient, .. } = session();
    let examples = &model.card.examples;
    let load = move |event| {
        if let Some(example) =
            event_target_value(&event).parse().ok().and_then(|index: usize| examples.get(index))
        {
            session.replace_patient(&example.entries(patient.inputs));
        }
    };
    // Once edited, the patient is no longer the example, and the menu must not say so.
    let current = move || {
        let position = examples
            .iter()
            .position(|example| example.entries(patient.inputs) == *patient.entries.read());
        position.map(|index| index.to_string()).unwrap_or_default()
    };
    let options = examples
        .iter()
        .enumerate()
        .map(|(index, example)| view! { <option value=index>{example.name.as_str()}</option> });
    (!examples.is_empty()).then(|| {
        view! {
            <select aria-label="Example patient (invented)" on:change=load prop:value=current>
                <option value="" disabled>"Try an invented patient"</option>
                {options.collect_view()}
            </select>
        }
        .into_any()
    })
}

/// The blank inputs, ranked by how much each would narrow the range.
fn suggestions(add: Callback<usize>) -> AnyView {
    let Session { engine, patient, .. } = session();
    let ranking =
        engine.watch(move || patient.row().filter(|row| row.blank_count() > 0).map(MostUsefulNext));
    let ranking =
        Memo::new(move |_| ranking.with(|_, ranking| ranking.clone()).unwrap_or_default());
    let list = move |start: usize, count: usize| {
        let item = |&Suggestion { input, narrowing }: &Suggestion| {
            let gain = match (100.0 * narrowing).round() {
                0.0 => "under 1 point".into(),
                1.0 => "about 1 point".into(),
                points => format!("about {points} points"),
            };
            let label = patient.inputs[input].label.as_str();
            view! { <li><button aria-label=format!("Add {label}, {gain}") on:click=move |_| add.run(input)>{label}" "<span>{gain.clone()}</span></button></li> }
        };
        view! { <ol start=start + 1>{ranking.read().iter().skip(start).take(count).map(item).collect_view()}</ol> }.into_any()
    };
    let section = move || {
        let rest = move || {
            disclosure("The rest", "The rest of the blank inputs".into(), move || {
                list(TOP_SUGGESTIONS, usize::MAX)
            })
        };
        view! {
            <section class="suggestions" aria-labelledby="next">
                <h3 id="next">"Most useful next"</h3>
                <p class="quiet">"Expected to narrow the range by"</p>
                {dynamic(move || Some(list(0, TOP_SUGGESTIONS)))}
                {while_true(move || ranking.read().len() > TOP_SUGGESTIONS, rest)}
            </section>
        }
        .into_any()
    };
    while_true(move || !ranking.read().is_empty(), section)
}
