//! Reading and writing files, with the path in every error.

mod destination;
pub mod interrupt;
pub mod models;
pub mod site;
mod tables;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use riskglass_core::Calculator;
use riskglass_study::Recipe;
use riskglass_table::{MAX_FILE_MB, TableError};

pub use destination::Destination;
pub use tables::{FileArgs, Tables, warn_of_shaping};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let limit = (MAX_FILE_MB << 20) as u64;
    // A pipe has no size, so what is read is counted too.
    let size = path.metadata().map_or(0, |it| it.len());
    let bytes = if size > limit { Vec::new() } else { start_of(path, limit + 1, size)? };
    let is_within = size.max(bytes.len() as u64) <= limit;
    about(path, is_within.then_some(bytes).ok_or(TableError::TooLarge))
}

pub fn start_of(path: &Path, most: u64, expected: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected as usize);
    let read = File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes));
    read.map(|_| bytes).with_context(|| format!("cannot read {}", path.display()))
}

/// Names the file that an error is about.
pub fn about<T, E: Into<anyhow::Error>>(path: &Path, result: Result<T, E>) -> Result<T> {
    result.map_err(|error| error.into().context(path.display().to_string()))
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
