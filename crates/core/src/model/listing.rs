//! A model's entry in a site's catalogue, which tells of it without loading it.

use serde::{Deserialize, Serialize};

use super::Model;
use super::file::fingerprint;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// In its address, and in the name of its file.
    pub id: String,
    pub fingerprint: String,
    pub title: String,
    pub population: String,
    pub moment: String,
    pub source: String,
    pub tests_elsewhere: Vec<String>,
    /// Their names, by which a link that names no calculator finds its own.
    pub inputs: Vec<String>,
}

impl Listing {
    pub fn new(id: String, model: &Model, file: &[u8]) -> Self {
        let card = &model.card;
        Self {
            id,
            fingerprint: fingerprint(file),
            title: card.heading(),
            population: card.about.population.clone(),
            moment: card.about.moment.clone(),
            source: card.about.source.clone(),
            tests_elsewhere: card.tests_elsewhere(),
            inputs: model.inputs.iter().map(|input| input.name.clone()).collect(),
        }
    }

    pub fn may_be_in_id(letter: char) -> bool {
        letter.is_ascii_alphanumeric() || "-_".contains(letter)
    }

    pub fn file_name(id: &str) -> String {
        format!("{id}.rgm")
    }
}
