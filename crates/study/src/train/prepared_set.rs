//! One set of training rows, prepared for the learners.

use std::sync::OnceLock;

use ndarray::Array2;
use riskglass_learn::learners::ebm::{self, Binned, Settings};
use riskglass_learn::missing::blanks::Blanks;
use riskglass_learn::{Data, Failure, Learner, Learnt, smooth};
use serde::{Deserialize, Serialize};

use super::hazards::ObservedAndExpected;
use super::prepared_inputs::{FillValue, PreparedInputs};
use super::search::{Attempt, Fitted, InnerCv};
use super::training_set::{Subset, TrainingSet};
use crate::cohort::Cohort;
use crate::recipe::{ComparedModel, Imbalance, Recipe};

/// What the learners of one training share. Each form of the rows is made when first asked for.
pub(crate) struct PreparedSet {
    pub training: TrainingSet,
    pub chosen: PreparedInputs,
    /// With their blanks. No learner sees a fill.
    pub rows: Array2<f64>,
    pub ebm: Settings,
    /// The rows' log-odds from the members' start, and from that of their trials.
    pub start_scores: OnceLock<Vec<f64>>,
    pub trial_scores: OnceLock<Vec<f64>>,
    /// By cause, for the members of a hazard model.
    pub observed_and_expected: OnceLock<Vec<ObservedAndExpected>>,
    blanks: OnceLock<Blanks>,
    binned: OnceLock<Binned>,
    /// With each blank drawn, and with its expected value.
    drawn: OnceLock<Result<Data, Failure>>,
    expected: OnceLock<Result<Data, Failure>>,
}

impl PreparedSet {
    pub fn new(cohort: &Cohort, recipe: &Recipe, training: TrainingSet, fit: &FitSpec) -> Self {
        let chosen = training.prepare(cohort, recipe, fit.columns.iter().copied(), fit.typical);
        Self {
            rows: chosen.rows(cohort, &training.rows),
            chosen: chosen.with_imputer(cohort, recipe, &training),
            training,
            ebm: fit.ebm.clone(),
            start_scores: OnceLock::new(),
            trial_scores: OnceLock::new(),
            observed_and_expected: OnceLock::new(),
            blanks: OnceLock::new(),
            binned: OnceLock::new(),
            drawn: OnceLock::new(),
            expected: OnceLock::new(),
        }
    }

    pub fn blanks(&self) -> &Blanks {
        self.blanks.get_or_init(|| {
            Blanks::draw(&self.chosen.inputs, self.rows.view(), self.training.learning_seed)
        })
    }

    pub fn for_smooth(&self) -> smooth::Inputs<'_> {
        self.chosen.for_smooth(&self.rows, Some(self.blanks()))
    }

    /// For the ensemble's members, each of which gives the blanks values of its own.
    pub fn binned(&self) -> &Binned {
        self.binned.get_or_init(|| Binned::new(&self.chosen.inputs, self.rows.view(), &self.ebm))
    }

    /// Fits any model but the ensemble. `bases` are a stack's.
    pub fn fit_model(
        &self,
        cohort: &Cohort,
        recipe: &Recipe,
        model: &ComparedModel,
        bases: &[Fitted],
        is_base: bool,
    ) -> Attempt<Fitted> {
        let is_plain = !is_base
            && !model.is_stack()
            && model.tune.is_empty()
            && model.imbalance == Imbalance::None;
        if let (Ok(Learner::Cox(cox)), Some(history), true) =
            (model.untuned(), self.training.history(cohort), is_plain)
        {
            let rows = self.blanks().expected(&self.chosen.inputs, self.rows.view());
            let Learnt { predictor, doubt, ratios } = cox
                .fit_in_time(&self.chosen.inputs, rows.view(), &history)
                .map_err(|failure| failure.to_string())?;
            return Ok(Fitted {
                predictor,
                out_of_fold: Vec::new(),
                tuned: String::new(),
                doubt,
                ratios,
            });
        }
        if let Some(input) = self
            .chosen
            .inputs
            .iter()
            .find(|input| cohort.censoring_predictors.contains(&input.name))
        {
            return Err(format!(
                "“{}” predicts censoring, which misleads a model that has only a horizon; exclude it, or use cox",
                input.name
            ));
        }
        self.inner_cv(recipe, model)?.fit(model, bases, is_base)
    }

    pub fn inner_cv(&self, recipe: &Recipe, model: &ComparedModel) -> Attempt<InnerCv<'_>> {
        let is_stiff = model.untuned().is_ok_and(|learner| learner.is_stiff());
        let kept = if is_stiff { &self.expected } else { &self.drawn };
        let prepared = kept.get_or_init(|| {
            let sample = self.training.everyone();
            let completed = if is_stiff {
                self.blanks().expected(&self.chosen.inputs, self.rows.view())
            } else {
                self.blanks().completed(self.rows.view())
            };
            let mut data = Data::new(&self.chosen.inputs, completed.view(), sample)?;
            data.constraints.clone_from(&self.chosen.constraints);
            Ok(data)
        });
        let data = prepared.as_ref().map_err(Failure::to_string)?;
        Ok(InnerCv { data, search: recipe.search, seed: self.training.learning_seed })
    }
}

/// One run of the pipeline, after its selection.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FitSpec {
    pub part: Subset,
    pub columns: Vec<usize>,
    pub typical: FillValue,
    /// The base EBM's settings.
    pub ebm: ebm::Settings,
}
