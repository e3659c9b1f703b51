//! The arguments of every command that follows a recipe. They are laid over it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use riskglass_study::Recipe;
use riskglass_study::recipe::COMPARISONS;
use riskglass_table::Table;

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
    /// The column that names each row's patient, so that splits keep a patient's rows together
    #[arg(long, value_name = "COL")]
    patient: Option<String>,
    /// Replaces the recipe's seed
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
}

/// What is said of the outcome, besides its column.
#[derive(clap::Args, Default)]
pub struct Event {
    /// A level that is the event; may be repeated. Needed unless that is evident, as with 0 and 1
    #[arg(long, value_name = "LEVEL")]
    positive: Vec<String>,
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
        for (own, given) in
            [(&mut stated.positive, &event.positive), (&mut stated.time, &event.time)]
        {
            if !given.is_empty() {
                own.clone_from(given);
            }
        }
        stated.horizon = event.horizon.or(stated.horizon);
        stated.time_unit = event.time_unit.clone().unwrap_or(stated.time_unit.clone());
        recipe.filters.extend_from_slice(&self.filters);
        recipe.columns.exclude.extend_from_slice(&self.exclude);
        recipe.columns.allow.extend_from_slice(&self.allow);
        recipe.columns.force.extend_from_slice(&self.force);
        recipe.columns.patient = self.patient.clone().or(recipe.columns.patient);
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
