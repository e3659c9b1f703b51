//! Runs several models on the same splits, and says which of their differences are real. `stability`
//! compares a model with its own refits. Whatever trains more than one model belongs here.

mod importance;
mod leaderboard;
pub(crate) mod model_results;
pub(crate) mod split_result;
pub mod stability;

use std::cell::RefCell;

use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};

use crate::error::StudyError;
use crate::recipe::{ComparedModel, Inputs, Recipe};
use crate::train::Runner;
use crate::train::job::run_with_progress;
use crate::train::prepared_set::FitSpec;
use crate::train::search::{self, Attempt, Fitted};
use crate::train::selection::{choose_inputs, inputs_effort};
use crate::train::training_set::Subset;
pub use leaderboard::{Comparison, Difference, LeaderboardRow};
use leaderboard::{Leaderboard, MeasuredModel};
pub use model_results::{Figures, ModelResults, Stages};
use model_results::{MeasureModel, MeasureNoModel};
use split_result::{SplitResult, TestComparedModel};

/// Models under way at a time. Few, so that they finish in their order.
const OPEN_MODELS: usize = 3;

/// The work of [`compare`], in the units that a runner is told of.
pub fn effort(recipe: &Recipe, candidates: usize) -> usize {
    let models = recipe.compared_models();
    let fits: usize = leaders(&models).map(|model| trial_effort(recipe, &models, model)).sum();
    let one_pass = |inputs| inputs_effort(recipe, inputs, candidates) + fits;
    let on_all = if recipe.compare.inputs == Inputs::Both { one_pass(Inputs::All) } else { 0 };
    recipe.validation.count() * (one_pass(recipe.compare.inputs) + on_all)
}

/// The first of each set of models that are fitted alike. The others share its fits.
fn leaders(models: &[ComparedModel]) -> impl Iterator<Item = usize> {
    (0..models.len()).filter(|&model| leader_of(models, model) == model)
}

fn leader_of(models: &[ComparedModel], model: usize) -> usize {
    models.iter().position(|other| other.fits_as(&models[model])).unwrap_or(model)
}

fn is_base(models: &[ComparedModel], leader: usize) -> bool {
    let mut bases = models.iter().flat_map(|stack| stack.bases_among(models).unwrap_or_default());
    bases.any(|base| leader_of(models, base) == leader)
}

fn trial_effort(recipe: &Recipe, models: &[ComparedModel], model: usize) -> usize {
    search::effort(&models[model].grid(), recipe.search, is_base(models, model))
}

/// `names` are those of the runner's cohort's inputs. `show` is given the results so far whenever
/// a model has finished.
pub async fn compare(
    recipe: &Recipe,
    names: &[String],
    runner: &impl Runner,
    show: impl Fn(Comparison),
) -> Result<Comparison, StudyError> {
    let models = recipe.compared_models();
    let leaderboard =
        RefCell::new(Leaderboard::new(recipe, &models, names, runner.run(MeasureNoModel).await?));
    let both = recipe.compare.inputs == Inputs::Both;
    for (inputs, is_on_all_inputs) in
        [(recipe.compare.inputs, false)].into_iter().chain(both.then_some((Inputs::All, true)))
    {
        let choose =
            |split| choose_inputs(recipe, inputs, Subset::Split(split), names.len(), runner);
        let record = |model, outcome| {
            leaderboard.borrow_mut().record(model, is_on_all_inputs, outcome);
            show(leaderboard.borrow().comparison());
        };
        let fits = try_join_all((0..recipe.validation.count()).map(choose)).await?;
        Pass {
            recipe,
            models: &models,
            runner,
            fits,
            is_on_all_inputs,
            bases: RefCell::new(vec![None; models.len()]),
            record: &record,
        }
        .run()
        .await?;
    }
    Ok(leaderboard.into_inner().comparison())
}

/// Every model, on one choice of inputs.
struct Pass<'a, R> {
    recipe: &'a Recipe,
    models: &'a [ComparedModel],
    runner: &'a R,
    /// By split.
    fits: Vec<FitSpec>,
    /// Whether it is only for the table of all inputs against the selected.
    is_on_all_inputs: bool,
    /// By leader, then by split. `None` for one that failed, or that no stack needs.
    bases: RefCell<Vec<Option<Vec<Fitted>>>>,
    record: &'a dyn Fn(usize, MeasuredModel),
}

impl<R: Runner> Pass<'_, R> {
    async fn run(&self) -> Result<(), StudyError> {
        for are_stacks in [false, true] {
            let due =
                leaders(self.models).filter(|&model| self.models[model].is_stack() == are_stacks);
            stream::iter(due)
                .map(|leader| self.test_model(leader))
                .buffer_unordered(OPEN_MODELS)
                .try_collect::<()>()
                .await?;
        }
        Ok(())
    }

    async fn test_model(&self, leader: usize) -> Result<(), StudyError> {
        let attempts =
            try_join_all((0..self.fits.len()).map(|split| self.attempt(leader, split))).await?;
        let trials = attempts.into_iter().collect::<Attempt<Vec<_>>>().map(|pairs| {
            let (trials, fitted): (Vec<SplitResult>, Vec<_>) = pairs.into_iter().unzip();
            self.bases.borrow_mut()[leader] = fitted.into_iter().collect();
            trials
        });
        for model in (0..self.models.len()).filter(|&model| leader_of(self.models, model) == leader)
        {
            let outcome = match &trials {
                Ok(trials) => Ok(self
                    .runner
                    .run(MeasureModel(self.models[model].clone(), trials.clone()))
                    .await?),
                Err(reason) => Err(reason.clone()),
            };
            (self.record)(model, outcome);
        }
        Ok(())
    }

    async fn attempt(
        &self,
        leader: usize,
        split: usize,
    ) -> Result<Attempt<(SplitResult, Option<Fitted>)>, StudyError> {
        let (model, effort) =
            (self.models[leader].clone(), trial_effort(self.recipe, self.models, leader));
        let base = |base: usize| match &self.bases.borrow()[leader_of(self.models, base)] {
            Some(fitted) => Ok(fitted[split].clone()),
            None => Err(format!("its base “{}” failed", self.models[base].name())),
        };
        let bases = match model
            .bases_among(self.models)
            .map_err(|error| error.to_string())
            .and_then(|bases| bases.into_iter().map(base).collect())
        {
            Ok(bases) => bases,
            Err(reason) => {
                self.runner.advance(effort);
                return Ok(Err(reason));
            }
        };
        let job = TestComparedModel {
            split,
            fit: self.fits[split].clone(),
            model,
            bases,
            is_base: is_base(self.models, leader),
            is_brief: self.is_on_all_inputs,
        };
        run_with_progress(self.runner, effort, job).await
    }
}
