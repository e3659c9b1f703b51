//! The riskglass site. It reads what is typed and draws; the worker does the arithmetic.

mod app;
mod calculator;
mod catalogue;
mod engine;
mod learn;
mod model;
mod opener;
mod picker;
mod record;
mod route;
mod session;
mod threshold;
mod words;

use leptos::prelude::*;
use riskglass_ui::{self as ui, host, settings};

fn main() {
    if let Some(placeholder) = document().get_element_by_id("loading") {
        placeholder.remove();
    }
    mount_to_body(app::App);
}
