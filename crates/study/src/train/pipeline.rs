//! The steps from one set of training rows to its fitted members.

use futures::future::try_join_all;
use riskglass_core::Predictor;
use riskglass_core::math::descending;
use riskglass_core::model::card::{Ratio, Trial};
use riskglass_learn::Learner;
use riskglass_learn::learners::ebm;
use serde::{Deserialize, Serialize};

use super::context::JobContext;
use super::hazards::{FitBaselines, FitHazardStarts, FitHazardVariant, averaged};
use super::job::{Job, Runner, run_with_progress};
use super::members::{FitStart, FitVariant, FittedStart, TryVariant};
use super::prepared_inputs::FillValue;
use super::prepared_set::{FitSpec, PreparedSet};
use super::search::{self, Attempt, Fitted};
use super::selection::{choose_inputs, inputs_effort};
use super::training_set::Subset;
use crate::error::StudyError;
use crate::recipe::{Choice, ComparedModel, Imbalance, Inputs, Recipe, smooth_effort};

/// Parts in hand at a time. Each holds its members until it has been tested.
pub(crate) const OPEN_PARTS: usize = 8;

/// What the pipeline makes of one part.
#[derive(Serialize, Deserialize)]
pub struct Trained {
    pub fit: FitSpec,
    pub members: Vec<Predictor>,
    pub trials: Vec<Trial>,
    /// What each search chose.
    pub tuned: Vec<String>,
    pub doubts: Vec<String>,
    pub ratios: Vec<Ratio>,
    /// How many of each member's pairs are products.
    pub products: usize,
    /// As [`FittedStart`] has them.
    pub with_and_without_cap: Option<[Vec<f64>; 2]>,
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
    let is_everyone = is_everyone && !recipe.models_hazards();
    let starts = 1 + usize::from(is_everyone || keep.is_some());
    recipe.selection.effort(candidates)
        + tuning_effort(recipe)
        + starts * smooth_effort(candidates)
        + (variants + keep.unwrap_or(usize::from(is_everyone) * variants)) * recipe.ebm.outer_bags
}

fn tuning_effort(recipe: &Recipe) -> usize {
    recipe.base_grid().map_or(0, |grid| search::effort(&grid, recipe.search, false))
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
            return Err(StudyError::ConstraintIgnored { input: input.into(), model: model.name() });
        }
        Ok(Self { recipe, choice, candidates, runner })
    }

    pub async fn run(&self, part: Subset) -> Result<Trained, StudyError> {
        let inputs =
            if self.choice.is_some() { self.recipe.compare.inputs } else { Inputs::Selected };
        let fit = choose_inputs(self.recipe, inputs, part, self.candidates, self.runner).await?;
        match &self.choice {
            Some(choice) => self.compared_model(choice, fit).await,
            None if self.recipe.models_hazards() => {
                self.hazards(FitSpec { typical: FillValue::Mean, ..fit }).await
            }
            None => self.ensemble(FitSpec { typical: FillValue::Mean, ..fit }).await,
        }
    }

    async fn hazards(&self, fit: FitSpec) -> Result<Trained, StudyError> {
        let Self { recipe, runner, .. } = *self;
        let starts =
            run_with_progress(runner, smooth_effort(self.candidates), FitHazardStarts(fit.clone()))
                .await?;
        let variant = |variant| {
            run_with_progress(
                runner,
                recipe.ebm.outer_bags,
                FitHazardVariant(fit.clone(), starts.clone(), variant),
            )
        };
        let variants = try_join_all((0..recipe.ensemble.members).map(variant)).await?;
        let members = vec![runner.run(FitBaselines(fit.clone(), averaged(variants))).await?];
        let (trials, tuned, doubts, ratios) = Default::default();
        let products = starts[0].products.terms.len();
        Ok(Trained {
            fit,
            members,
            trials,
            tuned,
            doubts,
            ratios,
            products,
            with_and_without_cap: None,
        })
    }

    /// Variants are tried where only some are kept, and for the model's own card.
    async fn ensemble(&self, mut fit: FitSpec) -> Result<Trained, StudyError> {
        let Self { recipe, runner, .. } = *self;
        let mut tuned = Vec::new();
        if !recipe.ensemble.tune.is_empty() {
            let (settings, in_words) =
                run_with_progress(runner, tuning_effort(recipe), TuneBase(fit.clone())).await?;
            (fit.ebm, tuned) = (settings, vec![format!("Base EBM: {in_words}")]);
        }
        let fit_start = |is_for_trials| {
            run_with_progress(
                runner,
                smooth_effort(self.candidates),
                FitStart { fit: fit.clone(), is_for_trials },
            )
        };
        let bags = recipe.ebm.outer_bags;
        let mut kept: Vec<usize> = (0..recipe.ensemble.members).collect();
        let mut trials = Vec::new();
        if fit.part == Subset::Everyone || recipe.ensemble.keep.is_some() {
            let start = fit_start(true).await?.start;
            let attempt = |&variant: &usize| {
                run_with_progress(runner, bags, TryVariant(fit.clone(), start.clone(), variant))
            };
            trials = try_join_all(kept.iter().map(attempt)).await?;
            kept = descending(&trials.iter().map(|trial| trial.score).collect::<Vec<_>>());
            kept.truncate(recipe.ensemble.keep.unwrap_or(usize::MAX));
            kept.sort_unstable();
            for &variant in &kept {
                trials[variant].kept = true;
            }
        }
        let FittedStart { start, with_and_without_cap } = fit_start(false).await?;
        let member = |variant| {
            run_with_progress(runner, bags, FitVariant(fit.clone(), start.clone(), variant))
        };
        let members = try_join_all(kept.into_iter().map(member)).await?;
        Ok(Trained {
            fit,
            members,
            trials,
            tuned,
            doubts: Vec::new(),
            ratios: Vec::new(),
            products: start.products.terms.len(),
            with_and_without_cap,
        })
    }

    async fn compared_model(&self, choice: &Choice, fit: FitSpec) -> Result<Trained, StudyError> {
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
            ratios: fitted.ratios,
            products: 0,
            with_and_without_cap: None,
        })
    }

    async fn fit(
        &self,
        model: &ComparedModel,
        fit: &FitSpec,
        bases: Vec<Fitted>,
        is_base: bool,
    ) -> Result<Fitted, StudyError> {
        let effort = search::effort(&model.grid(), self.recipe.search, is_base);
        let job = FitComparedModel { fit: fit.clone(), model: model.clone(), bases, is_base };
        run_with_progress(self.runner, effort, job)
            .await?
            .map_err(|reason| StudyError::NotFitted { model: model.name(), reason })
    }
}

/// Searches for the base EBM's settings.
#[derive(Serialize, Deserialize)]
pub struct TuneBase(pub FitSpec);

impl Job for TuneBase {
    /// With what was changed, in words.
    type Output = (ebm::Settings, String);

    fn run(self, context: &JobContext) -> Result<Self::Output, StudyError> {
        let tune = |set: &PreparedSet| {
            let Some(grid) = context.recipe.base_grid() else { return Ok(None) };
            set.inner_cv(&context.recipe, &ComparedModel::of(grid.learner))?
                .tune(&grid, Imbalance::None, false)
                .map(Some)
        };
        match context.with_prepared(&self.0, tune) {
            Ok(Some((Learner::Ebm(settings), in_words, _))) => Ok((settings, in_words)),
            Ok(_) => Ok((self.0.ebm, String::new())),
            Err(reason) => Err(StudyError::NotFitted { model: "Base EBM".into(), reason }),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct FitComparedModel {
    pub fit: FitSpec,
    pub model: ComparedModel,
    pub bases: Vec<Fitted>,
    pub is_base: bool,
}

impl Job for FitComparedModel {
    type Output = Attempt<Fitted>;

    fn run(self, context: &JobContext) -> Result<Self::Output, StudyError> {
        let fit = |set: &PreparedSet| {
            set.fit_model(&context.cohort, &context.recipe, &self.model, &self.bases, self.is_base)
        };
        Ok(context.with_prepared(&self.fit, fit))
    }
}
