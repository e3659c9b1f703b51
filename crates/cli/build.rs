//! Tells `src/site.rs` which folder holds the site.
//!
//! It is `RISKGLASS_SITE` if that is set. Otherwise a release build makes the site, in a target
//! folder of its own, and embeds it. A debug build reads `dist/` when it runs, so tests and clippy
//! never wait for wasm.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const SOURCES: [&str; 7] =
    ["assets", "crates", "web", "index.html", "Trunk.toml", "Cargo.toml", "Cargo.lock"];

fn main() {
    println!("cargo::rerun-if-env-changed=RISKGLASS_SITE");
    let [package, out] = ["CARGO_MANIFEST_DIR", "OUT_DIR"]
        .map(|name| PathBuf::from(env::var_os(name).expect("cargo sets it")));
    // rust-embed compares paths as text when the folder does not exist yet, so this has no `..`.
    let root = package.ancestors().nth(2).expect("the package is in crates/");
    let site = match env::var_os("RISKGLASS_SITE") {
        _ if env::var_os("CARGO_FEATURE_SITE").is_none() => out.join("no site"),
        Some(prebuilt) => watched(root.join(prebuilt)),
        None if env::var("PROFILE").is_ok_and(|profile| profile == "debug") => root.join("dist"),
        None => build(root, &out),
    };
    println!("cargo::rustc-env=SITE_FOLDER={}", site.display());
}

fn watched(path: PathBuf) -> PathBuf {
    println!("cargo::rerun-if-changed={}", path.display());
    path
}

fn build(root: &Path, out: &Path) -> PathBuf {
    for source in SOURCES {
        watched(root.join(source));
    }
    let site = out.join("site");
    let mut command = Command::new(env::var_os("CARGO").expect("cargo sets it"));
    command.args(["xtask", "dist"]).current_dir(root);
    command.env("CARGO_TARGET_DIR", out.join("target")).env("TRUNK_BUILD_DIST", &site);
    // These describe the native build, and would override the flags for wasm.
    for name in
        ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "CARGO_BUILD_TARGET", "RUSTC_WORKSPACE_WRAPPER"]
    {
        command.env_remove(name);
    }
    if !command.status().is_ok_and(|status| status.success()) {
        println!(
            "cargo::error=the site could not be built, and `cargo xtask dist` shows why. To build riskglass without `export` and `serve`, add --no-default-features"
        );
    }
    site
}
