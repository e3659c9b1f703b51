//! The riskglass site. It reads what is typed and draws; the worker does the arithmetic.

mod app;
mod calculator;
mod engine;
mod host;
mod learn;
mod model;
mod route;
mod session;
mod settings;
mod ui;
mod words;

use leptos::prelude::*;

fn main() {
    if let Some(placeholder) = document().get_element_by_id("loading") {
        placeholder.remove();
    }
    mount_to_body(app::App);
}
