//! Reading and writing files, with the path in every error.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use riskglass_core::{Calculator, Model};
use riskglass_study::Recipe;
use riskglass_table::{MAX_FILE_MB, Parts, Table, TableError, is_workbook};
use tempfile::NamedTempFile;

use crate::interrupt;

/// A text table of over four times this many bytes is scored in parts.
const PART_SIZE: u64 = 4 << 20;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let limit = (MAX_FILE_MB << 20) as u64;
    // A pipe has no size, so what is read is counted too.
    let size = path.metadata().map_or(0, |it| it.len());
    let bytes = if size > limit { Vec::new() } else { start_of(path, limit + 1, size)? };
    let is_within = size.max(bytes.len() as u64) <= limit;
    about(path, is_within.then_some(bytes).ok_or(TableError::TooLarge))
}

fn start_of(path: &Path, most: u64, expected: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected as usize);
    let read = File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes));
    read.map(|_| bytes).with_context(|| format!("cannot read {}", path.display()))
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
        warned(path, Table::read_sheet(&read(path)?, self.sheet.as_deref()))
    }

    pub fn in_parts<'a>(&self, path: &'a Path) -> Result<Tables<'a>> {
        let is_large = path.metadata().is_ok_and(|it| it.len() > 4 * PART_SIZE);
        if is_large && !is_workbook(&start_of(path, 8, 8)?) {
            let parts = about(path, Parts::new(File::open(path)?, PART_SIZE))?;
            return Ok(Tables {
                count: parts.row_count(),
                parts: Box::new(parts.map(|part| warned(path, part))),
            });
        }
        self.whole(path)
    }

    /// The same as one part.
    pub fn whole<'a>(&self, path: &Path) -> Result<Tables<'a>> {
        Ok(Tables::of(self.of(path)?))
    }
}

/// One or more tables that hold a file's rows, in order.
pub struct Tables<'a> {
    pub count: usize,
    pub parts: Box<dyn Iterator<Item = Result<Table>> + Send + 'a>,
}

impl Tables<'_> {
    pub fn of(table: Table) -> Self {
        Self { count: table.row_count(), parts: Box::new(std::iter::once(Ok(table))) }
    }
}

fn warned(path: &Path, table: Result<Table, TableError>) -> Result<Table> {
    let table = about(path, table)?;
    let place = |warning| format!("{}: {warning}", path.display());
    crate::warn(&table.warnings().iter().map(place).collect::<Vec<_>>());
    Ok(table)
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

/// Where a file will go. It appears whole or not at all, and keeps the mode of one that it replaces.
/// A link is followed, and a pipe or a device is written to.
pub struct Destination<'a> {
    name: &'a Path,
    /// After any links.
    path: PathBuf,
    is_stream: bool,
}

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
        let is_stream = path.metadata().is_ok_and(|it| !it.is_file());
        let destination = Self { name: path, path: followed(path), is_stream };
        if !is_stream {
            interrupt::held_off(|| destination.draft().map(drop))
                .with_context(|| destination.failure())?;
        }
        Ok(destination)
    }

    /// Returns what it wrote.
    pub fn write(&self, model: &Model) -> Result<Vec<u8>> {
        let bytes = model.to_bytes()?;
        self.write_bytes(&bytes)?;
        Ok(bytes)
    }

    pub fn write_bytes(&self, bytes: &[u8]) -> Result<()> {
        self.copy(bytes)
    }

    /// For long work. It writes to a file with no name, of which an interruption leaves nothing.
    pub fn write_with<T>(&self, work: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
        let folder = if self.is_stream { std::env::temp_dir() } else { self.folder() };
        let mut file = tempfile::tempfile_in(folder).with_context(|| self.failure())?;
        let result = work(&mut file)?;
        file.rewind()?;
        self.copy(file).map(|()| result)
    }

    fn copy(&self, mut source: impl Read) -> Result<()> {
        if self.is_stream {
            let stream = File::options().write(true).open(self.name);
            return stream
                .and_then(|mut stream| std::io::copy(&mut source, &mut stream))
                .map(drop)
                .with_context(|| self.failure());
        }
        let write = || -> std::io::Result<()> {
            let mut draft = self.draft()?;
            if let Ok(replaced) = self.path.metadata() {
                draft.as_file().set_permissions(replaced.permissions())?;
            }
            std::io::copy(&mut source, draft.as_file_mut())?;
            draft.as_file().sync_all()?;
            draft.persist(&self.path)?;
            Ok(())
        };
        interrupt::held_off(write).with_context(|| self.failure())
    }

    fn folder(&self) -> PathBuf {
        Path::new(".").join(self.path.parent().unwrap_or(&self.path))
    }

    fn draft(&self) -> std::io::Result<NamedTempFile> {
        // `File::create_new` gives the usual permissions, where a temporary file's are private.
        tempfile::Builder::new().make_in(self.folder(), |path| File::create_new(path))
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.name.display())
    }
}

/// What a link finally names, whether or not that exists yet.
fn followed(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    let next = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS).last().unwrap_or_default()
}
