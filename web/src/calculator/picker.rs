//! The searchable list of inputs to add: an ARIA combobox.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use super::patient::Patient;

#[component]
pub fn Picker(patient: Patient, on_pick: Callback<usize>) -> impl IntoView {
    let query = RwSignal::new(String::new());
    let open = RwSignal::new(false);
    // A position within `matches`.
    let active = RwSignal::new(0_usize);
    let matches = Memo::new(move |_| search(patient, &query.read()));
    let active_input = move || matches.read().get(active.get()).copied().filter(|_| open.get());
    let option_id = |input: usize| format!("option-{input}");

    let close = move || {
        open.set(false);
        query.set(String::new());
        active.set(0);
    };
    let pick = move |input| {
        close();
        on_pick.run(input);
    };
    let on_key = move |event: KeyboardEvent| {
        let count = matches.read().len().max(1);
        match (event.key().as_str(), active_input()) {
            ("ArrowDown" | "ArrowUp", None) => open.set(true),
            ("ArrowDown", _) => active.update(|at| *at = (*at + 1) % count),
            ("ArrowUp", _) => active.update(|at| *at = (*at + count - 1) % count),
            ("Enter", Some(input)) => pick(input),
            ("Escape", _) => close(),
            _ => return,
        }
        event.prevent_default();
    };
    Effect::new(move |_| {
        let nearest = ScrollIntoViewOptions::new();
        nearest.set_block(ScrollLogicalPosition::Nearest);
        let option = document().get_element_by_id(&option_id(active_input()?))?;
        option.scroll_into_view_with_scroll_into_view_options(&nearest);
        Some(())
    });

    let option = move |input: usize| {
        view! {
            <li id=option_id(input) role="option" aria-selected=move || (active_input() == Some(input)).to_string() on:click=move |_| pick(input)>
                {patient.inputs[input].label.as_str()}
            </li>
        }
    };
    let has_list = move || open.get() && !matches.read().is_empty();
    view! {
        <div class="picker">
            <input
                type="text"
                role="combobox"
                aria-label="Add an input"
                placeholder="Add an input"
                autocomplete="off"
                spellcheck="false"
                aria-autocomplete="list"
                aria-controls="picker-options"
                aria-expanded=move || has_list().to_string()
                aria-activedescendant=move || active_input().map(option_id)
                prop:value=query
                on:input=move |event| {
                    query.set(event_target_value(&event));
                    open.set(true);
                    active.set(0);
                }
                on:click=move |_| open.set(true)
                on:blur=move |_| close()
                on:keydown=on_key
            />
            // Pressing on the list must not take the focus, which would close it.
            <ul id="picker-options" class="popup" role="listbox" tabindex="-1" aria-label="Inputs" hidden=move || !has_list() on:mousedown=|event| event.prevent_default()>
                <For each=move || matches.get() key=|&input| input children=option />
            </ul>
            <Show when=move || open.get() && !has_list()>
                <p class="popup" role="status">"No other input matches."</p>
            </Show>
        </div>
    }
}

/// The inputs not yet shown that mention `query`. First come those called so, or whose label starts so.
fn search(patient: Patient, query: &str) -> Vec<usize> {
    let plain = |text: &str| text.to_lowercase().replace('₂', "2");
    let query = plain(query.trim());
    let mentions = |&index: &usize| {
        let input = &patient.inputs[index];
        !patient.shown.read().contains(&index)
            && [&input.label, &input.name, &input.help]
                .into_iter()
                .chain(&input.other_names)
                .any(|text| plain(text).contains(&query))
    };
    let mut found: Vec<usize> = (0..patient.inputs.len()).filter(mentions).collect();
    found.sort_by_key(|&index| {
        let input = &patient.inputs[index];
        let is_called_so = input.other_names.iter().any(|name| plain(name) == query);
        (!is_called_so, plain(&input.label).find(&query).map_or(2, |at| at.min(1)))
    });
    found
}
