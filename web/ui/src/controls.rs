//! Buttons, switches, menus and sliders.

use std::time::Duration;

use leptos::prelude::*;

use crate::host;

pub fn button(
    class: &'static str,
    label: impl Into<Signal<String>>,
    on_click: impl Fn() + Send + Sync + 'static,
) -> AnyView {
    fn erased(
        class: &'static str,
        label: Signal<String>,
        on_click: Box<dyn Fn() + Send + Sync>,
    ) -> AnyView {
        view! { <button class=class on:click=move |_| on_click()>{label}</button> }.into_any()
    }
    erased(class, label.into(), Box::new(on_click))
}

/// Copies what `forms` gives, as [`host::copy`] takes it, and says for a while whether that worked.
pub fn copy_button(
    class: &'static str,
    label: &'static str,
    forms: impl Fn() -> Vec<(&'static str, String)> + Send + Sync + 'static,
) -> AnyView {
    let shown = RwSignal::new(label);
    let copy = move || {
        let forms = forms();
        if forms.is_empty() {
            return shown.set("Not ready yet. Try again");
        }
        leptos::task::spawn_local(async move {
            let borrowed: Vec<(&str, &str)> =
                forms.iter().map(|(media_type, content)| (*media_type, &**content)).collect();
            shown.try_set(
                host::copy(&borrowed).await.map_or("The browser refused to copy", |()| "Copied"),
            );
            set_timeout(move || _ = shown.try_set(label), Duration::from_secs(3));
        });
    };
    view! { <span aria-live="polite">{button(class, Signal::derive(move || shown.get().to_owned()), copy)}</span> }.into_any()
}

/// A row of buttons, of which at most one is pressed.
pub fn segments(
    label: &'static str,
    options: &[&str],
    pressed: Signal<Option<usize>>,
    press: Callback<usize>,
) -> AnyView {
    let segment = |(index, option): (usize, &&str)| {
        view! {
            <button aria-pressed=move || (pressed.get() == Some(index)).to_string() on:click=move |_| press.run(index)>
                {option.to_string()}
            </button>
        }
    };
    view! { <div class="segments" role="group" aria-label=label>{options.iter().enumerate().map(segment).collect_view()}</div> }.into_any()
}

/// Segments that choose an index.
pub fn switch(label: &'static str, options: &[&str], chosen: RwSignal<usize>) -> AnyView {
    segments(
        label,
        options,
        Signal::derive(move || Some(chosen.get())),
        Callback::new(move |index| chosen.set(index)),
    )
}

pub fn menu(label: &'static str, options: Vec<String>, chosen: RwSignal<usize>) -> AnyView {
    let id = control_id(label);
    let option = |(index, text): (usize, String)| view! { <option value=index selected=move || chosen.get() == index>{text}</option> };
    view! {
        <div class="labelled">
            <label for=id.clone()>{label}</label>
            <select id=id on:change=move |event| chosen.set(event_target_value(&event).parse().unwrap_or(0))>
                {options.into_iter().enumerate().map(option).collect_view()}
            </select>
        </div>
    }
    .into_any()
}

/// `shown` is the value in words.
pub fn slider(
    label: &'static str,
    [min, max]: [usize; 2],
    value: RwSignal<usize>,
    shown: Signal<String>,
) -> AnyView {
    let id = control_id(label);
    view! {
        <div class="labelled slider">
            <label for=id.clone()>{label}</label>
            <input
                id=id
                type="range"
                min=min
                max=max
                aria-valuetext=shown
                prop:value=move || value.get().to_string()
                on:input=move |event| value.set(event_target_value(&event).parse().unwrap_or(min))
            />
            <strong aria-hidden="true">{shown}</strong>
        </div>
    }
    .into_any()
}

fn control_id(label: &str) -> String {
    label.to_lowercase().replace(' ', "-")
}
