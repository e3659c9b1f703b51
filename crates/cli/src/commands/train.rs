use std::path::PathBuf;

use anyhow::{Result, ensure};
use riskglass_core::model::card::{Caution, Reversal};
use riskglass_study::{effort, train};

use crate::args::recipe::ModelArgs;
use crate::files::Destination;
use crate::output::summary;
use crate::terminal::warn;
use crate::threads::Threads;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    chosen: ModelArgs,
    /// The column of each patient's centre. Validation then leaves out each centre in turn
    #[arg(long, value_name = "COL")]
    centre: Option<String>,
    /// Agree to a model file that holds training patients' values, as kNN and kernel SVM need
    #[arg(long)]
    keep_patients: bool,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
}

pub fn run(Args { chosen, centre, keep_patients, output }: Args) -> Result<()> {
    let plan = &chosen.target.plan;
    let (destination, mut recipe) = (Destination::new(&output, &plan.sources())?, chosen.recipe()?);
    recipe.columns.centre = centre.or(recipe.columns.centre);
    let model_name = recipe.model.clone().unwrap_or_default();
    let check_consent = |holds_patients: bool| {
        ensure!(
            keep_patients || !holds_patients,
            "“{}” keeps the values of the patients that it learns from, and its file would hold them; choose another --model, or agree with --keep-patients",
            model_name
        );
        Ok(())
    };
    // The recipe's answer saves the wait, and the model's own is the one that counts.
    check_consent(recipe.keeps_patients())?;
    let cohort = plan.cohort(&mut recipe)?;

    let size = cohort.size();
    let threads = Threads::new("Training", effort(&recipe, size), cohort, &recipe);
    let model = futures::executor::block_on(train(&recipe, size, &threads))?;
    drop(threads);
    check_consent(model.holds_patients())?;
    // The cohort's size was warned of before training.
    let is_new = |caution: &&Caution| !matches!(caution, Caution::SmallCohort(_));
    warn(&model.card.cautions.iter().filter(is_new).collect::<Vec<_>>());
    let reversals = model.card.development.iter().flat_map(|it| &it.reversals);
    warn(&reversals.map(Reversal::describe).collect::<Vec<_>>());
    summary::print(&model, &output, &destination.write(&model)?)
}
