//! Links that carry a patient. The values are in the fragment, which a browser never sends.

use leptos::prelude::*;
use leptos::task::spawn_local;
use riskglass_core::input::units::{Entry, Unit};
use riskglass_core::model::Listing;
use wasm_bindgen::JsValue;
use web_sys::UrlSearchParams;

use crate::route::Route;
use crate::session::{Session, session};
use crate::threshold::read_percent;
use crate::ui::controls::button;
use crate::ui::{focus, host, live, paragraph, while_true};

/// Keys are these prefixes and an input's name, or `threshold` or `at`. A link that is made here starts
/// with `shared` and ends with `model`, which shows whether it has been cut short.
const VALUE: &str = "in.";
const UNIT: &str = "unit.";
const CONFIRMED: &str = "sure.";
const MAX_LENGTH: usize = 100_000;

fn link(Session { model, id, patient, threshold, .. }: Session) -> Option<String> {
    let query = UrlSearchParams::new().ok()?;
    query.append("shared", "1");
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
        query
            .append("threshold", &riskglass_core::text::percent_point(threshold.get()).to_string());
    }
    if let Some(horizon) = patient.horizon.get() {
        query.append("at", &horizon.to_string());
    }
    query.append("model", &model.fingerprint);
    let address = window().location().href().ok()?;
    Some(format!(
        "{}{}?{}",
        address.split('#').next()?,
        Route::Calculator.href_for(id),
        String::from(query.to_string())
    ))
}

/// The id of the model that made a link or, failing that, of the first that has most of its inputs.
pub fn model_for_link(query: &str, listings: &[Listing]) -> Option<String> {
    let query = UrlSearchParams::new_with_str(query).ok()?;
    let fit = |listing: &Listing| {
        let known = listing.inputs.iter().filter(|name| query.has(&format!("{VALUE}{name}")));
        (query.get("model").as_ref() == Some(&listing.fingerprint), known.count())
    };
    Some(listings.iter().rev().max_by_key(|listing| fit(listing))?.id.clone())
}

/// Puts a link's patient in the form. Returns what the reader should know about it.
fn open(session: Session, query: &str) -> Vec<String> {
    let Session { model, patient, threshold, before_link, .. } = session;
    before_link.write().get_or_insert((patient.units.get(), threshold.get()));
    let Some(query) =
        (query.len() <= MAX_LENGTH).then(|| UrlSearchParams::new_with_str(query).ok()).flatten()
    else {
        session.replace_patient(&vec![Entry::default(); model.inputs.len()]);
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
        None if !query.has("shared") => notes
            .push("These values were filled in by a link. Check them against their source.".into()),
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
    session.replace_patient(&entries);
    let horizon =
        query.get("at").map(|text| text.parse().ok().filter(|time| model.horizons.contains(time)));
    if horizon == Some(None) {
        notes.push("This model has no such horizon as the link’s, so its own is used.".into());
    }
    patient.horizon.set(horizon.flatten().filter(|&time| Some(time) != model.card.horizon_time()));
    let shared = query.get("threshold").map(|text| read_percent(&text));
    if shared == Some(None) {
        notes.push("The link’s threshold is not a percentage, so the model’s own is used.".into());
    }
    threshold.set(shared.flatten().unwrap_or(model.threshold));
    notes
}

/// Opens each link once. After any edit it leaves the address bar, so that the two never disagree.
pub fn follow_shared_links(fragment: ReadSignal<String>) {
    let session @ Session { patient, threshold, link_notes, .. } = session();
    let opened = StoredValue::new(None);
    Effect::new(move || {
        fragment.track();
        let Some(query) = query_in_address().filter(|_| !session.engine.is_stopped()) else {
            return;
        };
        if window().history().and_then(|history| history.state()) == Ok(this_visit()) {
            return leave_address();
        }
        untrack(|| {
            link_notes.set(open(session, &query));
            opened
                .set_value(Some((patient.entries.get(), (threshold.get(), patient.horizon.get()))));
        });
        // Coming back to this entry of the history must not open the link again.
        window().history().and_then(|history| history.replace_state(&this_visit(), "")).ok();
    });
    Effect::new(move || {
        let (entries, settings) = (patient.entries.get(), (threshold.get(), patient.horizon.get()));
        let Some((linked_entries, linked_settings)) = opened.get_value() else { return };
        if entries != linked_entries {
            opened.set_value(None);
            link_notes.set(Vec::new());
        }
        if entries != linked_entries || settings != linked_settings {
            leave_address();
        }
    });
}

/// Differs after a reload, which loses the patient, and so must open the link again.
fn this_visit() -> JsValue {
    thread_local!(static STARTED: f64 = js_sys::Date::now());
    STARTED.with(|&started| started.into())
}

fn query_in_address() -> Option<String> {
    Some(window().location().hash().ok()?.split_once('?')?.1.into())
}

fn leave_address() {
    if query_in_address().is_some() {
        let address = Route::Calculator.href();
        window()
            .history()
            .and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&address)))
            .ok();
    }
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
            let text = link.get();
            spawn_local(async move {
                let succeeded = host::copy(&[("text/plain", &text)]).await.is_some();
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
