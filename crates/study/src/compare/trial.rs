//! One model in one split: fitted on the training rows, and scored on the rest.

use serde::{Deserialize, Serialize};

use super::importance;
use crate::StudyError;
use crate::jobs::{Fit, Job, Workbench};
use crate::recipe::Contender;
use crate::search::{Attempt, Fitted, scores};

#[derive(Serialize, Deserialize)]
pub struct TryContender {
    pub split: usize,
    pub fit: Fit,
    pub model: Contender,
    pub bases: Vec<Fitted>,
    /// Whether a stack needs it back.
    pub is_base: bool,
    /// Whether only the scores are wanted.
    pub is_brief: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Trial {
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

impl Job for TryContender {
    type Output = Attempt<(Trial, Option<Fitted>)>;

    fn run(self, bench: &Workbench) -> Result<Self::Output, StudyError> {
        let Self { split, fit, model, bases, is_base, is_brief } = self;
        let (cohort, held) = (&bench.cohort, bench.held_out(fit.part));
        Ok(bench.with_stage(&fit, |stage| {
            let lesson = stage.lesson(&bench.recipe, &model)?;
            let fitted = lesson.fit(&model, &bases, is_base)?;
            let rows = stage.chosen.filled_rows(cohort, &held);
            let mut trial = Trial {
                scores: scores(&fitted.predictor, &rows),
                untuned: None,
                importances: vec![0.0; cohort.inputs.len()],
                inputs: stage.chosen.columns.len(),
                tuned: fitted.tuned.clone(),
                doubt: fitted.doubt.clone(),
            };
            if !is_brief {
                let plain = Contender { tune: toml::Table::new(), ..model.clone() };
                let untuned =
                    (plain != model).then(|| lesson.fit(&plain, &bases, false).ok()).flatten();
                trial.untuned = untuned.map(|untuned| scores(&untuned.predictor, &rows));
                let outcomes: Vec<(bool, f64)> =
                    held.iter().map(|&row| (cohort.events[row], cohort.weights[row])).collect();
                let falls = importance::by_permutation(
                    &fitted.predictor,
                    &rows,
                    &outcomes,
                    bench.test_stream(split),
                );
                stage
                    .chosen
                    .columns
                    .iter()
                    .zip(falls)
                    .for_each(|(&column, fall)| trial.importances[column] = fall);
            }
            Ok((trial, is_base.then_some(fitted)))
        }))
    }
}
