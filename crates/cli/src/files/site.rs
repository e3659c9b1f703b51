//! The site's files. See build.rs for where they come from.

use anyhow::{Result, ensure};
use riskglass_export::{Files, PAGE};

#[derive(rust_embed::Embed)]
#[folder = "$SITE_FOLDER"]
#[allow_missing = true]
// Neither `serve` nor an export uses the Brotli copies.
#[exclude = "*.br"]
struct Embedded;

pub fn files() -> Result<Files> {
    let read =
        |name: std::borrow::Cow<str>| Some((name.to_string(), Embedded::get(&name)?.data.into()));
    let files: Files = Embedded::iter().filter_map(read).collect();
    let remedy = if cfg!(debug_assertions) {
        "run `cargo xtask dist` in its checkout"
    } else {
        "install it again with the default features and the README's prerequisites"
    };
    ensure!(files.contains_key(PAGE), "this riskglass was built without the site; {remedy}");
    Ok(files)
}
