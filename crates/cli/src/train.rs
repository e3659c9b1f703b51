use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use riskglass_core::card::Unusable;
use riskglass_study::{Cohort, Recipe};

use crate::files::{self, Destination, Sheet, about};
use crate::{progress, summary};

#[derive(clap::Args)]
pub struct Args {
    /// A table with a row per patient
    data: PathBuf,
    #[command(flatten)]
    sheet: Sheet,
    /// The column that says what happened; needed unless the recipe names it
    #[arg(long, value_name = "COL")]
    outcome: Option<String>,
    /// A level that is the event; may be repeated. Needed unless that is evident, as with 0 and 1
    #[arg(long, value_name = "LEVEL")]
    positive: Vec<String>,
    /// Columns to leave out, such as those known only after the moment of prediction
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    exclude: Vec<String>,
    /// Columns to use though they look like identifiers, or seem to give the outcome away
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    allow: Vec<String>,
    /// The column that names each row's patient, so that splits keep a patient's rows together
    #[arg(long, value_name = "COL")]
    patient: Option<String>,
    /// A built-in recipe or a TOML file
    #[arg(long, default_value = "calculator", value_name = "NAME|FILE")]
    recipe: String,
    /// Replaces the recipe's seed
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let destination = Destination::new(&args.output, &[&args.data, Path::new(&args.recipe)])?;
    let recipe = recipe(&args)?;
    let cohort = about(&args.data, Cohort::new(&args.sheet.of(&args.data)?, &recipe))?;
    crate::warn(&cohort.warnings());
    if cohort.left_out.iter().any(|column| column.reason == Unusable::Identifier) {
        crate::tell("hint: --allow keeps a column that only looks like one");
    }
    crate::tell(&cohort.size_summary());
    crate::warn(cohort.caution().as_slice());
    let model = progress::train(cohort, &recipe)?;
    summary::print(&model, &args.output, &destination.write(&model)?)
}

/// The named recipe, with the command line's choices laid over it.
fn recipe(args: &Args) -> Result<Recipe> {
    let path = Path::new(&args.recipe);
    let mut recipe = match Recipe::named(&args.recipe) {
        Some(recipe) => recipe,
        None => {
            ensure!(
                path.exists(),
                "“{}” is neither a file nor the built-in recipe “calculator”",
                args.recipe
            );
            about(path, Recipe::from_toml(&riskglass_table::decode(&files::read(path)?)))?
        }
    };
    if let Some(column) = args.outcome.as_ref().filter(|column| **column != recipe.outcome.column) {
        if !recipe.outcome.column.is_empty() {
            recipe.outcome.positive.clear();
        }
        recipe.outcome.column.clone_from(column);
    }
    ensure!(!recipe.outcome.column.is_empty(), "name the outcome's column with --outcome");
    if !args.positive.is_empty() {
        recipe.outcome.positive.clone_from(&args.positive);
    }
    recipe.columns.exclude.extend_from_slice(&args.exclude);
    recipe.columns.allow.extend_from_slice(&args.allow);
    recipe.columns.patient = args.patient.clone().or(recipe.columns.patient);
    recipe.seed = args.seed.unwrap_or(recipe.seed);
    Ok(recipe)
}
