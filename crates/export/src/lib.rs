//! Calculators to publish, made from the built site: a folder, a zip, or one HTML file.
//!
//! `index.html` names every file that the calculator loads, so an export is that page and what it
//! names. Of the user's, it holds only the model files and their catalogue, and neither as markup.

mod catalogue;
mod page;
mod single_file;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use riskglass_core::model::Listing;
use thiserror::Error;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub use catalogue::{MAX_MODELS, ModelFile, catalogue};
use page::Page;

pub const PAGE: &str = "index.html";
pub const CATALOGUE: &str = "catalogue.json";
/// The id of a site's only model.
const ONLY_MODEL: &str = "model";

/// By name.
pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(Debug, Error)]
pub enum ExportError {
    #[error("the site is incomplete: it has no {0}")]
    Incomplete(String),
    #[error("a site takes 1 to {MAX_MODELS} models, and {0} were given")]
    Count(usize),
    #[error("“{}” and “{}” are the same model; give it once", .0[0], .0[1])]
    Repeated([String; 2]),
    #[error("the catalogue cannot be written: {0}")]
    Catalogue(#[from] serde_json::Error),
    #[error("the zip cannot be written: {0}")]
    Zip(#[from] zip::result::ZipError),
}

/// The Calculator, Model and Learn pages with their models, and no Studio.
pub struct Export {
    pub files: Files,
    /// The site opens on the first.
    pub ids: Vec<String>,
}

/// The files besides `page` that [`Export::new`] takes from the site.
pub fn needed_files(page: &[u8]) -> Vec<String> {
    let page =
        Page::new(page).without_meta("studio").without_meta("model").without_meta("catalogue");
    page.addresses().into_iter().map(|address| page::file_name(address).into()).collect()
}

/// Puts models in the place of the site's own, and returns their ids. It opens on the first.
pub fn replace_models(site: &mut Files, models: &[ModelFile]) -> Result<Vec<String>, ExportError> {
    let page = Page::new(file(site, PAGE)?).without_meta("catalogue");
    let mut ids: Vec<String> = catalogue::listings(models)?.into_iter().map(|it| it.id).collect();
    site.retain(|name, _| !name.ends_with(".rgm") && name != CATALOGUE);
    let mut tags = String::new();
    if let [only] = &mut ids[..] {
        *only = ONLY_MODEL.into();
    } else {
        tags = page::meta_tag("catalogue", CATALOGUE);
        site.insert(CATALOGUE.into(), catalogue(models)?.into());
    }
    let (first, name) = (&ids[0], Listing::file_name(&ids[0]));
    tags += &format!(r#"<meta name="model" data-file="{name}" data-id="{first}" />"#);
    let page = page.with_meta_replaced("model", &tags);
    site.insert(PAGE.into(), page.ok_or_else(|| ExportError::Incomplete("model".into()))?.0.into());
    site.extend(ids.iter().zip(models).map(|(id, it)| (Listing::file_name(id), it.bytes.into())));
    Ok(ids)
}

/// Whether these are an export's files and no others. Only the bytes of the page and of the
/// catalogue are looked at.
pub fn is_export(files: &Files) -> bool {
    let Some(page) = files.get(PAGE) else { return false };
    let mut own = [needed_files(page), vec![PAGE.into()]].concat();
    let page = Page::new(page);
    let Some(model) = page.meta("model") else { return false };
    own.push(model.into());
    if page.meta("catalogue").is_some() {
        let listed =
            files.get(CATALOGUE).map(|bytes| serde_json::from_slice::<Vec<Listing>>(bytes));
        own.extend(listed.into_iter().flatten().flatten().map(|it| Listing::file_name(&it.id)));
        own.push(CATALOGUE.into());
    }
    page.meta("studio").is_none() && files.keys().all(|name| own.contains(name))
}

pub fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("json") => "application/json",
        Some("png") => "image/png",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    }
}

impl Export {
    pub fn new(site: &Files, models: &[ModelFile]) -> Result<Self, ExportError> {
        let page = file(site, PAGE)?;
        let take = |name: String| file(site, &name).map(|bytes| (name, bytes.into()));
        let mut files: Files =
            needed_files(page).into_iter().map(take).collect::<Result<_, _>>()?;
        files.insert(PAGE.into(), Page::new(page).without_meta("studio").0.into());
        let ids = replace_models(&mut files, models)?;
        Ok(Self { files, ids })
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
