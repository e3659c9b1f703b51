//! Keeps open the model that the address names: one of the site's, or the one that Studio has.

use js_sys::Uint8Array;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::calculator::model_for_link;
use crate::engine::Engine;
use crate::route::{CHOSEN, Route};
use crate::ui::{catalogue, host};

#[derive(Clone, PartialEq)]
pub enum Source {
    /// With its id.
    Site(String),
    Studio,
}

#[derive(Clone, Copy)]
pub struct Opener {
    pub source: RwSignal<Option<Source>>,
    pub engine: RwSignal<Option<Engine>>,
    pub failure: RwSignal<Option<String>>,
    from_studio: StoredValue<Option<Uint8Array>, LocalStorage>,
    /// Counts up, so that a model which arrives late is known to be no longer wanted.
    closings: StoredValue<usize>,
}

impl Opener {
    /// Call this before anything else follows the address, so that no link goes to the last model.
    pub fn start() -> Self {
        let opener = Self {
            source: RwSignal::new(None),
            engine: RwSignal::new(None),
            failure: RwSignal::new(None),
            from_studio: StoredValue::new_local(None),
            closings: StoredValue::new(0),
        };
        window_event_listener(leptos::ev::hashchange, move |_| opener.follow_address());
        host::on_show_model(move |file| {
            opener.from_studio.set_value(file);
            let is_elsewhere = !Route::of(&fragment()).shows_a_model();
            if is_elsewhere || opener.source.get_untracked() == Some(Source::Studio) {
                opener.close();
            }
            opener.follow_address();
        });
        // Studio keeps the model that was open before a reload.
        if host::shown_model().is_some() {
            host::load_studio();
        }
        if host::shown_model().is_none() || catalogue::split_address(&fragment()).0.is_some() {
            opener.follow_address();
        }
        opener
    }

    fn follow_address(self) {
        let (fragment, current) = (fragment(), self.source.get_untracked());
        if !Route::of(&fragment).shows_a_model() && current.is_some() {
            return;
        }
        let id = catalogue::split_address(&fragment).0.map(String::from);
        CHOSEN.with(|chosen| chosen.set(id.clone()));
        let source = match (id, fragment.split_once('?')) {
            (Some(id), _) => Source::Site(id),
            (None, _) if self.from_studio.read_value().is_some() => Source::Studio,
            (None, Some((_, query))) if catalogue::exists() => return self.redirect(query.into()),
            (None, _) => Source::Site(catalogue::first_id()),
        };
        if current.as_ref() != Some(&source) {
            self.open(source);
        }
    }

    /// Sends a link that names no calculator to the one that it was made for.
    fn redirect(self, query: String) {
        let closings = self.close();
        spawn_local(async move {
            let listings = catalogue::listings().await.unwrap_or_default();
            let id = model_for_link(&query, &listings).unwrap_or_else(catalogue::first_id);
            if self.closings.get_value() == closings {
                let address = format!("{}?{query}", Route::Calculator.href_for(Some(&id)));
                window().location().replace(&address).ok();
            }
        });
    }

    fn close(self) -> usize {
        self.source.set(None);
        self.failure.set(None);
        if let Some(engine) = self.engine.try_update(Option::take).flatten() {
            engine.stop();
        }
        *self.closings.write_value() += 1;
        self.closings.get_value()
    }

    fn open(self, source: Source) {
        let closings = self.close();
        self.source.set(Some(source.clone()));
        let file = async move {
            match source {
                Source::Site(id) => catalogue::download(&id).await,
                Source::Studio => self.from_studio.get_value().ok_or_else(String::new),
            }
        };
        spawn_local(async move {
            let started = Engine::start(file, self.failure).await;
            match (started, self.closings.get_value() == closings) {
                (Ok(engine), true) => self.engine.set(Some(engine)),
                (Ok(outdated), false) => outdated.stop(),
                (Err(problem), true) => self.failure.set(Some(problem)),
                (Err(_), false) => {}
            }
        });
    }

    pub fn try_again(self) {
        if let Some(source) = self.source.get_untracked() {
            self.open(source);
        }
    }
}

fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}
