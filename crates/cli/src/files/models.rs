//! The models that a site is to hold.

use std::path::PathBuf;

use anyhow::Result;
use riskglass_core::Calculator;
use riskglass_export::{ExportError, MAX_MODELS, ModelFile};

pub struct SiteModel {
    pub path: PathBuf,
    pub calculator: Calculator,
    name: String,
    bytes: Vec<u8>,
}

pub fn read(paths: &[PathBuf]) -> Result<Vec<SiteModel>> {
    if paths.len() > MAX_MODELS {
        return Err(ExportError::Count(paths.len()).into());
    }
    let read = |path: &PathBuf| {
        let (calculator, bytes) = super::model(path)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(SiteModel { path: path.clone(), calculator, name, bytes })
    };
    paths.iter().map(read).collect()
}

pub fn to_publish(models: &[SiteModel]) -> Vec<ModelFile<'_>> {
    models
        .iter()
        .map(|it| ModelFile { name: &it.name, model: it.calculator.model(), bytes: &it.bytes })
        .collect()
}
