//! The `calculator` for an outcome in time: for each cause, a smooth fit to its hazard, and the mean
//! of members that are boosted from that.
//!
//! Boosting compares each patient's event, if they had one, with the events that the smooth fit
//! expects of them. The log-odds of observed against expected is then the correction to the log
//! hazard (Hanley and Miettinen, Int J Biostat 2009), so the members need no loss of their own.

use std::sync::Arc;

use ndarray::Axis;
use riskglass_core::Predictor;
use riskglass_core::math::random::{RngExt, seeded};
use riskglass_core::predictor::ebm::Ebm;
use riskglass_learn::hazards::History;
use riskglass_learn::learners::ebm::{self, Binned};
use riskglass_learn::smooth::Start;
use riskglass_learn::{Failure, Sample};
use riskglass_stats::survival::Ending;
use serde::{Deserialize, Serialize};

use super::context::JobContext;
use super::job::Job;
use super::members::jittered;
use super::prepared_set::{FitSpec, PreparedSet};
use super::search::scores;
use crate::error::StudyError;
use crate::recipe::Recipe;

/// The training patients, each weighing what is expected of them, and then those who had the event again.
pub(crate) struct ObservedAndExpected {
    binned: Binned,
    /// By patient, where their second row is.
    second_rows: Vec<Option<usize>>,
    rows: Vec<usize>,
    is_observed: Vec<bool>,
    weights: Vec<f64>,
}

impl ObservedAndExpected {
    fn new(set: &PreparedSet, history: &History, cause: Ending, start: &Start) -> Self {
        let patients = history.patients.len();
        let mut counts = history.risk_sets(cause).at(start.scores(set.for_smooth())).expected();
        let (mut sources, mut second_rows): (Vec<usize>, _) =
            ((0..patients).collect(), vec![None; patients]);
        for patient in (0..patients).filter(|&patient| history.patients[patient].ending == cause) {
            second_rows[patient] = Some(sources.len());
            sources.push(patient);
            counts.push(history.weights[patient]);
        }
        Self {
            binned: Binned::new(
                &set.chosen.inputs,
                set.rows.select(Axis(0), &sources).view(),
                &set.ebm,
            ),
            second_rows,
            rows: (0..sources.len()).filter(|&row| counts[row] > 0.0).collect(),
            is_observed: (0..sources.len()).map(|row| row >= patients).collect(),
            // At even odds a row's slope is half its weight.
            weights: counts.into_iter().map(|count| 2.0 * count).collect(),
        }
    }

    fn member(&self, set: &PreparedSet, recipe: &Recipe, start: &Start, variant: usize) -> Ebm {
        let mut rng = seeded(set.training.learning_seed, variant);
        let settings = jittered(&set.ebm, recipe.ensemble.jitter, &mut rng);
        let drawn = set.blanks().pick(self.second_rows.len(), &mut rng).flat_map(
            |(patient, input, value)| {
                [Some(patient), self.second_rows[patient]]
                    .into_iter()
                    .flatten()
                    .map(move |row| (row, input, value))
            },
        );
        let sample =
            Sample { rows: &self.rows, events: &self.is_observed, weights: Some(&self.weights) };
        let even_odds = vec![0.0; self.weights.len()];
        ebm::member(
            self.binned.clone().with_values(drawn),
            start,
            &even_odds,
            sample,
            &settings,
            rng.random(),
        )
    }
}

/// A smooth start for each cause.
#[derive(Serialize, Deserialize)]
pub struct FitHazardStarts(pub FitSpec);

impl Job for FitHazardStarts {
    type Output = Vec<Start>;

    fn run(self, context: &JobContext) -> Result<Vec<Start>, StudyError> {
        context.with_prepared(&self.0, |set| {
            let start =
                |cause| set.start(&context.cohort, &context.recipe, &[], &[], Some(cause)).start;
            Ok(history(set, context)?.causes().into_iter().map(start).collect())
        })
    }
}

/// One variant's EBM for each cause.
#[derive(Serialize, Deserialize)]
pub struct FitHazardVariant(pub FitSpec, pub Vec<Start>, pub usize);

impl Job for FitHazardVariant {
    type Output = Vec<Ebm>;

    fn run(self, context: &JobContext) -> Result<Vec<Ebm>, StudyError> {
        let Self(fit, starts, variant) = self;
        context.with_prepared(&fit, |set| {
            let history = history(set, context)?;
            let prepare = |(cause, start)| ObservedAndExpected::new(set, &history, cause, start);
            let by_cause = set
                .observed_and_expected
                .get_or_init(|| history.causes().into_iter().zip(&starts).map(prepare).collect());
            Ok(by_cause
                .iter()
                .zip(&starts)
                .map(|(rows, start)| rows.member(set, &context.recipe, start, variant))
                .collect())
        })
    }
}

/// Gives each cause's EBM its baseline.
#[derive(Serialize, Deserialize)]
pub struct FitBaselines(pub FitSpec, pub Vec<Ebm>);

impl Job for FitBaselines {
    type Output = Predictor;

    fn run(self, context: &JobContext) -> Result<Predictor, StudyError> {
        context.with_prepared(&self.0, |set| {
            let rows = set.blanks().completed(set.rows.view());
            let scored = |predictor: Predictor| {
                let scores = scores(&predictor, &rows);
                (predictor, scores)
            };
            history(set, context)?
                .with_baselines(self.1.into_iter().map(Predictor::Ebm).map(scored).collect())
                .map_err(not_fitted)
        })
    }
}

fn history(set: &PreparedSet, context: &JobContext) -> Result<History, StudyError> {
    set.training.history(&context.cohort).ok_or(not_fitted(Failure::NeedsFollowUp))
}

fn not_fitted(failure: Failure) -> StudyError {
    StudyError::NotFitted { model: "The hazard model".into(), reason: failure.to_string() }
}

/// Each cause's mean over the `variants`, of which there is at least one. They share their tables' cells.
pub(super) fn averaged(mut variants: Vec<Vec<Ebm>>) -> Vec<Ebm> {
    let count = variants.len() as f64;
    let mut means = variants.swap_remove(0);
    for (cause, mean) in means.iter_mut().enumerate() {
        for (index, term) in mean.terms.iter_mut().enumerate() {
            for (cell, score) in Arc::make_mut(&mut term.scores).iter_mut().enumerate() {
                *score = (*score
                    + variants
                        .iter()
                        .map(|variant| variant[cause].terms[index].scores[cell])
                        .sum::<f64>())
                    / count;
            }
        }
        // The baseline stands in for it.
        mean.intercept = 0.0;
    }
    means
}
