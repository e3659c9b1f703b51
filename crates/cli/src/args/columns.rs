//! The flags that name the patient's id, mend a column's cells, and make new columns.

use super::word;
use anyhow::Result;
use riskglass_study::Recipe;
use riskglass_study::recipe::Interval;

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
            recipe.notes_mut(column).missing.push(code.clone());
        }
    }
}

fn column_and_code(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(column, code)| (column.into(), code.into()))
        .ok_or("expected COL=CODE")
}

#[derive(clap::Args)]
pub struct MendingArgs {
    /// What a column's cell should be, such as sex=femal=female; may be repeated
    #[arg(long, value_name = "COL=CELL=VALUE", value_parser = replacement)]
    replace: Vec<[String; 3]>,
    /// Columns in which every cell that cannot be read is a missing value
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    unreadable_as_missing: Vec<String>,
    /// A new column from two dates, such as "age = age from born to admitted". The unit is age, days or years
    #[arg(long, value_name = "NAME = UNIT from COL to COL", value_parser = interval)]
    derive: Vec<(String, Interval)>,
}

impl MendingArgs {
    pub fn apply(&self, recipe: &mut Recipe) {
        for [column, cell, value] in &self.replace {
            recipe.notes_mut(column).replace.insert(cell.clone(), value.clone());
        }
        for column in &self.unreadable_as_missing {
            recipe.notes_mut(column).unreadable_as_missing = true;
        }
        recipe.derived.extend(self.derive.iter().cloned());
    }
}

fn replacement(text: &str) -> Result<[String; 3], &'static str> {
    let parts =
        text.split_once('=').and_then(|(column, rest)| Some((column, rest.rsplit_once('=')?)));
    let (column, (cell, value)) = parts.ok_or("expected COL=CELL=VALUE")?;
    Ok([column, cell, value].map(String::from))
}

fn interval(text: &str) -> Result<(String, Interval), &'static str> {
    let read = || {
        let (name, rest) = text.split_once('=')?;
        let (unit, dates) = rest.split_once(" from ")?;
        let (from, to) = dates.split_once(" to ")?;
        Some((
            name.trim().into(),
            Interval {
                unit: word(unit.trim()).ok()?,
                from: from.trim().into(),
                to: to.trim().into(),
            },
        ))
    };
    read().ok_or("expected a name, then age, days or years, as in \"stay = days from admitted to discharged\"")
}
