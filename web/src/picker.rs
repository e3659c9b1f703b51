//! A searchable list to choose from: an ARIA combobox.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::ui::dynamic;

pub struct Picker {
    /// Starts the ids of its elements.
    pub id: &'static str,
    pub label: &'static str,
    /// What the options are, in the plural.
    pub list_label: &'static str,
    /// Said in place of an empty list.
    pub no_match: Signal<String>,
    pub search: Callback<String, Vec<Found>>,
    /// Runs as the box takes the focus.
    pub prepare: Callback<()>,
    pub pick: Callback<usize>,
}

#[derive(Clone, PartialEq)]
pub struct Found {
    /// What [`Picker::pick`] is given.
    pub index: usize,
    pub label: String,
    /// May be empty.
    pub detail: String,
}

impl Picker {
    pub fn view(self) -> AnyView {
        let Self { id, label, list_label, no_match, search, prepare, pick } = self;
        let (query, is_open) = (RwSignal::new(String::new()), RwSignal::new(false));
        let matches = Memo::new(move |_| search.run(query.get()));
        // A position within `matches`.
        let position = RwSignal::new(0_usize);
        let active =
            move || matches.read().get(position.get()).map(|it| it.index).filter(|_| is_open.get());
        let option_id = move |index: usize| format!("{id}-{index}");
        let close = move || {
            is_open.set(false);
            query.set(String::new());
            position.set(0);
        };
        let pick = move |index| {
            close();
            pick.run(index);
        };
        let on_key = move |event: KeyboardEvent| {
            let count = matches.read().len().max(1);
            match (event.key().as_str(), active()) {
                ("ArrowDown" | "ArrowUp", None) => is_open.set(true),
                ("ArrowDown", _) => position.update(|at| *at = (*at + 1) % count),
                ("ArrowUp", _) => position.update(|at| *at = (*at + count - 1) % count),
                ("Enter", Some(index)) => pick(index),
                ("Escape", _) => close(),
                _ => return,
            }
            event.prevent_default();
        };
        Effect::new(move |_| {
            let nearest = ScrollIntoViewOptions::new();
            nearest.set_block(ScrollLogicalPosition::Nearest);
            let option = document().get_element_by_id(&option_id(active()?))?;
            option.scroll_into_view_with_scroll_into_view_options(&nearest);
            Some(())
        });
        let option = move |Found { index, label, detail }| {
            view! {
                <li id=option_id(index) role="option" aria-selected=move || (active() == Some(index)).to_string() on:click=move |_| pick(index)>
                    {label}
                    {(!detail.is_empty()).then(|| view! { <small>{detail}</small> })}
                </li>
            }
        };
        let has_list = move || is_open.get() && !matches.read().is_empty();
        let apology = move || {
            (is_open.get() && !has_list())
                .then(|| view! { <p class="popup" role="status">{no_match}</p> }.into_any())
        };
        view! {
            <div class="picker">
                <input
                    type="text"
                    role="combobox"
                    aria-label=label
                    placeholder=label
                    autocomplete="off"
                    spellcheck="false"
                    aria-autocomplete="list"
                    aria-controls=format!("{id}-options")
                    aria-expanded=move || has_list().to_string()
                    aria-activedescendant=move || active().map(option_id)
                    prop:value=query
                    on:input=move |event| {
                        query.set(event_target_value(&event));
                        is_open.set(true);
                        position.set(0);
                    }
                    on:focus=move |_| prepare.run(())
                    on:click=move |_| is_open.set(true)
                    on:blur=move |_| close()
                    on:keydown=on_key
                />
                // Pressing on the list must not take the focus, which would close it.
                <ul id=format!("{id}-options") class="popup" role="listbox" tabindex="-1" aria-label=list_label hidden=move || !has_list() on:mousedown=|event| event.prevent_default()>
                    <For each=move || matches.get() key=|found| found.index children=option />
                </ul>
                {dynamic(apology)}
            </div>
        }
        .into_any()
    }
}
