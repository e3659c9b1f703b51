//! The flags that name the patient's id, and each column's codes for a missing value.

use anyhow::Result;
use riskglass_study::Recipe;

#[derive(clap::Args)]
pub struct IdArgs {
    /// The column that names each row's patient, where a patient can have several rows
    #[arg(long, value_name = "COL")]
    pub patient: Option<String>,
    /// A column that looks like a patient's id on several rows, and is not
    #[arg(long, value_delimiter = ',', value_name = "COL")]
    pub not_patient: Vec<String>,
}

impl IdArgs {
    pub fn apply(&self, recipe: &mut Recipe) {
        recipe.columns.patient = self.patient.clone().or(recipe.columns.patient.take());
        recipe.columns.not_patient.extend_from_slice(&self.not_patient);
    }
}

#[derive(clap::Args)]
pub struct MissingArgs {
    /// What a column writes for a missing value, such as died=9; may be repeated
    #[arg(long, value_name = "COL=CODE", value_parser = column_and_code)]
    pub missing: Vec<(String, String)>,
}

impl MissingArgs {
    pub fn apply(&self, recipe: &mut Recipe) {
        for (column, code) in &self.missing {
            let known = recipe.inputs.keys().find(|name| name.eq_ignore_ascii_case(column));
            recipe
                .inputs
                .entry(known.unwrap_or(column).clone())
                .or_default()
                .missing
                .push(code.clone());
        }
    }
}

fn column_and_code(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(column, code)| (column.into(), code.into()))
        .ok_or("expected COL=CODE")
}
