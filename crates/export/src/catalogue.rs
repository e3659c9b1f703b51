//! The list of a site's models.

use riskglass_core::Model;
use riskglass_core::model::Listing;

use crate::ExportError;

pub const MAX_MODELS: usize = 200;
const MAX_ID_LETTERS: usize = 40;

/// A model to publish.
pub struct ModelFile<'a> {
    /// Gives the model its address.
    pub name: &'a str,
    pub model: &'a Model,
    pub bytes: &'a [u8],
}

pub(crate) fn listings(models: &[ModelFile]) -> Result<Vec<Listing>, ExportError> {
    if !(1..=MAX_MODELS).contains(&models.len()) {
        return Err(ExportError::Count(models.len()));
    }
    let mut listings: Vec<Listing> = Vec::new();
    for ModelFile { name, model, bytes } in models {
        let mut listing = Listing::new(id_of(name), model, bytes);
        if let Some(same) = listings.iter().position(|it| it.fingerprint == listing.fingerprint) {
            return Err(ExportError::Repeated([models[same].name, name].map(String::from)));
        }
        let (stem, mut number) = (listing.id.clone(), 1);
        while listings.iter().any(|other| other.id == listing.id) {
            number += 1;
            listing.id = format!("{stem}-{number}");
        }
        listings.push(listing);
    }
    Ok(listings)
}

/// The text of a site's `catalogue.json`.
pub fn catalogue(models: &[ModelFile]) -> Result<String, ExportError> {
    Ok(serde_json::to_string_pretty(&listings(models)?)? + "\n")
}

/// `Graft loss (2024)` becomes `graft-loss-2024`.
fn id_of(name: &str) -> String {
    let words = name.split(|letter| !Listing::may_be_in_id(letter)).filter(|word| !word.is_empty());
    let mut id = words.collect::<Vec<_>>().join("-").to_lowercase();
    id.truncate(MAX_ID_LETTERS);
    if id.is_empty() { "model".into() } else { id }
}
