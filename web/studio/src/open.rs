//! The first step: a file, a sample, or something stored.

use leptos::prelude::*;
use leptos::task::spawn_local;
use riskglass_core::model::Listing;
use riskglass_studio_worker::tables::Purpose;
use riskglass_ui::{catalogue, group, host, page_title, paragraph};
use wasm_bindgen::JsValue;

use crate::app::Step;
use crate::import;
use crate::parts::{TABLE_KINDS, action, afresh, card, drop_zone};
use crate::publish::save;
use crate::samples::{SAMPLES, Sample};
use crate::settings::settings_file_name;
use crate::state::{Studio, studio};
use crate::store::{Saved, Store};

pub fn page() -> AnyView {
    let studio = studio();
    let kinds = &format!("{TABLE_KINDS} Or a riskglass model (.rgm) or recipe (.toml).");
    let sample = |sample: Sample| {
        entry(
            sample.name,
            sample.about.into(),
            vec![(
                "Open",
                Callback::new(move |()| studio.work.run("Reading", sample.open(studio))),
            )],
        )
    };
    let samples = card("Or try a sample", vec![list(SAMPLES.map(sample).into()), credit()]);
    (
        page_title("Make a calculator of your own", "From a cohort spreadsheet to a validated model that you can publish. No file leaves this device.".into(), ()),
        group("stack", vec![drop_zone("Drop a spreadsheet here", kinds, Purpose::Learn), group("halves", vec![group("stack", vec![samples, import::invitation()]), stored(studio)])]),
    )
        .into_any()
}

fn credit() -> AnyView {
    view! { <p class="quiet">"Public data, with "<a href="data/NOTICE.md" download>"their sources and terms"</a>"."</p> }.into_any()
}

fn list(entries: Vec<AnyView>) -> AnyView {
    view! { <ul class="entries">{entries}</ul> }.into_any()
}

fn entry(name: &str, detail: String, actions: Vec<(&'static str, Callback<()>)>) -> AnyView {
    let button = |(label, act): (&'static str, Callback<()>)| {
        action("", label, || true, move || act.run(()))
    };
    view! {
        <li aria-label=name.to_owned()>
            <div><strong>{name.to_owned()}</strong><p class="quiet">{detail}</p></div>
            {actions.into_iter().map(button).collect_view()}
        </li>
    }
    .into_any()
}

fn stored(studio: Studio) -> AnyView {
    let store = |store: Store| {
        let all = RwSignal::new(Vec::new());
        Effect::new(move || {
            studio.stored.track();
            spawn_local(async move { drop(all.try_set(store.all().await.unwrap_or_default())) });
        });
        move || all.get().into_iter().map(move |saved| saved_entry(studio, store, saved))
    };
    let (models, reviews) = (store(Store::Models), store(Store::Reviews));
    let own = move || {
        let listings = studio.listings.get();
        if listings.is_empty() {
            let purpose = "Score a spreadsheet with it, or validate it on your cohort.";
            return vec![site_entry(
                studio,
                catalogue::first_id(),
                "This site’s model",
                purpose.into(),
            )];
        }
        let listed = |it: Listing| {
            site_entry(studio, it.id, &it.title, format!("On this site · {}", it.source))
        };
        listings.into_iter().map(listed).collect()
    };
    let entries = afresh(move || Some(list(models().chain(reviews()).chain(own()).collect())));
    card(
        "On this device",
        vec![
            entries,
            paragraph(
                "quiet",
                "Models and review settings are kept in this browser. Patients’ rows never are.",
            ),
        ],
    )
}

fn site_entry(studio: Studio, id: String, name: &str, detail: String) -> AnyView {
    let open = move |()| {
        let file = catalogue::download(&id);
        studio.work.run("Opening", async move {
            studio.open_model(&file.await?.to_vec()).await?;
            host::show_model(None);
            Step::Evaluate.go();
            Ok(())
        });
    };
    entry(name, detail, vec![("Open", Callback::new(open))])
}

fn saved_entry(studio: Studio, store: Store, saved: Saved) -> AnyView {
    let time = String::from(
        js_sys::Date::new(&saved.time.into()).to_locale_string("sv", &JsValue::UNDEFINED),
    );
    let (detail, name) = (
        format!("{} · {}", saved.detail, time.rsplit_once(':').map_or("", |(minute, _)| minute)),
        saved.name.clone(),
    );
    let saved = StoredValue::new(saved);
    let delete = move |()| {
        let Saved { key, name, .. } = saved.get_value();
        if window().confirm_with_message(&format!("Delete “{name}” from this device?")) != Ok(true)
        {
            return;
        }
        studio.work.run("Deleting", async move {
            store.delete(&key).await.ok_or("the browser would not delete it")?;
            if host::shown_model() == Some(key) {
                studio.model.set(None);
                host::show_model(None);
            }
            studio.stored.notify();
            Ok(())
        })
    };
    let open = move |()| {
        let file = saved.get_value().file;
        studio.work.run("Opening", async move {
            studio.keep_model(&file).await.map(|()| Step::Evaluate.go())
        })
    };
    let download = move |()| {
        let Saved { name, file, .. } = saved.get_value();
        studio.work.run("Writing", async move { save(&settings_file_name(&name), &file) })
    };
    let apply = move |()| {
        let file = saved.get_value().file;
        studio.work.run("Reading", async move {
            studio.set_recipe(studio.fit_recipe(&file).await?).await?;
            studio.remember();
            Step::Review.go();
            Ok(())
        })
    };
    match store {
        Store::Models => entry(
            &name,
            detail,
            vec![("Open", Callback::new(open)), ("Delete", Callback::new(delete))],
        ),
        Store::Reviews => {
            let mut actions =
                vec![("Download", Callback::new(download)), ("Delete", Callback::new(delete))];
            if studio.outline().is_some() {
                actions.insert(0, ("Apply", Callback::new(apply)));
            }
            entry(&format!("Settings for {name}"), detail, actions)
        }
    }
}
