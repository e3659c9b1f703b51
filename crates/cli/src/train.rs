use std::path::PathBuf;

use anyhow::Result;
use riskglass_core::card::Unusable;
use riskglass_study::{Cohort, Recipe, effort, train};

use crate::files::{Destination, about};
use crate::plan::{Event, Plan};
use crate::progress::Threads;
use crate::summary;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plan: Plan,
    /// The column that says what happened; needed unless the recipe names it
    #[arg(long, value_name = "COL")]
    outcome: Option<String>,
    #[command(flatten)]
    event: Event,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
}

pub fn run(Args { plan, outcome, event, output }: Args) -> Result<()> {
    let destination = Destination::new(&output, &plan.sources())?;
    let recipe = plan.recipe_with("--outcome", outcome.as_ref(), &event)?;
    let cohort = cohort(&plan, &recipe)?;
    let candidates = cohort.inputs.len();
    let threads = Threads::new("Training", effort(&recipe, candidates), cohort, &recipe);
    let model = futures::executor::block_on(train(&recipe, candidates, &threads))?;
    drop(threads);
    summary::print(&model, &output, &destination.write(&model)?)
}

/// Says what was left out, and how large the cohort is.
pub fn cohort(plan: &Plan, recipe: &Recipe) -> Result<Cohort> {
    let cohort = about(&plan.data, Cohort::new(&plan.table(recipe)?, recipe))?;
    crate::warn(&cohort.warnings());
    if cohort.left_out.iter().any(|column| column.reason == Unusable::Identifier) {
        crate::tell("hint: --allow keeps a column that only looks like one");
    }
    crate::tell(&cohort.size_summary());
    crate::warn(cohort.caution().as_slice());
    Ok(cohort)
}
