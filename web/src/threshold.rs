//! The one threshold, which the Calculator and Model pages share.

use leptos::prelude::*;
use riskglass_core::number::{Readings, percent_point};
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
            {percent_box("Threshold in percent", threshold)}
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

/// A box for a share, typed as a percentage.
pub fn percent_box(label: &'static str, value: RwSignal<f64>) -> AnyView {
    // What is in the box while it is being edited.
    let draft = RwSignal::new(None::<String>);
    let is_refused =
        move || draft.read().as_deref().is_some_and(|text| read_percent(text).is_none());
    let shown = move || percent_point(value.get()).to_string();
    view! {
        <span class="number percent">
            <input
                type="text"
                inputmode="decimal"
                autocomplete="off"
                aria-label=label
                aria-invalid=move || is_refused().to_string()
                prop:value=move || draft.get().unwrap_or_else(shown)
                on:input=move |event| {
                    let text = event_target_value(&event);
                    read_percent(&text).into_iter().for_each(|share| value.set(share));
                    draft.set(Some(text));
                }
                on:blur=move |_| { draft.try_set(None); }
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
