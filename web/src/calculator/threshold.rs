//! The threshold's slider, and what that threshold finds and misses.

use leptos::prelude::*;
use riskglass_core::number::{Readings, percent_point};

use crate::engine::Engine;
use crate::words;

#[component]
pub fn ThresholdControl(threshold: RwSignal<f64>) -> impl IntoView {
    let model = expect_context::<Engine>().model;
    let shown = move || percent_point(threshold.get()).to_string();
    // What is in the box while it is being edited.
    let draft = RwSignal::new(None::<String>);
    let is_refused =
        move || draft.read().as_deref().is_some_and(|text| read_percent(text).is_none());
    let set =
        move |text: &str| read_percent(text).into_iter().for_each(|value| threshold.set(value));
    view! {
        <div class="threshold">
            <div class="threshold-head">
                <label for="threshold">"Threshold"</label>
                <Show when=move || threshold.get() != model.threshold>
                    <button class="link" on:click=move |_| threshold.set(model.threshold)>
                        {format!("Reset to {}%", percent_point(model.threshold))}
                    </button>
                </Show>
                <span class="number">
                    <input
                        type="text"
                        inputmode="decimal"
                        autocomplete="off"
                        aria-label="Threshold in percent"
                        aria-describedby="threshold-message"
                        aria-invalid=move || is_refused().to_string()
                        prop:value=move || draft.get().unwrap_or_else(shown)
                        on:input=move |event| {
                            let text = event_target_value(&event);
                            set(&text);
                            draft.set(Some(text));
                        }
                        on:blur=move |_| draft.set(None)
                    />
                    <span class="unit">"%"</span>
                </span>
            </div>
            <input
                id="threshold"
                type="range"
                min="1"
                max="99"
                aria-valuetext=move || format!("{}%", shown())
                prop:value=shown
                on:input=move |event| set(&event_target_value(&event))
            />
            <p id="threshold-message" class="message refused" aria-live="polite">
                {move || is_refused().then(|| format!("Enter a number between 0 and 100. The threshold is still {}%.", shown()))}
            </p>
            <Consequences threshold />
        </div>
    }
}

fn read_percent(text: &str) -> Option<f64> {
    let percent = Readings::of(text.trim_end_matches('%'))?.unambiguous()?;
    (percent > 0.0 && percent < 100.0).then_some(percent / 100.0)
}

#[component]
fn Consequences(threshold: RwSignal<f64>) -> impl IntoView {
    let model = expect_context::<Engine>().model;
    let Some(performance) = &model.card.performance else {
        return view! { <p class="quiet">"This model holds no outcomes, so what a threshold finds and misses is not known."</p> }.into_any();
    };
    let [with_event, without_event] = words::outcomes(model);
    let group = move |who: &str, flagged: Signal<f64>, [hit, other]: [&'static str; 2]| {
        view! {
            <li>
                <span>{format!("Of 100 who {who}: ")}</span>
                <span><strong>{flagged}</strong>{format!(" {hit}, ")}<strong>{move || 100.0 - flagged.get()}</strong>{format!(" {other}")}</span>
                <span class="meter" aria-hidden="true"><span style:width=move || format!("{}%", flagged.get())></span></span>
            </li>
        }
    };
    let per_hundred = move |share: fn(riskglass_core::card::OperatingPoint) -> f64| {
        Signal::derive(move || {
            performance.at(threshold.get()).map_or(0.0, |point| (100.0 * share(point)).round())
        })
    };
    view! {
        <ul class="consequences" aria-label="What this threshold finds and misses">
            {group(with_event, per_hundred(|point| point.sensitivity), ["found", "missed"])}
            {group(without_event, per_hundred(|point| 1.0 - point.specificity), ["flagged", "cleared"])}
        </ul>
        <p class="quiet">{format!("From {}.", performance.method)}</p>
    }
    .into_any()
}
