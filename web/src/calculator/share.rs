//! Links that carry a patient. The values are in the fragment, which a browser never sends.

use leptos::prelude::*;
use leptos::task::spawn_local;
use riskglass_core::units::{Entry, Unit};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::UrlSearchParams;

use crate::route::Route;
use crate::session::{Session, session};
use crate::threshold::read_percent;
use crate::ui::controls::button;
use crate::ui::{focus, live, paragraph, while_true};

/// Keys are these prefixes and an input's name, or `threshold` or `model`.
const VALUE: &str = "in.";
const UNIT: &str = "unit.";
const CONFIRMED: &str = "sure.";
const MAX_LENGTH: usize = 100_000;

fn link(Session { model, patient, threshold, .. }: Session) -> Option<String> {
    let query = UrlSearchParams::new().ok()?;
    for (input, entry) in model
        .inputs
        .iter()
        .zip(patient.entries.read().iter())
        .filter(|(_, entry)| !entry.text.trim().is_empty())
    {
        query.append(&format!("{VALUE}{}", input.name), entry.text.trim());
        if let Some(number) =
            input.in_unit(entry.unit).as_number().filter(|number| !number.unit.is_empty())
        {
            query.append(&format!("{UNIT}{}", input.name), &number.unit);
        }
        if input.read_entry(entry) != input.read_entry(&Entry { confirmed: false, ..entry.clone() })
        {
            query.append(&format!("{CONFIRMED}{}", input.name), "1");
        }
    }
    if threshold.get() != model.threshold {
        query.append(
            "threshold",
            &riskglass_core::number::percent_point(threshold.get()).to_string(),
        );
    }
    query.append("model", &model.fingerprint);
    let address = window().location().href().ok()?;
    Some(format!(
        "{}{}?{}",
        address.split('#').next()?,
        Route::Calculator.href(),
        String::from(query.to_string())
    ))
}

/// Puts a link's patient in the form. Returns what the reader should know about it.
fn open(Session { model, patient, threshold, .. }: Session, query: &str) -> Vec<String> {
    let Some(query) =
        (query.len() <= MAX_LENGTH).then(|| UrlSearchParams::new_with_str(query).ok()).flatten()
    else {
        patient.clear();
        return vec!["This link is too long to be a patient, and was not opened.".into()];
    };
    let mut notes = Vec::new();
    match query.get("model") {
        Some(fingerprint) if fingerprint == model.fingerprint => {}
        Some(fingerprint) if fingerprint.len() == model.fingerprint.len() => {
            notes.push(
                "This link was made with another model, so the sender saw a different result."
                    .into(),
            );
        }
        _ => notes
            .push("This link may have been cut short. Check its values with the sender.".into()),
    }
    let mut entries = vec![Entry::default(); model.inputs.len()];
    for key in query.keys().into_iter().filter_map(|key| key.ok()?.as_string()) {
        let Some(name) = key.strip_prefix(VALUE) else { continue };
        let Some(index) = model.inputs.iter().position(|input| input.name == name) else {
            notes.push(format!("This model has no input “{name}”, so that value was left out."));
            continue;
        };
        let (input, stated) = (&model.inputs[index], query.get(&format!("{UNIT}{name}")));
        let is_stated = |unit: &Unit| {
            stated.is_none()
                || input.in_unit(*unit).as_number().map(|number| &number.unit) == stated.as_ref()
        };
        match [Unit::Own, Unit::Other].into_iter().find(is_stated) {
            Some(unit) => {
                entries[index] = Entry {
                    text: query.get(&key).unwrap_or_default(),
                    unit,
                    confirmed: query.has(&format!("{CONFIRMED}{name}")),
                };
                patient.units.write()[index] = unit;
            }
            None => notes.push(format!(
                "{} is in {}, which this model does not know, so it was left out.",
                input.label,
                stated.unwrap_or_default()
            )),
        }
    }
    patient.load(entries);
    let shared = query.get("threshold").map(|text| read_percent(&text));
    notes.extend(
        (shared == Some(None)).then(|| {
            "The link’s threshold is not a percentage, so the model’s own is used.".into()
        }),
    );
    threshold.set(shared.flatten().unwrap_or(model.threshold));
    notes
}

/// Opens each link that is navigated to. Once its patient is edited, the link leaves the address
/// bar, so that the two never disagree.
pub fn follow_shared_links(fragment: ReadSignal<String>) -> RwSignal<Vec<String>> {
    let (session, notes) = (session(), RwSignal::new(Vec::new()));
    let opened = StoredValue::new(None);
    Effect::new(move || {
        if let Some((_, query)) = fragment.read().split_once('?') {
            notes.set(untrack(|| open(session, query)));
            opened.set_value(Some(session.patient.entries.get_untracked()));
        }
    });
    Effect::new(move || {
        let entries = session.patient.entries.read();
        if opened.read_value().as_ref().is_some_and(|opened| *opened != *entries) {
            opened.set_value(None);
            notes.set(Vec::new());
            window()
                .history()
                .and_then(|history| {
                    history.replace_state_with_url(
                        &JsValue::NULL,
                        "",
                        Some(&Route::Calculator.href()),
                    )
                })
                .ok();
        }
    });
    notes
}

/// The button that asks for a link, and the panel that then shows it.
pub fn controls() -> (AnyView, AnyView) {
    let (session, is_open) = (session(), RwSignal::new(false));
    let toggle = move |_| {
        is_open.update(|open| *open = !*open);
        focus("share-link".into());
    };
    let panel = move || {
        let link = Memo::new(move |_| link(session).unwrap_or_default());
        let copied = RwSignal::new(None::<(String, bool)>);
        let copy = move || {
            let (text, clipboard) = (link.get(), window().navigator().clipboard());
            spawn_local(async move {
                let succeeded = !clipboard.is_undefined()
                    && JsFuture::from(clipboard.write_text(&text)).await.is_ok();
                copied.try_set(Some((text, succeeded)));
            });
        };
        let status = move || match copied.get().filter(|(text, _)| *text == link.get()) {
            Some((_, true)) => "Copied.".into(),
            Some((_, false)) => {
                "This browser would not copy it. Select the link and copy it yourself.".into()
            }
            None => String::new(),
        };
        view! {
            <section class="card share" aria-label="Share">
                <input
                    id="share-link"
                    type="text"
                    readonly
                    aria-label="Link to this patient"
                    prop:value=link
                    on:focus={|event| event_target::<web_sys::HtmlInputElement>(&event).select()}
                />
                {button("", "Copy", copy)}
                {paragraph("quiet", "The link holds the values that you entered. No server sees them, but anyone who has the link does.")}
                {live("quiet", status)}
            </section>
        }
        .into_any()
    };
    (view! { <button aria-expanded=move || is_open.get().to_string() on:click=toggle>"Share"</button> }.into_any(), while_true(move || is_open.get(), panel))
}
