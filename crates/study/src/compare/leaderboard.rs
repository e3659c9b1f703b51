//! The leaderboard, the tests between its rows, and the model to recommend.

use std::sync::Arc;

use ndarray::Array2;
use riskglass_learn::linalg::correlations;
use riskglass_stats::groups::holm;
use riskglass_stats::resampled::{Anova, Paired, corrected_t};
use serde::Serialize;

use super::model_results::{Figures, ModelResults};
use crate::evaluate::correlations::Correlations;
use crate::recipe::{ComparedModel, NO_MODEL, Recipe};
use crate::train::search::Attempt;

pub(super) type MeasuredModel = Attempt<(ModelResults, Vec<f64>)>;

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// Of validation.
    pub method: String,
    pub splits: usize,
    /// The candidate inputs, in the order of each model's `importances`.
    pub candidates: Vec<String>,
    /// By descending AUC, then [`NO_MODEL`], then those that failed.
    pub models: Vec<LeaderboardRow>,
    /// Those that have yet to finish.
    pub pending: Vec<String>,
    /// The simplest model that the best does not clearly beat. `None` if that is no model at all.
    pub recommended: Option<String>,
    /// Of the models' AUCs in the splits.
    pub anova: Option<Anova>,
    /// Of held-out scores: among the stacks' bases, or with no stack among all models.
    pub correlations: Correlations,
}

#[derive(Clone, Debug, Serialize)]
pub struct LeaderboardRow {
    pub name: String,
    /// `None` for [`NO_MODEL`].
    pub model: Option<ComparedModel>,
    /// Whether a calculator made from it would hold training rows.
    pub keeps_patients: bool,
    /// An input whose stated direction it does not keep to.
    pub ignores_constraint_on: Option<String>,
    /// With one, there is no appraisal.
    pub failure: Option<String>,
    #[serde(flatten)]
    pub appraisal: Option<Arc<ModelResults>>,
    /// `None` for the best itself.
    pub behind_best: Option<Difference>,
    /// The same model on every candidate, and how far its AUC is then above this one's.
    pub on_all_inputs: Option<(Figures, Option<Paired>)>,
}

/// The best model's AUC, less another's.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Difference {
    #[serde(flatten)]
    pub paired: Paired,
    /// Allows for the best being tested against every other model.
    pub holm_p: f64,
    /// As if the splits were independent and the models unpaired.
    pub anova_p: Option<f64>,
}

impl Difference {
    pub fn is_clear(self) -> bool {
        self.paired.difference.low > 0.0
    }

    /// Whether it is still clear once the other comparisons are allowed for.
    pub fn holds_among_all(self) -> bool {
        self.is_clear() && self.holm_p < 0.05
    }
}

impl LeaderboardRow {
    pub fn auc(&self) -> Option<f64> {
        Some(self.appraisal.as_ref()?.figures.measures.auc.estimate)
    }

    fn split_aucs(&self) -> &[f64] {
        self.appraisal.as_ref().map_or(&[], |it| &it.split_aucs)
    }

    /// Lower is to be preferred, where the AUC does not decide.
    fn preference(&self) -> Option<impl Ord> {
        let model = self.model.as_ref()?;
        let is_doubtful = self.appraisal.as_ref().is_some_and(|it| !it.doubts.is_empty());
        let complexity = model.untuned().map_or(0, |learner| learner.info().complexity);
        Some((
            self.ignores_constraint_on.is_some(),
            is_doubtful,
            self.keeps_patients,
            model.is_stack(),
            complexity,
            model.rebalances(),
        ))
    }
}

impl Comparison {
    pub fn best(&self) -> Option<&LeaderboardRow> {
        self.models.first().filter(|row| row.model.is_some())
    }

    pub fn row(&self, name: &str) -> Option<&LeaderboardRow> {
        self.models.iter().find(|row| row.name == name)
    }
}

/// The results as they come in.
pub(super) struct Leaderboard {
    start: Comparison,
    held_out_ratio: f64,
    /// By compared model.
    rows: Vec<LeaderboardRow>,
    scores: Vec<Vec<f64>>,
    no_model: LeaderboardRow,
}

impl Leaderboard {
    pub fn new(
        recipe: &Recipe,
        models: &[ComparedModel],
        candidates: &[String],
        (guess, method): (ModelResults, String),
    ) -> Self {
        let no_model = LeaderboardRow {
            name: NO_MODEL.into(),
            model: None,
            keeps_patients: false,
            ignores_constraint_on: None,
            failure: None,
            appraisal: None,
            behind_best: None,
            on_all_inputs: None,
        };
        let row = |model: &ComparedModel| LeaderboardRow {
            name: model.name(),
            model: Some(model.clone()),
            keeps_patients: model.with_bases(models).is_ok_and(|choice| choice.keeps_patients()),
            ignores_constraint_on: recipe.constraint_ignored_by(model).map(String::from),
            ..no_model.clone()
        };
        let start = Comparison {
            method,
            splits: recipe.validation.count(),
            candidates: candidates.into(),
            models: Vec::new(),
            pending: Vec::new(),
            recommended: None,
            anova: None,
            correlations: Correlations { names: Vec::new(), matrix: Vec::new() },
        };
        Self {
            start,
            held_out_ratio: recipe.validation.held_out_ratio(),
            rows: models.iter().map(row).collect(),
            scores: vec![Vec::new(); models.len()],
            no_model: LeaderboardRow { appraisal: Some(guess.into()), ..no_model },
        }
    }

    /// An outcome that `is_on_all_inputs` is on all inputs, and follows the model's own.
    pub fn record(&mut self, model: usize, is_on_all_inputs: bool, outcome: MeasuredModel) {
        match outcome {
            Ok((all, _)) if is_on_all_inputs => {
                self.rows[model].on_all_inputs = Some((
                    all.figures,
                    self.paired(&all.split_aucs, self.rows[model].split_aucs()),
                ));
            }
            Ok((appraisal, scores)) => {
                (self.rows[model].appraisal, self.scores[model]) = (Some(appraisal.into()), scores)
            }
            Err(_) if is_on_all_inputs => {}
            Err(reason) => self.rows[model].failure = Some(reason),
        }
    }

    fn paired(&self, first: &[f64], second: &[f64]) -> Option<Paired> {
        corrected_t(
            &first.iter().zip(second).map(|(a, b)| a - b).collect::<Vec<_>>(),
            self.held_out_ratio,
        )
    }

    pub fn comparison(&self) -> Comparison {
        let mut models: Vec<LeaderboardRow> =
            self.rows.iter().filter(|row| row.appraisal.is_some()).cloned().collect();
        models.sort_by(|a, b| b.auc().unwrap_or(0.0).total_cmp(&a.auc().unwrap_or(0.0)));
        let anova = Anova::of(&models.iter().map(LeaderboardRow::split_aucs).collect::<Vec<_>>());
        models.push(self.no_model.clone());
        self.test_against_best(&mut models, anova);
        let is_level = |row: &&LeaderboardRow| !row.behind_best.is_some_and(Difference::is_clear);
        // Among equal burdens, the first has the higher AUC.
        let simplest = models.iter().filter(is_level).min_by_key(|row| row.preference());
        let recommended = simplest.filter(|row| row.model.is_some()).map(|row| row.name.clone());
        let (failed, pending): (Vec<&LeaderboardRow>, _) = self
            .rows
            .iter()
            .filter(|row| row.appraisal.is_none())
            .partition(|row| row.failure.is_some());
        models.extend(failed.into_iter().cloned());
        let pending = pending.into_iter().map(|row| row.name.clone()).collect();
        Comparison {
            models,
            pending,
            recommended,
            anova,
            correlations: self.correlations(),
            ..self.start.clone()
        }
    }

    fn test_against_best(&self, rows: &mut [LeaderboardRow], anova: Option<Anova>) {
        let [best, others @ ..] = rows else { return };
        let tests: Vec<Option<Paired>> =
            others.iter().map(|row| self.paired(best.split_aucs(), row.split_aucs())).collect();
        let adjusted = holm(&tests.iter().map(|test| test.map(|test| test.p)).collect::<Vec<_>>());
        for ((row, test), holm_p) in others.iter_mut().zip(tests).zip(adjusted) {
            let anova_p = anova
                .filter(|_| row.model.is_some())
                .and_then(|anova| anova.pair([best.split_aucs(), row.split_aucs()]));
            row.behind_best =
                test.zip(holm_p).map(|(paired, holm_p)| Difference { paired, holm_p, anova_p });
        }
    }

    fn correlations(&self) -> Correlations {
        let models = || self.rows.iter().flat_map(|row| &row.model);
        let bases: Vec<&String> = models().flat_map(|model| &model.bases).collect();
        let is_shown = |model: &ComparedModel| {
            bases.is_empty() || bases.iter().any(|base| model.is_named(base))
        };
        let shown: Vec<usize> = models()
            .enumerate()
            .filter(|&(index, model)| is_shown(model) && !self.scores[index].is_empty())
            .map(|(index, _)| index)
            .collect();
        let patients = shown.first().map_or(0, |&model| self.scores[model].len());
        let scores = Array2::from_shape_fn((patients, shown.len()), |(patient, place)| {
            self.scores[shown[place]][patient]
        });
        Correlations {
            names: shown.iter().map(|&model| self.rows[model].name.clone()).collect(),
            matrix: correlations(scores.view())
                .rows()
                .into_iter()
                .map(|row| row.to_vec())
                .collect(),
        }
    }
}
