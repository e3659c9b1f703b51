use std::path::PathBuf;

use anyhow::{Result, ensure};
use riskglass_core::card::{Reversal, Unusable};
use riskglass_study::{Cohort, Recipe, effort, train};

use crate::files::{Destination, about};
use crate::plan::{Plan, Target};
use crate::progress::Threads;
use crate::summary;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    chosen: Chosen,
    /// Agree to a model file that holds training patients' values, as kNN and kernel SVM need
    #[arg(long)]
    keep_patients: bool,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
}

/// A recipe, and the model to make by it.
#[derive(clap::Args)]
pub struct Chosen {
    #[command(flatten)]
    pub target: Target,
    /// A row of the recipe's comparison, or a learner [default: the recipe's own model]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
}

impl Chosen {
    pub fn recipe(&self) -> Result<Recipe> {
        let recipe = self.target.recipe()?;
        let recipe = Recipe { model: self.model.clone().or(recipe.model), ..recipe };
        recipe.choice()?;
        Ok(recipe)
    }
}

pub fn run(Args { chosen, keep_patients, output }: Args) -> Result<()> {
    let plan = &chosen.target.plan;
    let (destination, recipe) = (Destination::new(&output, &plan.sources())?, chosen.recipe()?);
    let check_consent = |holds_patients: bool| {
        ensure!(
            keep_patients || !holds_patients,
            "“{}” keeps the values of the patients that it learns from, and its file would hold them; choose another --model, or agree with --keep-patients",
            recipe.model.as_deref().unwrap_or_default()
        );
        Ok(())
    };
    // The recipe's answer saves the wait, and the model's own is the one that counts.
    check_consent(recipe.keeps_patients())?;
    let cohort = cohort(plan, &recipe)?;
    let told = cohort.caution();
    let candidates = cohort.inputs.len();
    let threads = Threads::new("Training", effort(&recipe, candidates), cohort, &recipe);
    let model = futures::executor::block_on(train(&recipe, candidates, &threads))?;
    drop(threads);
    check_consent(model.holds_patients())?;
    crate::warn(&model.card.cautions[usize::from(told.is_some())..]);
    let reversals = model.card.development.iter().flat_map(|it| &it.reversals);
    crate::warn(&reversals.map(Reversal::describe).collect::<Vec<_>>());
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
    crate::tell(&cohort.evidence().describe());
    crate::warn(cohort.caution().as_slice());
    Ok(cohort)
}
