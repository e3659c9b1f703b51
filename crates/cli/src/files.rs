//! Reading and writing files, with the path in every error.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use riskglass_core::{Calculator, Model};
use riskglass_study::Recipe;
use riskglass_table::Table;
use tempfile::NamedTempFile;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Names the file that an error is about.
pub fn about<T, E: Into<anyhow::Error>>(path: &Path, result: Result<T, E>) -> Result<T> {
    result.map_err(|error| error.into().context(path.display().to_string()))
}

#[derive(clap::Args, Default)]
pub struct Sheet {
    /// The workbook's sheet that holds the data, where that is not evident
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl Sheet {
    pub fn of(&self, path: &Path) -> Result<Table> {
        let table = about(path, Table::read_sheet(&read(path)?, self.sheet.as_deref()))?;
        crate::warn(
            &table
                .warnings()
                .iter()
                .map(|warning| format!("{}: {warning}", path.display()))
                .collect::<Vec<_>>(),
        );
        Ok(table)
    }
}

/// A model, and the bytes of its file.
pub fn model(path: &Path) -> Result<(Calculator, Vec<u8>)> {
    let bytes = read(path)?;
    Ok((about(path, Calculator::from_bytes(&bytes))?, bytes))
}

pub fn recipe(path: &Path) -> Result<Recipe> {
    about(path, Recipe::from_toml(&riskglass_table::decode(&read(path)?)))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Where a file will go. It appears whole or not at all.
pub struct Destination<'a>(&'a Path);

impl<'a> Destination<'a> {
    /// Fails now, and not after the work, if the file could not be written or would replace one
    /// of its `sources`.
    pub fn new(path: &'a Path, sources: &[&Path]) -> Result<Self> {
        let is_source = |real: PathBuf| {
            sources.iter().any(|source| source.canonicalize().is_ok_and(|source| source == real))
        };
        ensure!(
            !path.canonicalize().is_ok_and(is_source),
            "{} is being read; choose another name for the output",
            path.display()
        );
        ensure!(!path.is_dir(), "{} is a folder; give a file name", path.display());
        let destination = Self(path);
        destination.draft().with_context(|| destination.failure())?;
        Ok(destination)
    }

    /// Returns what it wrote.
    pub fn write(&self, model: &Model) -> Result<Vec<u8>> {
        let bytes = model.to_bytes()?;
        self.write_bytes(&bytes)?;
        Ok(bytes)
    }

    pub fn write_bytes(&self, bytes: &[u8]) -> Result<()> {
        let write = || -> std::io::Result<()> {
            let mut draft = self.draft()?;
            draft.write_all(bytes)?;
            draft.as_file().sync_all()?;
            draft.persist(self.0)?;
            Ok(())
        };
        write().with_context(|| self.failure())
    }

    fn draft(&self) -> std::io::Result<NamedTempFile> {
        // `File::create_new` gives the usual permissions, where a temporary file's are private.
        tempfile::Builder::new()
            .make_in(self.0.parent().unwrap_or(self.0), |path| std::fs::File::create_new(path))
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.0.display())
    }
}
