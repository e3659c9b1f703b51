//! The Patient card.

use leptos::prelude::*;

use super::field::{Field, focus_field};
use super::patient::Patient;
use super::picker::Picker;
use crate::engine::Engine;

#[component]
pub fn PatientForm(patient: Patient) -> impl IntoView {
    let total = patient.inputs.len();
    let add = move |input| {
        patient.show(input);
        focus_field(input);
    };
    let progress = move || match patient.blank_count() {
        0 => format!("All {total} inputs entered"),
        blanks => format!("{} of {total} entered", total - blanks),
    };
    view! {
        <section class="card patient" aria-labelledby="patient">
            <div class="card-head">
                <h2 id="patient" tabindex="-1">"Patient"</h2>
                <span class="quiet">{progress}</span>
            </div>
            <div class="toolbar">
                <Examples patient />
                <button on:click=move |_| patient.clear()>"Clear"</button>
            </div>
            <div class="fields">
                <For each=move || patient.shown.get() key=|&input| input let:input>
                    <Field patient input />
                </For>
            </div>
            <Show when=move || { patient.shown.read().len() < total }>
                <Picker patient on_pick=Callback::new(add) />
                <button class="link" on:click=move |_| {
                    let first_new = (0..total).find(|input| !patient.shown.read().contains(input));
                    (0..total).for_each(|input| patient.show(input));
                    first_new.map(focus_field);
                }>
                    {format!("Show all {total} inputs")}
                </button>
            </Show>
        </section>
    }
}

#[component]
fn Examples(patient: Patient) -> impl IntoView {
    let examples = &expect_context::<Engine>().model.card.examples;
    let load = move |event| {
        if let Some(example) =
            event_target_value(&event).parse().ok().and_then(|index: usize| examples.get(index))
        {
            patient.load(example);
        }
    };
    // Once edited, the patient is no longer the example, and the menu must not say so.
    let current = move || {
        examples
            .iter()
            .position(|example| patient.is(example))
            .map(|index| index.to_string())
            .unwrap_or_default()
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
    })
}
