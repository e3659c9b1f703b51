use anyhow::Result;
use riskglass_report::comparison;
use riskglass_study::compare::stability::{DEFAULT_BOOTSTRAPS, effort, stability};

use crate::args::recipe::ModelArgs;
use crate::output::findings::{self, SaveArgs};
use crate::threads::Threads;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    chosen: ModelArgs,
    /// How many samples to refit on
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BOOTSTRAPS)]
    bootstraps: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    saving: SaveArgs,
}

pub fn run(Args { chosen, bootstraps, json, saving }: Args) -> Result<()> {
    let (plan, mut recipe) = (&chosen.target.plan, chosen.recipe()?);
    let cohort = plan.cohort(&mut recipe)?;
    let candidates = cohort.inputs.len();
    let threads =
        Threads::new("Refitting", effort(&recipe, candidates, bootstraps), cohort, &recipe);
    let result = futures::executor::block_on(stability(&recipe, candidates, bootstraps, &threads))?;
    drop(threads);
    let findings = [comparison::stability(&result)];
    findings::print(&findings, json.then(|| serde_json::to_value(&result)).transpose()?)?;
    saving.save(&findings, &plan.sources())
}
