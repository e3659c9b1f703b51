//! Runs a recipe: the pipeline once in each validation split, and once on everyone.

use futures::future::{try_join, try_join_all};
use futures::{StreamExt, TryStreamExt, stream};
use riskglass_core::card::Trial;
use riskglass_core::math::descending;
use riskglass_core::{Model, Predictor};
use serde::{Deserialize, Serialize};

use crate::held_out::Tested;
use crate::jobs::{
    Finish, Fit, FitContender, FitStart, FitVariant, Job, Part, Rank, Runner, Select, Test,
    TryVariant, TuneBase,
};
use crate::prepare::Typical;
use crate::recipe::{Choice, Contender, Inputs, smooth_effort};
use crate::search::{self, Fitted};
use crate::variants::FittedStart;
use crate::{Recipe, StudyError};

/// Parts in hand at a time. Each holds its members until it has been tested.
pub(crate) const OPEN_PARTS: usize = 8;

/// What the pipeline makes of one part.
#[derive(Serialize, Deserialize)]
pub struct Trained {
    pub fit: Fit,
    pub members: Vec<Predictor>,
    pub trials: Vec<Trial>,
    /// What each search chose.
    pub tuned: Vec<String>,
    pub doubts: Vec<String>,
    /// How many of each member's pairs are products.
    pub products: usize,
    /// As [`FittedStart`] has them.
    pub with_and_without_cap: Option<[Vec<f64>; 2]>,
}

/// The work of [`train`], roughly in EBMs of one bag.
pub fn effort(recipe: &Recipe, candidates: usize) -> usize {
    recipe.validation.count() * part_effort(recipe, candidates, false)
        + part_effort(recipe, candidates, true)
}

pub(crate) fn part_effort(recipe: &Recipe, candidates: usize, is_everyone: bool) -> usize {
    if let Ok(Some(Choice { model, bases })) = recipe.choice() {
        let fits = bases.iter().map(|base| (base, true)).chain([(&model, false)]);
        return inputs_effort(recipe, recipe.compare.inputs, candidates)
            + fits
                .map(|(model, is_base)| search::effort(&model.grid(), recipe.search, is_base))
                .sum::<usize>();
    }
    let (variants, keep) = (recipe.ensemble.members, recipe.ensemble.keep);
    let starts = 1 + usize::from(is_everyone || keep.is_some());
    recipe.selection.effort(candidates)
        + tuning_effort(recipe)
        + starts * smooth_effort(candidates)
        + (variants + keep.unwrap_or(usize::from(is_everyone) * variants)) * recipe.ebm.outer_bags
}

pub(crate) fn inputs_effort(recipe: &Recipe, inputs: Inputs, candidates: usize) -> usize {
    if inputs == Inputs::All { 1 } else { recipe.selection.effort(candidates) }
}

fn tuning_effort(recipe: &Recipe) -> usize {
    recipe.base_grid().map_or(0, |grid| search::effort(&grid, recipe.search, false))
}

/// `candidates` counts the inputs of the cohort that the runner has.
pub async fn train(
    recipe: &Recipe,
    candidates: usize,
    runner: &impl Runner,
) -> Result<Model, StudyError> {
    let pipeline = &Pipeline::new(recipe, candidates, runner)?;
    let test = |split| async move {
        let Trained { fit, members, with_and_without_cap, .. } =
            pipeline.run(Part::Split(split)).await?;
        let tested = runner.run(Test { split, fit, members }).await?;
        Ok::<_, StudyError>(Tested { with_and_without_cap, ..tested })
    };
    let tested = stream::iter(0..recipe.validation.count()).map(test).buffered(OPEN_PARTS);
    let (trained, tested) = try_join(pipeline.run(Part::Everyone), tested.try_collect()).await?;
    runner.run(Finish { trained, tested }).await
}

pub(crate) struct Pipeline<'a, R> {
    recipe: &'a Recipe,
    choice: Option<Choice>,
    candidates: usize,
    runner: &'a R,
}

impl<'a, R: Runner> Pipeline<'a, R> {
    pub fn new(recipe: &'a Recipe, candidates: usize, runner: &'a R) -> Result<Self, StudyError> {
        let choice = recipe.choice()?;
        if let Some(Choice { model, .. }) = &choice
            && let Some(input) = recipe.constraint_ignored_by(model)
        {
            return Err(StudyError::Recipe(format!(
                "only an EBM can keep to the constraint on “{input}”, and “{}” is not one; choose an EBM, or remove the constraint",
                model.name()
            )));
        }
        Ok(Self { recipe, choice, candidates, runner })
    }

    pub async fn run(&self, part: Part) -> Result<Trained, StudyError> {
        let inputs =
            if self.choice.is_some() { self.recipe.compare.inputs } else { Inputs::Selected };
        let fit = choose_inputs(self.recipe, inputs, part, self.candidates, self.runner).await?;
        match &self.choice {
            Some(choice) => self.contender(choice, fit).await,
            None => self.ensemble(Fit { typical: Typical::Mean, ..fit }).await,
        }
    }

    /// Variants are tried where only some are kept, and for the model's own card.
    async fn ensemble(&self, mut fit: Fit) -> Result<Trained, StudyError> {
        let Self { recipe, runner, .. } = *self;
        let mut tuned = Vec::new();
        if !recipe.ensemble.tune.is_empty() {
            let (settings, in_words) =
                counted(runner, tuning_effort(recipe), TuneBase(fit.clone())).await?;
            (fit.ebm, tuned) = (settings, vec![format!("Base EBM: {in_words}")]);
        }
        let fit_start = |is_for_trials| {
            counted(
                runner,
                smooth_effort(self.candidates),
                FitStart { fit: fit.clone(), is_for_trials },
            )
        };
        let bags = recipe.ebm.outer_bags;
        let mut kept: Vec<usize> = (0..recipe.ensemble.members).collect();
        let mut trials = Vec::new();
        if fit.part == Part::Everyone || recipe.ensemble.keep.is_some() {
            let start = fit_start(true).await?.start;
            let attempt = |&variant: &usize| {
                counted(runner, bags, TryVariant(fit.clone(), start.clone(), variant))
            };
            trials = try_join_all(kept.iter().map(attempt)).await?;
            kept = descending(&trials.iter().map(|trial| trial.score).collect::<Vec<_>>());
            kept.truncate(recipe.ensemble.keep.unwrap_or(usize::MAX));
            kept.sort_unstable();
            kept.iter().for_each(|&variant| trials[variant].kept = true);
        }
        let FittedStart { start, with_and_without_cap } = fit_start(false).await?;
        let member =
            |variant| counted(runner, bags, FitVariant(fit.clone(), start.clone(), variant));
        let members = try_join_all(kept.into_iter().map(member)).await?;
        Ok(Trained {
            fit,
            members,
            trials,
            tuned,
            doubts: Vec::new(),
            products: start.products.terms.len(),
            with_and_without_cap,
        })
    }

    async fn contender(&self, choice: &Choice, fit: Fit) -> Result<Trained, StudyError> {
        let bases =
            try_join_all(choice.bases.iter().map(|base| self.fit(base, &fit, Vec::new(), true)))
                .await?;
        let remarks = |it: &Fitted| {
            [Some(it.tuned.clone()).filter(|tuned| !tuned.is_empty()), it.doubt.clone()]
        };
        let mut all: Vec<_> = bases.iter().map(remarks).collect();
        let fitted = self.fit(&choice.model, &fit, bases, false).await?;
        all.push(remarks(&fitted));
        let [tuned, doubts] = [0, 1].map(|kind| {
            let named = choice.parts().zip(&all).filter_map(|(part, own)| {
                Some(format!("{}: {}", part.name(), own[kind].as_ref()?))
            });
            named.collect()
        });
        Ok(Trained {
            fit,
            members: vec![fitted.predictor],
            trials: Vec::new(),
            tuned,
            doubts,
            products: 0,
            with_and_without_cap: None,
        })
    }

    async fn fit(
        &self,
        model: &Contender,
        fit: &Fit,
        bases: Vec<Fitted>,
        is_base: bool,
    ) -> Result<Fitted, StudyError> {
        let effort = search::effort(&model.grid(), self.recipe.search, is_base);
        let job = FitContender { fit: fit.clone(), model: model.clone(), bases, is_base };
        counted(self.runner, effort, job)
            .await?
            .map_err(|reason| StudyError::NotFitted { model: model.name(), reason })
    }
}

pub(crate) async fn choose_inputs(
    recipe: &Recipe,
    inputs: Inputs,
    part: Part,
    candidates: usize,
    runner: &impl Runner,
) -> Result<Fit, StudyError> {
    let effort = inputs_effort(recipe, inputs, candidates);
    let columns = match inputs {
        Inputs::All => counted(runner, effort, Rank(part)).await?,
        Inputs::Selected | Inputs::Both => counted(runner, effort, Select(part)).await?.columns,
    };
    Ok(Fit { part, columns, typical: Typical::Median, ebm: recipe.ebm.clone() })
}

pub(crate) async fn counted<J: Job>(
    runner: &impl Runner,
    effort: usize,
    job: J,
) -> Result<J::Output, StudyError> {
    runner.run(job).await.inspect(|_| runner.advance(effort))
}
