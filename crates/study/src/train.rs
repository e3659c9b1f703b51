//! Runs a recipe: the pipeline once in each validation split, and once on everyone.

use futures::future::{try_join, try_join_all};
use futures::{StreamExt, TryStreamExt, stream};
use riskglass_core::card::Trial;
use riskglass_core::math::descending;
use riskglass_core::{Model, Predictor};

use crate::jobs::{Finish, Fit, FitVariant, Job, Runner, Select, Test, TryVariant};
use crate::{Recipe, StudyError};

/// Splits in hand at a time. Each holds its members until it has been tested.
const OPEN_SPLITS: usize = 8;

/// The work of [`train`], roughly in EBMs of one bag.
pub fn effort(recipe: &Recipe, candidates: usize) -> usize {
    let (variants, keep) = (recipe.ensemble.members, recipe.ensemble.keep);
    let [in_split, on_everyone] = [0, variants].map(|otherwise| {
        recipe.selection.effort(candidates)
            + (variants + keep.unwrap_or(otherwise)) * recipe.ebm.outer_bags
    });
    recipe.validation.count() * in_split + on_everyone
}

/// `candidates` counts the inputs of the cohort that the runner has.
pub async fn train(
    recipe: &Recipe,
    candidates: usize,
    runner: &impl Runner,
) -> Result<Model, StudyError> {
    let test = |split| async move {
        let Ensemble { columns, members, .. } =
            ensemble(Some(split), recipe, candidates, runner).await?;
        runner.run(Test { split, columns, members }).await
    };
    let tested = stream::iter(0..recipe.validation.count()).map(test).buffered(OPEN_SPLITS);
    let (Ensemble { columns, members, trials }, tested) =
        try_join(ensemble(None, recipe, candidates, runner), tested.try_collect()).await?;
    runner.run(Finish { columns, members, trials, tested }).await
}

struct Ensemble {
    columns: Vec<usize>,
    members: Vec<Predictor>,
    trials: Vec<Trial>,
}

/// Variants are tried where only some are kept, and for the model's own card.
async fn ensemble(
    split: Option<usize>,
    recipe: &Recipe,
    candidates: usize,
    runner: &impl Runner,
) -> Result<Ensemble, StudyError> {
    let fit = Fit {
        split,
        columns: counted(runner, recipe.selection.effort(candidates), Select(split)).await?.columns,
    };
    let bags = recipe.ebm.outer_bags;
    let mut kept: Vec<usize> = (0..recipe.ensemble.members).collect();
    let mut trials = Vec::new();
    if split.is_none() || recipe.ensemble.keep.is_some() {
        let attempt = |&variant: &usize| counted(runner, bags, TryVariant(fit.clone(), variant));
        trials = try_join_all(kept.iter().map(attempt)).await?;
        kept = descending(&trials.iter().map(|trial| trial.score).collect::<Vec<_>>());
        kept.truncate(recipe.ensemble.keep.unwrap_or(usize::MAX));
        kept.sort_unstable();
        kept.iter().for_each(|&variant| trials[variant].kept = true);
    }
    let member = |variant| counted(runner, bags, FitVariant(fit.clone(), variant));
    let members = try_join_all(kept.into_iter().map(member)).await?;
    Ok(Ensemble { columns: fit.columns, members, trials })
}

pub(crate) async fn counted<J: Job>(
    runner: &impl Runner,
    effort: usize,
    job: J,
) -> Result<J::Output, StudyError> {
    runner.run(job).await.inspect(|_| runner.advance(effort))
}
