//! One input's label, control and message.

use leptos::prelude::*;
use riskglass_core::Input;
use riskglass_core::input::units::Unit;
use riskglass_core::input::{Category, Level, Number, Refusal};
use riskglass_core::text::sentence;

use super::patient::Patient;
use crate::session::Session;
use crate::ui::controls::button;
use crate::ui::{dynamic, focus, group, paragraph, while_true};

/// A closed menu cuts a longer label short, so that is repeated under it.
const MAX_MENU_LETTERS: usize = 24;

fn field_id(input: usize) -> String {
    format!("input-{input}")
}

pub fn focus_field(input: usize) {
    focus(field_id(input));
}

/// A button, and the text that it unfolds: what the input is, and what else it is called.
fn definition(about: &'static Input) -> (Option<AnyView>, AnyView) {
    let is_open = RwSignal::new(false);
    let names = about.other_names.join(", ");
    let names = if names.is_empty() { names } else { format!(" Also called: {names}.") };
    let toggle = (!about.definition.is_empty()).then(|| {
        view! {
            <button class="about" aria-label=format!("About {}", about.label) aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.update(|is| *is = !*is)></button>
        }
        .into_any()
    });
    let text = move || paragraph("definition", format!("{}{names}", about.definition));
    (toggle, while_true(move || is_open.get(), text))
}

pub fn field(session: Session, input: usize) -> AnyView {
    let patient = session.patient;
    let (about, id) = (&patient.inputs[input], field_id(input));
    let refusal = Memo::new(move |_| patient.value(input).err());
    let message = Memo::new(move |_| match refusal.get() {
        None => patient
            .caution(input)
            .map(|caution| sentence(&format!("{caution}, so the result is less certain"))),
        Some(refusal @ Refusal::WhichUnit { .. }) => {
            Some(format!("{refusal}. Which did you mean?"))
        }
        Some(refusal) => Some(sentence(&refusal.to_string())),
    });
    let answers = move || {
        let Refusal::WhichUnit { text, units, is_possible } = refusal.get()? else { return None };
        let chosen = patient.entries.read_untracked()[input].unit;
        let answer = |name: &str, unit: Unit| {
            button("", format!("{text} {name}"), move || {
                patient.confirm(input, unit);
                focus_field(input);
            })
        };
        let mut answers = vec![answer(&units[1], chosen.opposite())];
        if is_possible {
            answers.push(answer(&units[0], chosen));
        }
        Some(group("answers", answers))
    };
    let remove = move |_| {
        patient.remove(input);
        focus("patient".into());
    };
    let is_refused = Signal::derive(move || refusal.read().is_some());
    let (toggle, definition) = definition(about);
    let levels = about.levels();
    let is_menu = levels.is_some();
    let control = match (levels, about.as_number()) {
        (None, Some(number)) => number_box(patient, input, number, is_refused),
        (levels, _) => {
            level_menu(patient, input, levels.unwrap_or(Category::named([])), is_refused)
        }
    };
    view! {
        <div class="field" class:category=is_menu class:refused=is_refused>
            <div class="name"><label for=id.clone()>{about.label.as_str()}</label>{toggle}</div>
            {control}
            <button class="remove" aria-label=format!("Remove {}", about.label) on:click=remove></button>
            <p id=format!("{id}-help") class="help">{(!about.help.is_empty()).then_some(about.help.as_str())}</p>
            {definition}
            <p id=format!("{id}-carried") class="carried">{move || session.carried_from(input).map(|title| format!("Carried over from “{title}”"))}</p>
            <p id=format!("{id}-message") class="message" aria-live="polite">{message}</p>
            {dynamic(answers)}
        </div>
    }
    .into_any()
}

fn number_box(
    patient: Patient,
    input: usize,
    number: &'static Number,
    is_refused: Signal<bool>,
) -> AnyView {
    let id = field_id(input);
    let unit = match &number.conversion {
        None => view! { <span id=format!("{id}-unit") class="unit">{number.unit.as_str()}</span> }.into_any(),
        Some(other) => view! {
            <select
                id=format!("{id}-unit")
                class="unit"
                aria-label=format!("Unit of {}", patient.inputs[input].label)
                prop:value=move || if patient.unit(input) == Unit::Own { "own" } else { "other" }
                on:change=move |event| patient.set_unit(input, if event_target_value(&event) == "own" { Unit::Own } else { Unit::Other })
            >
                <option value="own">{number.unit.as_str()}</option>
                <option value="other">{other.unit.as_str()}</option>
            </select>
        }
        .into_any(),
    };
    view! {
        <span class="number">
            <input
                id=id.clone()
                type="text"
                // A phone's decimal keypad has no minus sign.
                inputmode={if number.possible.unwrap_or(number.seen).low < 0.0 { "text" } else { "decimal" }}
                autocomplete="off"
                spellcheck="false"
                aria-describedby=format!("{id}-unit {id}-help {id}-carried {id}-message")
                aria-invalid=move || is_refused.get().to_string()
                prop:value=move || patient.text(input)
                on:input=move |event| patient.set_text(input, event_target_value(&event))
            />
            {unit}
        </span>
    }
    .into_any()
}

fn level_menu(
    patient: Patient,
    input: usize,
    category: Category,
    is_refused: Signal<bool>,
) -> AnyView {
    let id = field_id(input);
    let option =
        |level: &Level| view! { <option value=level.name.clone()>{level.label.clone()}</option> };
    let options = category.levels.iter().map(option).collect_view();
    let level = Memo::new(move |_| {
        category.read(&patient.text(input)).ok().map(|level| category.levels[level].clone())
    });
    // An unknown level, from a link, matches no option, so that choosing any of them is a change.
    let chosen = move || level.get().map_or_else(|| patient.text(input), |level| level.name);
    let long_label = move || {
        level
            .get()
            .map(|level| level.label)
            .filter(|label| label.chars().count() > MAX_MENU_LETTERS)
    };
    view! {
        <select
            id=id.clone()
            autocomplete="off"
            aria-describedby=format!("{id}-help {id}-carried {id}-message")
            aria-invalid=move || is_refused.get().to_string()
            prop:value=chosen
            on:change=move |event| patient.set_text(input, event_target_value(&event))
        >
            <option value="">"Not entered"</option>
            {options}
        </select>
        <p class="help in-full" aria-hidden="true">{long_label}</p>
    }
    .into_any()
}
