//! Writing a file whole or not at all.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use riskglass_core::Model;
use tempfile::NamedTempFile;

use super::interrupt;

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
