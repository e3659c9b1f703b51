//! One input's label, control and message.

use leptos::prelude::*;
use leptos::task::{spawn_local, tick};
use riskglass_core::Kind;
use wasm_bindgen::JsCast;

use super::patient::Patient;
use crate::words::sentence;

fn field_id(input: usize) -> String {
    format!("input-{input}")
}

pub fn focus_field(input: usize) {
    focus(field_id(input));
}

/// Waits for the element to be drawn.
fn focus(id: String) {
    spawn_local(async move {
        tick().await;
        document()
            .get_element_by_id(&id)
            .map(|element| element.unchecked_into::<web_sys::HtmlElement>().focus());
    });
}

#[component]
pub fn Field(patient: Patient, input: usize) -> impl IntoView {
    let about = &patient.inputs[input];
    let id = field_id(input);
    let [unit_id, help_id, message_id] =
        ["unit", "help", "message"].map(|part| format!("{id}-{part}"));
    let described_by = format!("{unit_id} {help_id} {message_id}");
    let is_refused = Memo::new(move |_| patient.value(input).is_err());
    let message = Memo::new(move |_| match patient.value(input) {
        Ok(value) => about
            .caution(value)
            .map(|caution| sentence(&format!("{caution}, so the result is less certain"))),
        Err(refusal) => Some(sentence(&refusal.to_string())),
    });
    let enter = move |event| patient.set_text(input, event_target_value(&event));

    let control = match &about.kind {
        Kind::Number(number) => view! {
            <span class="number">
                <input
                    id=id.clone()
                    type="text"
                    // A phone's decimal keypad has no minus sign.
                    inputmode={if number.possible.unwrap_or(number.seen).low < 0.0 { "text" } else { "decimal" }}
                    autocomplete="off"
                    spellcheck="false"
                    aria-describedby=described_by
                    aria-invalid=move || is_refused.get().to_string()
                    prop:value=move || patient.text(input)
                    on:input=enter
                />
                <span id=unit_id class="unit">{number.unit.as_str()}</span>
            </span>
        }
        .into_any(),
        Kind::Category(category) => {
            let chosen = move || category.read(&patient.text(input)).map_or("", |level| &category.levels[level].name);
            let options = category.levels.iter().map(|level| view! { <option value=level.name.as_str()>{level.label.as_str()}</option> });
            view! {
                <select id=id.clone() autocomplete="off" aria-describedby=described_by prop:value=chosen on:change=enter>
                    <option value="">"Not entered"</option>
                    {options.collect_view()}
                </select>
            }
            .into_any()
        }
    };
    let remove = move |_| {
        patient.remove(input);
        focus("patient".into());
    };
    view! {
        <div class="field" class:category=matches!(about.kind, Kind::Category(_)) class:refused=is_refused>
            <label for=id>{about.label.as_str()}</label>
            {control}
            <button class="remove" aria-label=format!("Remove {}", about.label) on:click=remove></button>
            <p id=help_id class="help">{(!about.help.is_empty()).then_some(about.help.as_str())}</p>
            <p id=message_id class="message" aria-live="polite">{message}</p>
        </div>
    }
}
