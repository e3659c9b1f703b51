//! Finds or installs the tools. They go in a cache outside the checkout, a folder per version.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::shell::Shell;

const TRUNK: &str = "0.22.1";
const BINARYEN: &str = "132";
const FUZZ: &str = "0.13.2";
pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// Unoptimised and without their networking, these tools build much sooner.
const CARGO_INSTALL: &str = "cargo install --locked --force --debug --no-default-features \
    --config profile.dev.debug=false --config profile.dev.debug-assertions=false";
/// The libraries in which wasm-bindgen spends its time, which it does after every edit.
const BINDGEN_OPTIMISED: [&str; 3] = ["walrus", "wasmparser", "wasm-encoder"];

pub fn for_site(shell: &mut Shell) -> Result<()> {
    for_wasm(shell)?;
    ensure(shell, "trunk", TRUNK, &format!("{CARGO_INSTALL} trunk@{TRUNK} --root"))
}

pub fn fuzzer(shell: &mut Shell) -> Result<()> {
    ensure(shell, "cargo-fuzz", FUZZ, &format!("{CARGO_INSTALL} cargo-fuzz@{FUZZ} --root"))
}

pub fn for_wasm(shell: &mut Shell) -> Result<()> {
    wasm_bindgen(shell)?;
    ensure(
        shell,
        "wasm-opt",
        BINARYEN,
        &format!("npm install --global binaryen@{BINARYEN}.0.0 --prefix"),
    )
}

pub fn wasm_bindgen(shell: &mut Shell) -> Result<()> {
    wasm_target(shell)?;
    let version = locked_version(shell, "wasm-bindgen")?;
    let optimised =
        BINDGEN_OPTIMISED.map(|name| format!("--config profile.dev.package.{name}.opt-level=1"));
    let install = format!(
        "{CARGO_INSTALL} {} wasm-bindgen-cli@{version} --bin wasm-bindgen --root",
        optimised.join(" ")
    );
    ensure(shell, "wasm-bindgen", &version, &install)
}

pub fn wasm_target(shell: &Shell) -> Result<()> {
    let libraries = shell.output(&format!("rustc --print target-libdir --target {WASM_TARGET}"));
    if libraries.is_some_and(|folder| PathBuf::from(folder.trim()).exists()) {
        Ok(())
    } else {
        shell.run("rustup target add", &[WASM_TARGET])
    }
}

pub fn for_browser_tests(shell: &Shell) -> Result<()> {
    node_modules(shell, "tests/browser")?;
    shell.run("node tests/browser/browsers.js", &[])
}

pub fn node_modules(shell: &Shell, folder: &str) -> Result<()> {
    match shell.output(&format!("npm --prefix {folder} ls")) {
        Some(_) => Ok(()),
        None => shell.run(&format!("npm --prefix {folder} ci"), &[]),
    }
}

/// Puts a Python with these requirements on PATH.
pub fn python(shell: &mut Shell, requirements: &str) -> Result<()> {
    let folder = cache()?.join("python");
    if !folder.join("bin/pip").exists() {
        shell.run("python3 -m venv", &[&folder.to_string_lossy()])?;
    }
    shell.prefer(folder.join("bin"));
    shell.run("python -m pip install --quiet --requirement", &[requirements])
}

/// Puts this version of `program` on PATH. `install` takes a folder, and fills its `bin`.
fn ensure(shell: &mut Shell, program: &str, version: &str, install: &str) -> Result<()> {
    let folder = cache()?.join(format!("{program}-{version}"));
    shell.prefer(folder.join("bin"));
    match shell.output(&format!("{program} --version")) {
        Some(found) if found.split_whitespace().any(|word| word == version) => Ok(()),
        _ => shell.run(install, &[&folder.to_string_lossy()]),
    }
}

fn cache() -> Result<PathBuf> {
    let base = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(base.context("set XDG_CACHE_HOME to a folder for tools")?.join("riskglass"))
}

/// The wasm-bindgen program must match the library exactly.
fn locked_version(shell: &Shell, package: &str) -> Result<String> {
    let lock = std::fs::read_to_string(shell.root.join("Cargo.lock"))?;
    let name = format!("name = \"{package}\"");
    let version = lock
        .lines()
        .skip_while(|line| *line != name)
        .nth(1)
        .and_then(|line| line.split('"').nth(1));
    Ok(version.with_context(|| format!("Cargo.lock has no {package}"))?.into())
}
