//! The npm package, in `crates/js`.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::BUILD_COMMAND_LINE;
use crate::shell::Shell;
use crate::tools;

const FOLDER: &str = "crates/js";
const WASM: &str = "crates/js/wasm/engine_bg.wasm";
/// What the package carries from the project's root, and under which name.
const COPIED: [[&str; 2]; 3] = [
    ["docs/npm.md", "README.md"],
    ["LICENSE-APACHE", "LICENSE-APACHE"],
    ["LICENSE-MIT", "LICENSE-MIT"],
];

/// Compiles it, which also checks its types.
fn build(shell: &mut Shell) -> Result<()> {
    tools::for_wasm(shell)?;
    tools::node_modules(shell, FOLDER)?;
    [
        "cargo build --package riskglass-js --locked --profile site --target wasm32-unknown-unknown",
        "wasm-bindgen --target web --omit-default-module-path --out-dir crates/js/wasm --out-name engine \
         target/wasm32-unknown-unknown/site/riskglass_js.wasm",
        &format!("wasm-opt -O2 --enable-bulk-memory --enable-nontrapping-float-to-int --enable-simd {WASM} -o {WASM}"),
    ]
    .into_iter()
    .try_for_each(|command| shell.run(command, &[]))?;
    let (folder, wasm) =
        (shell.root.join(FOLDER).join("wasm"), std::fs::read(shell.root.join(WASM))?);
    std::fs::write(
        folder.join("inline.js"),
        format!("export const WASM = \"{}\";\n", BASE64_STANDARD.encode(wasm)),
    )?;
    std::fs::write(folder.join("inline.d.ts"), "export const WASM: string;\n")?;
    shell.run("npm --prefix crates/js run build", &[])
}

/// Leaves the tarball in `target/`.
pub fn pack(shell: &mut Shell) -> Result<()> {
    build(shell)?;
    for [from, to] in COPIED {
        std::fs::copy(shell.root.join(from), shell.root.join(FOLDER).join(to))?;
    }
    shell.run("npm pack ./crates/js --silent --pack-destination target", &[])
}

pub fn test(shell: &mut Shell) -> Result<()> {
    pack(shell)?;
    // The tests import their models with it.
    shell.run(BUILD_COMMAND_LINE, &[])?;
    shell.run("npm --prefix crates/js test", &[])
}

pub fn lint(shell: &mut Shell) -> Result<()> {
    tools::node_modules(shell, FOLDER)?;
    shell.run("npm --prefix crates/js run lint", &[])
}
