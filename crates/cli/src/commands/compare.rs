use std::cell::RefCell;
use std::io::Write;

use anyhow::{Result, ensure};
use riskglass_core::text::three_places;
use riskglass_report::comparison::{findings, remarks, verdict};
use riskglass_study::compare::{Comparison, compare, effort};
use riskglass_study::recipe::{ComparedModel, Imbalance, Inputs};

use crate::args::recipe::TargetArgs;
use crate::args::word;
use crate::files::Destination;
use crate::output::findings::{self, SaveArgs};
use crate::terminal::tell;
use crate::threads::Threads;

#[derive(clap::Args)]
#[command(mut_arg("recipe", |recipe| recipe.default_value("quick")))]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    /// Compare these learners instead of the recipe's models, such as lasso,random-forest,ebm
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    learners: Vec<String>,
    /// Add each of those learners again with any of weights, undersample, smote and near-miss
    #[arg(long, value_delimiter = ',', value_name = "A,B", value_parser = word::<Imbalance>, requires = "learners")]
    imbalance: Vec<Imbalance>,
    /// Add a stack of those learners, with this one as its combiner
    #[arg(long, value_name = "LEARNER", requires = "learners")]
    stack: Option<String>,
    /// Tune those learners over their usual values
    #[arg(long, requires = "learners")]
    tune: bool,
    /// Give the models all inputs, the selected, or both [default: the recipe's]
    #[arg(long, value_name = "all|selected|both", value_parser = word::<Inputs>)]
    inputs: Option<Inputs>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    saving: SaveArgs,
    /// Write the recipe that was run, from which `train --model` makes any of its models
    #[arg(long, value_name = "FILE.toml")]
    save_recipe: Option<std::path::PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let (plan, mut recipe) = (&args.target.plan, args.target.recipe()?);
    if !args.learners.is_empty() {
        (recipe.compare.models, recipe.model) = (args.compared_models(), None);
    }
    recipe.compare.inputs = args.inputs.unwrap_or(recipe.compare.inputs);
    recipe.check()?;
    let saved_recipe = args
        .save_recipe
        .as_deref()
        .map(|path| Destination::new(path, &plan.sources()))
        .transpose()?;

    let cohort = plan.cohort(&mut recipe)?;
    let names = cohort.names();
    let threads = Threads::new("Comparing", effort(&recipe, names.len()), cohort, &recipe);
    let told = RefCell::new(Vec::new());
    let show =
        |so_far: Comparison| threads.progress.aside(|| tell_news(&so_far, &mut told.borrow_mut()));
    let result = futures::executor::block_on(compare(&recipe, &names, &threads, show))?;
    drop(threads);

    let findings = findings(&result);
    if args.json {
        let mut json = serde_json::to_value(&result)?;
        // A thousand counts for each model. `--save` writes the curves that they make.
        for model in json["models"].as_array_mut().into_iter().flatten() {
            model.as_object_mut().map(|fields| fields.shift_remove("operating_points"));
        }
        findings::print(&[], Some(json))?;
    } else {
        writeln!(
            std::io::stdout(),
            "{}\n\n{}",
            findings::text(&findings),
            verdict(&result).join(" ")
        )?;
    }
    args.saving.save(&findings, &plan.sources())?;
    if let Some(destination) = saved_recipe {
        destination.write_bytes(recipe.to_toml()?.as_bytes())?;
    }
    ensure!(result.best().is_some(), "no model could be fitted");
    if let Some(name) = &result.recommended {
        let recipe = if args.learners.is_empty() && args.inputs.is_none() {
            format!("--recipe {}", plan.recipe)
        } else {
            "the --recipe that --save-recipe writes,".into()
        };
        tell(&format!(
            "hint: to make it a calculator, run train with {recipe} and --model \"{name}\""
        ));
    }
    Ok(())
}

impl Args {
    fn compared_models(&self) -> Vec<ComparedModel> {
        let compared_model = |learner: &str, imbalance| {
            let mut model = ComparedModel { imbalance, ..ComparedModel::of(learner.trim()) };
            if self.tune {
                model.tune_as_usual();
            }
            model
        };
        let with =
            |imbalance| self.learners.iter().map(move |learner| compared_model(learner, imbalance));
        let stack = self.stack.iter().map(|combiner| ComparedModel {
            bases: with(Imbalance::None).map(|base| base.name()).collect(),
            ..compared_model(combiner, Imbalance::None)
        });
        let rebalancings = self.imbalance.iter().copied().filter(|&it| it != Imbalance::None);
        [Imbalance::None].into_iter().chain(rebalancings).flat_map(with).chain(stack).collect()
    }
}

/// A line for each model that has finished since the last call, so that a run that is cut short
/// still leaves those.
fn tell_news(so_far: &Comparison, told: &mut Vec<String>) {
    for row in so_far.models.iter().filter(|row| row.model.is_some()) {
        if !told.contains(&row.name) {
            told.push(row.name.clone());
            let auc = row.auc().map(|auc| format!("AUC {}", three_places(auc)));
            let news: Vec<String> = auc.into_iter().chain(remarks(row, so_far.splits)).collect();
            tell(&format!("{}: {}", row.name, news.join("; ")));
        }
    }
}
