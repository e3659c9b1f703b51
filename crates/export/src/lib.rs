//! A model's own calculator, made from the built site: a folder, a zip, or one HTML file.
//!
//! `index.html` names every file that the calculator loads, so an export is that page and what it
//! names. Of the user's, it holds only the model file, and that never as text.

mod page;
mod single_file;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use thiserror::Error;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use page::Page;

pub const PAGE: &str = "index.html";
const MODEL: &str = "model.rgm";

/// By name.
pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(Debug, Error)]
pub enum ExportError {
    #[error("the site is incomplete: it has no {0}")]
    Incomplete(String),
    #[error("the zip cannot be written: {0}")]
    Zip(#[from] zip::result::ZipError),
}

/// The Calculator, Model and Learn pages with one model, and no Studio.
pub struct Export {
    pub files: Files,
}

/// The files besides `page` that [`Export::new`] takes from the site.
pub fn needed_files(page: &[u8]) -> Vec<String> {
    let page = Page::new(page).without_meta("studio").without_meta("model");
    page.addresses().into_iter().map(|address| page::file_name(address).into()).collect()
}

/// Puts a model in the place of the site's own.
pub fn replace_model(site: &mut Files, model: &[u8]) -> Result<(), ExportError> {
    let page = Page::new(file(site, PAGE)?);
    let own = page.meta("model").ok_or_else(|| ExportError::Incomplete("model".into()))?;
    site.remove(own);
    site.extend([
        (PAGE.into(), page.with_address(own, MODEL).0.into()),
        (MODEL.into(), model.into()),
    ]);
    Ok(())
}

/// Whether these are an export's files and no others. Only the page's bytes are looked at.
pub fn is_export(files: &Files) -> bool {
    let Some(page) = files.get(PAGE) else { return false };
    let needed = needed_files(page);
    Page::new(page).meta("model") == Some(MODEL)
        && files.keys().all(|name| name == PAGE || name == MODEL || needed.contains(name))
}

pub fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    }
}

impl Export {
    pub fn new(site: &Files, model: &[u8]) -> Result<Self, ExportError> {
        let page = file(site, PAGE)?;
        let take = |name: String| file(site, &name).map(|bytes| (name, bytes.into()));
        let mut files: Files =
            needed_files(page).into_iter().map(take).collect::<Result<_, _>>()?;
        files.insert(PAGE.into(), Page::new(page).without_meta("studio").0.into());
        replace_model(&mut files, model)?;
        Ok(Self { files })
    }

    pub fn zip(&self) -> Result<Vec<u8>, ExportError> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in &self.files {
            zip.start_file(
                name,
                SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Deflated),
            )?;
            zip.write_all(bytes).map_err(zip::result::ZipError::from)?;
        }
        Ok(zip.finish()?.into_inner())
    }
}

fn file<'a>(files: &'a Files, name: &str) -> Result<&'a [u8], ExportError> {
    files.get(name).map(Vec::as_slice).ok_or_else(|| ExportError::Incomplete(name.into()))
}
