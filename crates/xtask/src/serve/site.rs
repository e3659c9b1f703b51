//! A quick build of the site, from the same `data-trunk` links in `index.html` that Trunk follows.
//!
//! Trunk itself takes longer to compile than the site does, and runs wasm-bindgen on all of its
//! programs after every edit. This runs it only on those that changed, and optimises nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use crate::shell::Shell;
use crate::tools::WASM_TARGET;

pub const PAGE: &str = "index.html";
const LINK_START: &str = "<link data-trunk ";

/// By address.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Compiles one of the packages that hold the site's programs.
pub fn compile(shell: &Shell, package: &str) -> Result<()> {
    shell.run("cargo build --locked --profile serve --package", &[package, "--target", WASM_TARGET])
}

/// Leaves out any program that has not been compiled yet.
pub fn assemble(shell: &Shell) -> Result<Files> {
    let source = std::fs::read_to_string(shell.root.join(PAGE))?;
    let (mut page, mut files) = (source.clone(), Files::new());
    for (start, _) in source.match_indices(LINK_START) {
        let link = source[start..].split_inclusive('>').next().unwrap_or_default();
        let html = follow(shell, link, &mut files).with_context(|| format!("in {link}"))?;
        page = page.replace(link, &html);
    }
    files.insert(PAGE.into(), page.into());
    Ok(files)
}

/// Adds a link's files, and returns what takes its place in the page.
fn follow(shell: &Shell, link: &str, files: &mut Files) -> Result<String> {
    let attribute = |name: &str| link.split_once(&format!(" {name}=\""))?.1.split('"').next();
    let path = shell.root.join(attribute("href").context("it has no href")?);
    match attribute("rel") {
        Some("copy-file" | "copy-dir") => {
            add(files, &path, attribute("data-target-path").unwrap_or_default())?;
            Ok(String::new())
        }
        Some("css") => {
            add(files, &path, "")?;
            let name = path.file_name().unwrap_or_default().display();
            Ok(format!(r#"<link rel="stylesheet" href="{name}" />"#))
        }
        Some("rust") => {
            let name = attribute("data-bin").context("it has no data-bin")?;
            let is_worker = attribute("data-type") == Some("worker");
            let usual_target = if is_worker { "no-modules" } else { "web" };
            for path in bind(shell, name, attribute("data-bindgen-target").unwrap_or(usual_target))?
            {
                add(files, &path, "")?;
            }
            if is_worker {
                return Ok(String::new());
            }
            // As `pattern_script` in Trunk.toml.
            Ok(format!(
                r#"<script type="module" src="start.js" data-js="./{name}.js" data-wasm="./{name}_bg.wasm"></script>"#
            ))
        }
        _ => bail!("`cargo xtask serve` does not know this kind of link"),
    }
}

/// Puts a file, or a folder with its files, in the site's `folder`.
fn add(files: &mut Files, path: &Path, folder: &str) -> Result<()> {
    for entry in WalkDir::new(path) {
        let file = entry?.into_path();
        if file.is_file() {
            let address = Path::new(folder).join(file.strip_prefix(path.parent().unwrap_or(path))?);
            files.insert(address.to_string_lossy().replace('\\', "/"), std::fs::read(&file)?);
        }
    }
    Ok(())
}

/// A program's script and wasm, from wasm-bindgen.
fn bind(shell: &Shell, name: &str, target: &str) -> Result<Vec<PathBuf>> {
    let target_folder = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    let built = shell.root.join(target_folder).join(WASM_TARGET).join("serve");
    let (program, folder) = (built.join(format!("{name}.wasm")), built.join("bound"));
    let outputs = [format!("{name}.js"), format!("{name}_bg.wasm")].map(|file| folder.join(file));
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    if !program.exists() {
        return Ok(Vec::new());
    }
    if outputs.iter().any(|output| modified(output) < modified(&program)) {
        shell.run(
            &format!("wasm-bindgen --no-typescript --no-demangle --target {target} --out-dir"),
            &[&folder.to_string_lossy(), &program.to_string_lossy()],
        )?;
    }
    Ok(outputs.into())
}
