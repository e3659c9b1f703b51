use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use riskglass_export::{CATALOGUE, Export, Files, PAGE};

use crate::files::interrupt::held_off;
use crate::files::{Destination, has_extension, models, site};
use crate::terminal::tell;

#[derive(clap::Args)]
pub struct Args {
    /// Model files (.rgm). The site opens on the first, and each file's name gives its address
    #[arg(required = true, value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// A folder for a static site, a .zip of one, or an .html file that works from disk
    #[arg(short, long, value_name = "DIR|FILE.zip|FILE.html")]
    output: PathBuf,
    /// Agree to publish a model that holds training patients' values
    #[arg(long)]
    keep_patients: bool,
}

pub fn run(Args { models: paths, output, keep_patients }: Args) -> Result<()> {
    let models = models::read(&paths)?;
    for model in &models {
        ensure!(
            keep_patients || !model.calculator.model().holds_patients(),
            "{} holds the values of patients that it was trained on, and anyone with the export could read them; agree with --keep-patients",
            model.path.display()
        );
    }
    let export = Export::new(&site::files()?, &models::to_publish(&models))?;
    let sources: Vec<&Path> = paths.iter().map(PathBuf::as_path).collect();
    let write = |bytes: Vec<u8>| Destination::new(&output, &sources)?.write_bytes(&bytes);
    if has_extension(&output, "html") || has_extension(&output, "htm") {
        write(export.single_file()?.into())?;
    } else if has_extension(&output, "zip") {
        write(export.zip()?)?;
    } else {
        held_off(|| write_folder(&output, &export.files))
            .with_context(|| format!("cannot write {}", output.display()))?;
    }
    tell(&format!("Wrote {}", output.display()));
    if export.ids.len() > 1 {
        for (path, id) in paths.iter().zip(&export.ids) {
            tell(&format!("  {} is at #/m/{id}", path.display()));
        }
    }
    Ok(())
}

/// The folder appears whole or not at all, and replaces nothing but an earlier export.
fn write_folder(folder: &Path, files: &Files) -> Result<()> {
    let folder = folder.canonicalize().or_else(|_| std::path::absolute(folder))?;
    if folder.exists() {
        let read = |entry: std::io::Result<std::fs::DirEntry>| -> Result<(String, Vec<u8>)> {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let bytes = if [PAGE, CATALOGUE].contains(&name.as_str()) {
                std::fs::read(entry.path())?
            } else {
                Vec::new()
            };
            Ok((name, bytes))
        };
        let present: Files = folder.read_dir()?.map(read).collect::<Result<_>>()?;
        ensure!(
            present.is_empty() || riskglass_export::is_export(&present),
            "it holds other files; name a new or empty folder"
        );
    }
    let workplace = tempfile::tempdir_in(folder.parent().context("it has no parent folder")?)?;
    let (draft, replaced) = (workplace.path().join("draft"), workplace.path().join("replaced"));
    std::fs::create_dir(&draft)?;
    files.iter().try_for_each(|(name, bytes)| std::fs::write(draft.join(name), bytes))?;
    if folder.exists() {
        std::fs::rename(&folder, replaced)?;
    }
    Ok(std::fs::rename(draft, folder)?)
}
