use anyhow::Result;
use riskglass_report::cohort;
use riskglass_study::explore::votes::{effort, votes};
use riskglass_study::recipe::{Selection, Selector};

use crate::args::recipe::TargetArgs;
use crate::args::word;
use crate::output::findings::{self, SaveArgs};
use crate::threads::Threads;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    /// Any of near-zero-variance, correlation, information-gain, boruta, elimination, ebm and forward
    /// [default: those that the recipe changes to, or else all]
    #[arg(long, value_delimiter = ',', value_name = "A,B", value_parser = word::<Selector>)]
    methods: Vec<Selector>,
    /// The most inputs to select [default: the recipe's]
    #[arg(long, value_name = "N")]
    inputs: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    saving: SaveArgs,
}

pub fn run(Args { target, methods, inputs, json, saving }: Args) -> Result<()> {
    let (plan, mut recipe) = (&target.plan, target.recipe()?);
    let selection = &mut recipe.selection;
    selection.inputs = inputs.unwrap_or(selection.inputs);
    if !methods.is_empty() {
        selection.methods = methods;
    } else if selection.methods == Selection::default().methods {
        selection.methods = Selector::ALL.into();
    }
    let cohort = plan.cohort(&mut recipe)?;
    let (names, flow) = (cohort.names(), cohort::flow(&cohort.flow));
    let threads = Threads::new("Selecting", effort(&recipe, names.len()), cohort, &recipe);
    let result = futures::executor::block_on(votes(&recipe, &names, &threads))?;
    drop(threads);
    let findings = [vec![flow], cohort::votes(&result)].concat();
    saving.save(&findings, &plan.sources())?;
    findings::print(&findings, json.then(|| serde_json::to_value(&result)).transpose()?)
}
