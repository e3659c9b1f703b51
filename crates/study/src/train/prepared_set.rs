//! One set of training rows, prepared for the learners.

use std::sync::OnceLock;

use ndarray::Array2;
use riskglass_learn::learners::ebm::{self, Binned, Settings};
use riskglass_learn::missing::blanks::Blanks;
use riskglass_learn::{Data, Failure, smooth};
use serde::{Deserialize, Serialize};

use super::prepared_inputs::{FillValue, PreparedInputs};
use super::search::{Attempt, InnerCv};
use super::training_set::{Subset, TrainingSet};
use crate::cohort::Cohort;
use crate::recipe::{ComparedModel, Recipe};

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

    /// For any other learner.
    pub fn inner_cv(&self, recipe: &Recipe, model: &ComparedModel) -> Attempt<InnerCv<'_>> {
        let is_linear = model.untuned().is_ok_and(|learner| learner.is_linear());
        let kept = if is_linear { &self.expected } else { &self.drawn };
        let prepared = kept.get_or_init(|| {
            let sample = self.training.everyone();
            let completed = if is_linear {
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
