//! The arguments of every command that follows a recipe. They are laid over it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use riskglass_study::Recipe;
use riskglass_study::recipe::COMPARISONS;
use riskglass_table::{Coding, Table};

use crate::files::{self, Sheet, about};

#[derive(clap::Args)]
pub struct Plan {
    /// A table with a row per patient, unless the recipe has a timeline
    pub data: PathBuf,
    #[command(flatten)]
    sheet: Sheet,
    /// A built-in recipe or a TOML file
    #[arg(long, default_value = "calculator", value_name = "NAME|FILE")]
    pub recipe: String,
    /// A condition that rows must meet, such as "age >= 18" or "ward = east | west"; may be repeated
    #[arg(long = "where", value_name = "CONDITION")]
    filters: Vec<String>,
    /// Columns to leave out, such as those known only after the moment of prediction
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    exclude: Vec<String>,
    /// Columns to use though they look like identifiers, or seem to give the outcome away
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    allow: Vec<String>,
    /// Columns that the selection must keep as inputs
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    force: Vec<String>,
    #[command(flatten)]
    ids: Ids,
    #[command(flatten)]
    codes: Codes,
    /// Replaces the recipe's seed
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
}

#[derive(clap::Args)]
pub struct Ids {
    /// The column that names each row's patient, where a patient can have several rows
    #[arg(long, value_name = "COL")]
    pub patient: Option<String>,
    /// A column that looks like a patient's id on several rows, and is not
    #[arg(long, value_delimiter = ',', value_name = "COL")]
    pub not_patient: Vec<String>,
}

#[derive(clap::Args)]
pub struct Codes {
    /// What a column writes for a missing value, such as died=9; may be repeated
    #[arg(long, value_name = "COL=CODE", value_parser = column_and_code)]
    pub missing: Vec<(String, String)>,
}

fn column_and_code(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(column, code)| (column.into(), code.into()))
        .ok_or("expected COL=CODE")
}

/// What the outcome's levels mean.
#[derive(clap::Args, Default)]
pub struct Levels {
    /// A level that is the event; may be repeated. Needed unless that is evident, as with 0 and 1
    #[arg(long, value_name = "LEVEL", allow_hyphen_values = true)]
    positive: Vec<String>,
    /// A level that is no event; may be repeated. Needed where more than one level is left
    #[arg(long, value_name = "LEVEL", allow_hyphen_values = true)]
    negative: Vec<String>,
    /// A level after which the event cannot come, such as death from another cause; may be repeated
    #[arg(long, value_name = "LEVEL", allow_hyphen_values = true)]
    competing: Vec<String>,
}

impl Levels {
    /// Each list that is given replaces that of `stated`.
    pub fn over(&self, stated: Coding) -> Coding {
        let or = |given: &Vec<String>, own| if given.is_empty() { own } else { given.clone() };
        Coding {
            positive: or(&self.positive, stated.positive),
            negative: or(&self.negative, stated.negative),
            competing: or(&self.competing, stated.competing),
        }
    }
}

impl Ids {
    pub fn apply(&self, recipe: &mut Recipe) {
        recipe.columns.patient = self.patient.clone().or(recipe.columns.patient.take());
        recipe.columns.not_patient.extend_from_slice(&self.not_patient);
    }
}

impl Codes {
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

/// What is said of the outcome, besides its column.
#[derive(clap::Args, Default)]
pub struct Event {
    #[command(flatten)]
    levels: Levels,
    /// The follow-up time. Of several columns, the first that is not blank in a row
    #[arg(long, value_delimiter = ',', value_name = "COL")]
    time: Vec<String>,
    /// The time by which the event must come, in the same unit
    #[arg(long, value_name = "T")]
    horizon: Option<f64>,
    /// That unit, such as days
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<String>,
}

/// A plan for a command that learns from an outcome.
#[derive(clap::Args)]
pub struct Target {
    #[command(flatten)]
    pub plan: Plan,
    /// The column that says what happened; needed unless the recipe names it
    #[arg(long, value_name = "COL")]
    outcome: Option<String>,
    #[command(flatten)]
    event: Event,
}

impl Target {
    pub fn recipe(&self) -> Result<Recipe> {
        self.plan.recipe_with("--outcome", self.outcome.as_ref(), &self.event)
    }
}

impl Plan {
    pub fn sources(&self) -> [&Path; 2] {
        [&self.data, Path::new(&self.recipe)]
    }

    pub fn recipe(&self, outcome: Option<&String>, event: &Event) -> Result<Recipe> {
        let path = Path::new(&self.recipe);
        let mut recipe = match Recipe::named(&self.recipe) {
            Some(recipe) => recipe,
            None => {
                ensure!(
                    path.exists(),
                    "“{}” is neither a file nor the built-in recipe “calculator”, nor one of {}",
                    self.recipe,
                    COMPARISONS.map(|(name, ..)| name).join(", ")
                );
                files::recipe(path)?
            }
        };
        let stated = &mut recipe.outcome;
        if let Some(column) = outcome.filter(|column| **column != stated.column) {
            if !stated.column.is_empty() {
                *stated = Default::default();
            }
            stated.column.clone_from(column);
        }
        stated.set_coding(event.levels.over(stated.coding()));
        if !event.time.is_empty() {
            stated.time.clone_from(&event.time);
        }
        stated.horizon = event.horizon.or(stated.horizon);
        stated.time_unit = event.time_unit.clone().unwrap_or(stated.time_unit.clone());
        recipe.filters.extend_from_slice(&self.filters);
        recipe.columns.exclude.extend_from_slice(&self.exclude);
        recipe.columns.allow.extend_from_slice(&self.allow);
        recipe.columns.force.extend_from_slice(&self.force);
        self.ids.apply(&mut recipe);
        self.codes.apply(&mut recipe);
        recipe.seed = self.seed.unwrap_or(recipe.seed);
        Ok(recipe)
    }

    /// For a command that needs an outcome, which `flag` names.
    pub fn recipe_with(
        &self,
        flag: &str,
        outcome: Option<&String>,
        event: &Event,
    ) -> Result<Recipe> {
        let recipe = self.recipe(outcome, event)?;
        ensure!(!recipe.outcome.column.is_empty(), "name the outcome's column with {flag}");
        Ok(recipe)
    }

    /// The table that the recipe is about.
    pub fn table(&self, recipe: &Recipe) -> Result<Table> {
        let table = about(
            &self.data,
            riskglass_study::timeline::table_for(&self.sheet.of(&self.data)?, recipe),
        )?;
        recipe.timeline.iter().for_each(|_| crate::warn(table.warnings()));
        Ok(table)
    }
}

/// Reads one of a recipe's words, such as `pmm`, so that flags and recipes take the same.
pub fn word<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(text.into())
}
