//! The arguments of every command that follows a recipe. They are laid over it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use riskglass_core::model::card::Unusable;
use riskglass_study::cohort::shape;
use riskglass_study::recipe::COMPARISONS;
use riskglass_study::{Cohort, Recipe};
use riskglass_table::{Table, TableError};

use super::columns::{IdArgs, MendingArgs, MissingArgs};
use super::outcome::EventArgs;
use crate::files::{self, FileArgs, about, warn_of_shaping};
use crate::terminal::{tell, warn};

#[derive(clap::Args)]
pub struct RecipeArgs {
    /// A table with a row per patient, unless the recipe has a timeline
    pub data: PathBuf,
    #[command(flatten)]
    file: FileArgs,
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
    ids: IdArgs,
    #[command(flatten)]
    codes: MissingArgs,
    #[command(flatten)]
    mending: MendingArgs,
    /// Replaces the recipe's seed
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
}

/// A plan for a command that learns from an outcome.
#[derive(clap::Args)]
pub struct TargetArgs {
    #[command(flatten)]
    pub plan: RecipeArgs,
    /// The column that says what happened; needed unless the recipe names it
    #[arg(long, value_name = "COL")]
    outcome: Option<String>,
    #[command(flatten)]
    event: EventArgs,
}

impl TargetArgs {
    pub fn recipe(&self) -> Result<Recipe> {
        self.plan.recipe_with("--outcome", self.outcome.as_ref(), &self.event)
    }
}

impl RecipeArgs {
    pub fn sources(&self) -> [&Path; 2] {
        [&self.data, Path::new(&self.recipe)]
    }

    pub fn recipe(&self, outcome: Option<&String>, event: &EventArgs) -> Result<Recipe> {
        let path = Path::new(&self.recipe);
        let mut recipe = match Recipe::named(&self.recipe) {
            Some(recipe) => recipe,
            None => {
                ensure!(
                    path.exists(),
                    "“{}” is neither a file nor the built-in recipe “calculator”, nor one of {}",
                    self.recipe,
                    COMPARISONS.map(|recipe| recipe.name).join(", ")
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
        event.apply(stated);
        recipe.filters.extend_from_slice(&self.filters);
        recipe.columns.exclude.extend_from_slice(&self.exclude);
        recipe.columns.allow.extend_from_slice(&self.allow);
        recipe.columns.force.extend_from_slice(&self.force);
        self.ids.apply(&mut recipe);
        self.codes.apply(&mut recipe);
        self.mending.apply(&mut recipe);
        recipe.seed = self.seed.unwrap_or(recipe.seed);
        Ok(recipe)
    }

    /// For a command that needs an outcome, which `flag` names.
    pub fn recipe_with(
        &self,
        flag: &str,
        outcome: Option<&String>,
        event: &EventArgs,
    ) -> Result<Recipe> {
        let recipe = self.recipe(outcome, event)?;
        ensure!(!recipe.outcome.column.is_empty(), "name the outcome's column with {flag}");
        Ok(recipe)
    }

    /// The table that the recipe is about. The recipe takes what the file says of its columns.
    pub fn table(&self, recipe: &mut Recipe) -> Result<Table> {
        let file = self.file.of(&self.data)?;
        for name in &self.exclude {
            recipe.columns.exclude.extend(file.repeats_of(name));
        }
        if let Err(error @ TableError::RepeatedColumn(_)) = file.find_only(&recipe.outcome.column) {
            return about(&self.data, Err(error));
        }
        let excluded = recipe.columns.exclude.len();
        let table = about(&self.data, shape::prepare(&file, recipe))?;
        warn_of_shaping(&file, &table);
        if let statuses @ [_, ..] = &recipe.columns.exclude[excluded..] {
            warn(&[format!(
                "these record only that a form was filled in, and are no candidates: {}",
                statuses.join(", ")
            )]);
        }
        Ok(table)
    }
}

/// A recipe, and the model to make by it.
#[derive(clap::Args)]
pub struct ModelArgs {
    #[command(flatten)]
    pub target: TargetArgs,
    /// A row of the recipe's comparison, or a learner [default: the recipe's own model]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
}

impl ModelArgs {
    pub fn recipe(&self) -> Result<Recipe> {
        let recipe = self.target.recipe()?;
        let recipe = Recipe { model: self.model.clone().or(recipe.model), ..recipe };
        recipe.choice()?;
        Ok(recipe)
    }
}

impl RecipeArgs {
    /// Says what was left out, and how large the cohort is.
    pub fn cohort(&self, recipe: &mut Recipe) -> Result<Cohort> {
        let table = self.table(recipe)?;
        let cohort = about(&self.data, Cohort::new(&table, recipe))?;
        warn(&cohort.warnings());
        if cohort.left_out.iter().any(|column| column.reason == Unusable::Identifier) {
            tell("hint: --allow keeps a column that only looks like one");
        }
        tell(&cohort.size_summary());
        tell(&cohort.evidence().describe());
        warn(cohort.caution().as_slice());
        Ok(cohort)
    }
}
