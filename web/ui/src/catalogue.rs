//! The site's models: their list, their files and their addresses.

use js_sys::{JSON, Uint8Array};
use riskglass_core::model::Listing;

use crate::host;

/// A site with one model has none.
pub fn exists() -> bool {
    host::address("catalogue").is_some()
}

/// The model that the site opens on.
pub fn first_id() -> String {
    host::attribute("meta[name=model]", "data-id").unwrap_or_default()
}

pub async fn listings() -> Result<Vec<Listing>, String> {
    let Some(address) = host::address("catalogue") else { return Ok(Vec::new()) };
    let bytes = host::download(&address).await?.to_vec();
    let parsed = JSON::parse(&String::from_utf8_lossy(&bytes)).ok();
    let listings = parsed.and_then(|parsed| serde_wasm_bindgen::from_value(parsed).ok());
    Ok(listings.ok_or("the list of calculators is damaged")?)
}

/// Starts at once.
pub fn download(id: &str) -> impl Future<Output = Result<Uint8Array, String>> + use<> {
    let part = if id == first_id() { "model".into() } else { format!("model-{id}") };
    host::download(&host::address(&part).unwrap_or_else(|| Listing::file_name(id)))
}

/// The address of a `page` of a model. With no `id`, it is Studio's model or else the site's first.
pub fn address(id: Option<&str>, page: &str) -> String {
    match id.filter(|_| exists()) {
        Some(id) => format!("#/m/{id}/{page}").trim_end_matches('/').into(),
        None => format!("#/{page}"),
    }
}

/// The id in an address, if it has one, and all that follows.
pub fn split_address(fragment: &str) -> (Option<&str>, &str) {
    let path = fragment.trim_start_matches(['#', '/']);
    let Some(rest) = path.strip_prefix("m/") else { return (None, path) };
    let end = rest.find(|letter| !Listing::may_be_in_id(letter)).unwrap_or(rest.len());
    let id = Some(&rest[..end]).filter(|id| !id.is_empty() && exists());
    (id, rest[end..].trim_start_matches('/'))
}
