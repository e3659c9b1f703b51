//! The parts of a form. Each shows a value that lives elsewhere, and reports edits to it.

use leptos::prelude::*;
use wasm_bindgen::JsCast;

thread_local! {
    /// How many boxes on the page hold text that was refused.
    static REFUSED: ArcRwSignal<usize> = ArcRwSignal::new(0);
}

/// While this holds, what the page shows is not what would be used.
pub fn has_refused_text() -> bool {
    REFUSED.with(|count| count.get() > 0)
}

/// Takes the text of the box that is being typed in, before its page goes.
pub fn finish_typing() {
    if let Some(element) = document()
        .active_element()
        .filter(|it| it.matches(".entry :is(input, textarea)") == Ok(true))
    {
        element.unchecked_into::<web_sys::HtmlElement>().blur().ok();
    }
}

/// Text that is taken when the user leaves the box, or presses Enter.
pub struct TextField {
    label: String,
    example: String,
    lines: usize,
}

pub fn text(label: &str) -> TextField {
    TextField { label: label.into(), example: String::new(), lines: 1 }
}

impl TextField {
    pub fn example(self, example: &str) -> Self {
        Self { example: format!("e.g. {example}"), ..self }
    }

    pub fn lines(self, lines: usize) -> Self {
        Self { lines, ..self }
    }

    /// `set` may refuse the text, which then stays in the box with the reason under it.
    pub fn bind(
        self,
        get: impl Fn() -> String + Send + Sync + 'static,
        set: impl Fn(&str) -> Result<(), String> + Send + Sync + 'static,
    ) -> AnyView {
        self.erased(
            Memo::new(move |_| get()),
            Callback::new(move |text: String| set(text.trim()).err()),
        )
    }

    fn erased(self, value: Memo<String>, set: Callback<String, Option<String>>) -> AnyView {
        let refusal = RwSignal::new(None::<String>);
        let refuse = move |reason: Option<String>| {
            let has_reason = usize::from(reason.is_some());
            let Some(earlier) = refusal.try_update(|own| std::mem::replace(own, reason)) else {
                return;
            };
            REFUSED.with(|count| {
                count.update(|count| *count = *count + has_reason - usize::from(earlier.is_some()))
            });
        };
        // The refused text is gone with its box, or once another value is put in it.
        on_cleanup(move || refuse(None));
        Effect::watch(move || value.track(), move |_, _, _| refuse(None), false);
        // A browser also reports a change as it removes the box.
        let take = move |event| {
            if let Some(reason) = set.try_run(event_target_value(&event)) {
                refuse(reason);
            }
        };
        let is_refused = move || refusal.read().is_some().to_string();
        let control = match self.lines {
            1 => view! { <input type="text" autocomplete="off" spellcheck="false" placeholder=self.example aria-invalid=is_refused prop:value=value on:change=take /> }.into_any(),
            lines => view! { <textarea rows=lines spellcheck="false" placeholder=self.example aria-invalid=is_refused prop:value=value on:change=take></textarea> }.into_any(),
        };
        view! {
            <div class="entry" class:wide={self.lines > 1}>
                <label><span>{self.label}</span>{control}</label>
                <p class="message refused" aria-live="polite">{refusal}</p>
            </div>
        }
        .into_any()
    }
}

/// A menu of values, each with its name.
pub fn choice<T: PartialEq + Clone + Send + Sync + 'static>(
    label: &str,
    options: Vec<(T, String)>,
    get: impl Fn() -> T + Send + Sync + 'static,
    set: impl Fn(T) + Send + Sync + 'static,
) -> AnyView {
    let (values, names): (Vec<T>, Vec<String>) = options.into_iter().unzip();
    let values = StoredValue::new(values);
    let chosen = Memo::new(move |_| {
        let current = get();
        values.read_value().iter().position(|value| *value == current)
    });
    let choose = move |index: usize| {
        if let Some(value) = values.with_value(|values| values.get(index).cloned()) {
            set(value);
        }
    };
    indexed(label.into(), names, chosen, Callback::new(choose))
}

fn indexed(
    label: String,
    names: Vec<String>,
    chosen: Memo<Option<usize>>,
    choose: Callback<usize>,
) -> AnyView {
    let option = |(index, name): (usize, String)| view! { <option value=index prop:selected=move || chosen.get() == Some(index)>{name}</option> };
    view! {
        <div class="entry">
            <label>
                <span>{label}</span>
                <select on:change=move |event| choose.run(event_target_value(&event).parse().unwrap_or(0))>
                    {names.into_iter().enumerate().map(option).collect_view()}
                </select>
            </label>
        </div>
    }
    .into_any()
}

pub fn tick(
    label: impl IntoAny,
    get: impl Fn() -> bool + Send + Sync + 'static,
    set: impl Fn(bool) + Send + Sync + 'static,
) -> AnyView {
    fn erased(label: AnyView, is_ticked: Signal<bool>, set: Callback<bool>) -> AnyView {
        view! {
            <label class="tick">
                <input type="checkbox" prop:checked=is_ticked on:change=move |event| set.run(event_target_checked(&event)) />
                {label}
            </label>
        }
        .into_any()
    }
    erased(label.into_any(), Signal::derive(get), Callback::new(set))
}
