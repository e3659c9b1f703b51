//! Studio: from a spreadsheet to a calculator. The site loads it when it is first asked for, and
//! it draws into the site's page. Its workers read the files and do the arithmetic.

mod answered;
mod app;
mod apply;
mod cohort;
mod compare;
mod converter;
mod evaluate;
mod files;
mod finding;
mod import;
mod open;
mod parts;
mod publish;
mod questions;
mod review;
mod rewording;
mod runner;
mod samples;
mod settings;
mod state;
mod store;
mod train;
mod work;
mod workers;

use leptos::prelude::*;
use wasm_bindgen::JsCast;

/// Draws Studio into the site's page.
pub fn start() {
    if let Some(holder) = document().get_element_by_id("studio") {
        leptos::mount::mount_to(holder.unchecked_into(), app::App).forget();
    }
}
