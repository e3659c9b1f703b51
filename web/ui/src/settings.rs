//! The reader's preferences, which are the only things stored, and the screen's own.

use leptos::prelude::*;
use riskglass_charts::Palette;
use wasm_bindgen::prelude::*;
use web_sys::AddEventListenerOptions;

#[derive(Clone, Copy)]
pub struct Settings {
    dark: RwSignal<bool>,
    pub pixel_ratio: RwSignal<f64>,
    /// Blue raises and red lowers.
    pub swapped: RwSignal<Option<bool>>,
    /// `None` until the reader chooses, which leaves each input in the model's own unit.
    pub prefers_si: RwSignal<Option<bool>>,
}

pub fn settings() -> Settings {
    expect_context()
}

impl Settings {
    pub fn provide() {
        let settings = Self {
            dark: RwSignal::new(false),
            pixel_ratio: RwSignal::new(1.0),
            swapped: stored("riskglass.swapped-colours"),
            prefers_si: stored("riskglass.si-units"),
        };
        settings.follow_theme();
        settings.follow_pixel_ratio();
        provide_context(settings);
    }

    pub fn palette(self) -> Palette {
        Palette { dark: self.dark.get(), swapped: self.swapped.get() == Some(true) }
    }

    /// For paper and for files, whatever the screen's theme.
    pub fn light_palette(self) -> Palette {
        Palette { dark: false, ..self.palette() }
    }

    fn follow_theme(self) {
        self.dark.set(match_media("screen and (prefers-color-scheme: dark)", move || {
            self.follow_theme()
        }));
    }

    fn follow_pixel_ratio(self) {
        let ratio = window().device_pixel_ratio();
        match_media(&format!("(resolution: {ratio}dppx)"), move || self.follow_pixel_ratio());
        self.pixel_ratio.set(ratio);
    }
}

/// A choice that is remembered where the browser allows it.
fn stored(key: &'static str) -> RwSignal<Option<bool>> {
    let storage = || window().local_storage().ok().flatten();
    let choice =
        RwSignal::new(storage().and_then(|storage| storage.get_item(key).ok()??.parse().ok()));
    Effect::new(move |_| {
        choice.get().and_then(|choice: bool| storage()?.set_item(key, &choice.to_string()).ok())
    });
    choice
}

/// Whether a media query holds now. Calls `on_change` once, when that changes.
fn match_media(query: &str, on_change: impl FnOnce() + 'static) -> bool {
    let Ok(Some(list)) = window().match_media(query) else { return false };
    let once = AddEventListenerOptions::new();
    once.set_once(true);
    let listener = Closure::once_into_js(on_change);
    list.add_event_listener_with_callback_and_add_event_listener_options(
        "change",
        listener.unchecked_ref(),
        &once,
    )
    .ok();
    list.matches()
}
