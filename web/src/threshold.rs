//! The one threshold, which the Calculator and Model pages share.

use leptos::prelude::*;
use riskglass_core::text::{Readings, percent_point};
use riskglass_stats::THRESHOLD_STEPS;

use crate::session::session;
use crate::ui::controls::button;
use crate::ui::{focus, while_true};

pub fn threshold_slider() -> AnyView {
    let (own, threshold) = (session().model.threshold, session().threshold);
    let shown = move || percent_point(threshold.get()).to_string();
    let reset = move || {
        button("link", format!("Reset to {}%", percent_point(own)), move || {
            threshold.set(own);
            focus("threshold".into());
        })
    };
    view! {
        <div class="threshold">
            <label for="threshold">"Threshold"</label>
            {while_true(move || threshold.get() != own, reset)}
            {percent_box("Threshold in percent", threshold, own)}
            <input
                id="threshold"
                type="range"
                min="1"
                max="99"
                aria-valuetext=move || format!("{}%", shown())
                prop:value=shown
                on:input=move |event| read_percent(&event_target_value(&event)).into_iter().for_each(|value| threshold.set(value))
            />
        </div>
    }
    .into_any()
}

/// A box for a share, typed as a percentage. Typing the figure that `usual` is shown as gives it exactly.
pub fn percent_box(label: &'static str, value: RwSignal<f64>, usual: f64) -> AnyView {
    // What was typed, and the value that it left. It is dropped once something else changes that.
    let typed = RwSignal::new(None::<(String, f64)>);
    let typed_text =
        move || typed.get().filter(|(_, left)| *left == value.get()).map(|(text, _)| text);
    let is_refused = move || typed_text().is_some_and(|text| read_percent(&text).is_none());
    let shown = move || percent_point(value.get()).to_string();
    // The value before this run of keys, since the 15 of "150" must not outlast the 0.
    let before_typing = StoredValue::new(usual);
    let take = move |event| {
        let text = event_target_value(&event);
        let goes_on = untrack(typed_text)
            .is_some_and(|last| text.starts_with(&last) || last.starts_with(&text));
        if !goes_on {
            before_typing.set_value(value.get_untracked());
        }
        let share = match read_percent(&text) {
            Some(share) if percent_point(share) == percent_point(usual) => usual,
            Some(share) => share,
            None => before_typing.get_value(),
        };
        value.set(share);
        typed.set(Some((text, share)));
    };

    view! {
        <span class="number percent">
            <input
                type="text"
                inputmode="decimal"
                autocomplete="off"
                aria-label=label
                aria-invalid=move || is_refused().to_string()
                prop:value=move || typed_text().unwrap_or_else(shown)
                on:input=take
                on:blur=move |_| { typed.try_update(|typed| typed.take_if(|(text, _)| text.trim().is_empty() || read_percent(text).is_some())); }
            />
            <span class="unit">"%"</span>
        </span>
        <p class="message refused" aria-live="polite">
            {move || is_refused().then(|| format!("Enter a number from 0.1 to 99.9. It is still {}%.", shown()))}
        </p>
    }
    .into_any()
}

/// A share, to the steps at which a model's counts are known.
pub fn read_percent(text: &str) -> Option<f64> {
    let steps = f64::from(THRESHOLD_STEPS);
    let share =
        (Readings::of(text.trim_end_matches('%'))?.unambiguous()? / 100.0 * steps).round() / steps;
    (share > 0.0 && share < 1.0).then_some(share)
}
