//! One model in one split: fitted on the training rows, and scored on the rest.

use serde::{Deserialize, Serialize};

use super::importance;
use crate::error::StudyError;
use crate::recipe::ComparedModel;
use crate::train::prepared_set::FitSpec;
use crate::train::search::{Attempt, Fitted, scores};
use crate::train::{Job, JobContext};

#[derive(Serialize, Deserialize)]
pub struct TestComparedModel {
    pub split: usize,
    pub fit: FitSpec,
    pub model: ComparedModel,
    pub bases: Vec<Fitted>,
    /// Whether a stack needs it back.
    pub is_base: bool,
    /// Whether only the scores are wanted.
    pub is_brief: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SplitResult {
    /// Uncalibrated log-odds, for each held-out row.
    pub scores: Vec<f64>,
    /// The same before tuning, if there was any.
    pub untuned: Option<Vec<f64>>,
    /// By the cohort's column.
    pub importances: Vec<f64>,
    pub inputs: usize,
    pub tuned: String,
    pub doubt: Option<String>,
}

impl Job for TestComparedModel {
    type Output = Attempt<(SplitResult, Option<Fitted>)>;

    fn run(self, context: &JobContext) -> Result<Self::Output, StudyError> {
        let Self { split, fit, model, bases, is_base, is_brief } = self;
        let (cohort, held) = (&context.cohort, context.held_out(fit.part));
        Ok(context.with_prepared(&fit, |set| {
            let fitted = set.fit_model(cohort, &context.recipe, &model, &bases, is_base)?;
            let rows = set.chosen.filled_rows(cohort, &held);
            let mut trial = SplitResult {
                scores: scores(&fitted.predictor, &rows),
                untuned: None,
                importances: vec![0.0; cohort.inputs.len()],
                inputs: set.chosen.columns.len(),
                tuned: fitted.tuned.clone(),
                doubt: fitted.doubt.clone(),
            };
            if !is_brief {
                let plain = ComparedModel { tune: toml::Table::new(), ..model.clone() };
                let untuned = (plain != model)
                    .then(|| set.fit_model(cohort, &context.recipe, &plain, &bases, false).ok())
                    .flatten();
                trial.untuned = untuned.map(|untuned| scores(&untuned.predictor, &rows));
                let outcomes: Vec<(bool, f64)> =
                    held.iter().map(|&row| (cohort.events[row], cohort.weights[row])).collect();
                let falls = importance::by_permutation(
                    &fitted.predictor,
                    &rows,
                    &outcomes,
                    context.test_stream(split),
                );
                for (&column, fall) in set.chosen.columns.iter().zip(falls) {
                    trial.importances[column] = fall;
                }
            }
            Ok((trial, is_base.then_some(fitted)))
        }))
    }
}
