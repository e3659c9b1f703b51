//! Groups of flags that several commands share, and what they open: a recipe, a cohort or a model.

pub mod columns;
pub mod outcome;
pub mod recipe;
pub mod scoring;
pub mod timeline;

use anyhow::Result;

/// Reads one of a recipe's words, such as `pmm`, so that flags and recipes take the same.
pub fn word<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(text.into())
}

pub fn pair(text: &str) -> Result<[f64; 2], &'static str> {
    let ends = text
        .split_once(',')
        .and_then(|(from, to)| Some([from.trim().parse().ok()?, to.trim().parse().ok()?]));
    ends.ok_or("expected two numbers, with a comma between them")
}
