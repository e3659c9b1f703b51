//! Fits one compared model on one training set: rebalanced, tuned and stacked by cross-validation
//! inside that set.

use ndarray::{Array2, Axis};
use riskglass_core::math::mean;
use riskglass_core::math::random::{RngExt, seeded};
use riskglass_core::model::card::Ratio;
use riskglass_core::predictor::stack::Stack;
use riskglass_core::{Combine, Ensemble, Predictor};
use riskglass_learn::{Data, Failure, Learn, Learner, Learnt, Sample, resample};
use serde::{Deserialize, Serialize};

use crate::evaluate::held_out::auc_of;
use crate::recipe::{ComparedModel, Grid, Imbalance, Search, Validation, in_a_line};

/// One training set.
#[derive(Clone, Copy)]
pub(crate) struct InnerCv<'a> {
    pub data: &'a Data,
    pub search: Search,
    pub seed: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Fitted {
    pub predictor: Predictor,
    /// For a stack's base: each training row's log-odds from a fit that did not see it.
    pub out_of_fold: Vec<f64>,
    /// The settings that a search chose. Empty if there was none.
    pub tuned: String,
    pub doubt: Option<String>,
    pub ratios: Vec<Ratio>,
}

/// Why a compared model could not be fitted, in words for its row.
pub type Attempt<T> = Result<T, String>;

/// How one candidate did in the folds.
#[derive(Clone)]
struct Tried {
    aucs: Vec<f64>,
    out_of_fold: Vec<f64>,
}

pub(crate) fn scores(predictor: &Predictor, rows: &Array2<f64>) -> Vec<f64> {
    Ensemble::new(std::slice::from_ref(predictor), Combine::Mean).scores(rows.view())
}

impl InnerCv<'_> {
    /// `bases` are a stack's, fitted on this set as bases.
    pub fn fit(self, model: &ComparedModel, bases: &[Fitted], is_base: bool) -> Attempt<Fitted> {
        if bases.is_empty() {
            return self.fit_alone(model, is_base);
        }
        let shape = (self.data.events.len(), bases.len());
        let rows = Array2::from_shape_fn(shape, |(row, base)| {
            Stack::feature(bases[base].out_of_fold[row])
        });
        let data = Data::new(&Stack::inputs(bases.len()), rows.view(), self.data.sample())
            .map_err(reason)?;
        let combiner = InnerCv { data: &data, ..self }.fit_alone(model, false)?;
        let stack = Stack {
            bases: bases.iter().map(|base| base.predictor.clone()).collect(),
            combiner: combiner.predictor,
        };
        Ok(Fitted { predictor: Predictor::Stack(stack.into()), ratios: Vec::new(), ..combiner })
    }

    fn fit_alone(self, model: &ComparedModel, is_base: bool) -> Attempt<Fitted> {
        let balanced = rebalanced(self.data, model.imbalance, self.seed).map_err(reason)?;
        let data = balanced.as_ref().unwrap_or(self.data);
        model.untuned().map_err(reason)?.check_size(data).map_err(reason)?;
        let (learner, tuned, out_of_fold) = self.tune(&model.grid(), model.imbalance, is_base)?;
        let Learnt { predictor, doubt, ratios } = learner.fit(data, self.seed).map_err(reason)?;
        Ok(Fitted { predictor, out_of_fold, tuned, doubt, ratios })
    }

    /// The candidate with the best mean AUC in the folds, the first among equals; its settings in
    /// words; and, if it was cross-validated, its out-of-fold scores.
    pub fn tune(
        self,
        grid: &Grid,
        imbalance: Imbalance,
        needs_scores: bool,
    ) -> Attempt<(Learner, String, Vec<f64>)> {
        let candidates = grid.candidates(self.seed).map_err(reason)?;
        let mut learners: Vec<Learner> = candidates
            .iter()
            .map(|changes| grid.learner(changes).map_err(reason))
            .collect::<Attempt<_>>()?;
        let (best, out_of_fold) = match (learners.len(), needs_scores) {
            (1, false) => (0, Vec::new()),
            (count, _) => {
                let repeats = if count > 1 { self.search.repeats } else { 1 };
                let mut tried =
                    self.cross_validate(&learners, imbalance, repeats).map_err(reason)?;
                let merit = |candidate: usize| match &tried[candidate] {
                    Ok(it) => mean(it.aucs.iter().copied().filter(|auc| !auc.is_nan())).max(0.0),
                    Err(_) => -1.0,
                };
                let best =
                    (0..count).rev().max_by(|&a, &b| merit(a).total_cmp(&merit(b))).unwrap_or(0);
                (best, tried.swap_remove(best).map_err(reason)?.out_of_fold)
            }
        };
        Ok((learners.swap_remove(best), in_a_line(&candidates[best]), out_of_fold))
    }

    /// The out-of-fold scores are those of the last repeat: one for each row.
    fn cross_validate(
        self,
        learners: &[Learner],
        imbalance: Imbalance,
        times: usize,
    ) -> Result<Vec<Result<Tried, Failure>>, Failure> {
        let (data, rng) = (self.data, &mut seeded(self.seed, 1));
        let start = Tried { aucs: Vec::new(), out_of_fold: vec![0.0; data.events.len()] };
        let mut results = vec![Ok(start); learners.len()];
        for is_held in
            (Validation::Repeated { folds: self.search.folds, times }).held_out(&data.events, rng)
        {
            let (held, kept): (Vec<usize>, Vec<usize>) =
                (0..data.events.len()).partition(|&row| is_held[row]);
            let (training, rows, seed) =
                (data.subset(&kept)?, data.rows.select(Axis(0), &held), rng.random());
            let training = rebalanced(&training, imbalance, seed)?.unwrap_or(training);
            for (learner, result) in learners.iter().zip(&mut results) {
                let Ok(tried) = result else { continue };
                match learner.fit(&training, seed) {
                    Ok(learnt) => {
                        let scores = scores(&learnt.predictor, &rows);
                        tried.aucs.push(auc_of(
                            &scores,
                            held.iter().map(|&row| (data.events[row], data.weights[row])),
                        ));
                        for (&row, score) in held.iter().zip(scores) {
                            tried.out_of_fold[row] = score;
                        }
                    }
                    Err(failure) => *result = Err(failure),
                }
            }
        }
        Ok(results)
    }
}

fn reason(error: impl std::error::Error) -> String {
    error.to_string()
}

/// `None` leaves the data as they are.
fn rebalanced(data: &Data, imbalance: Imbalance, seed: u64) -> Result<Option<Data>, Failure> {
    Ok(Some(match imbalance {
        Imbalance::None => return Ok(None),
        Imbalance::Undersample => resample::undersample(data, seed)?,
        Imbalance::Smote => resample::smote(data, seed)?,
        Imbalance::NearMiss => resample::near_miss(data, seed)?,
        Imbalance::Weights => {
            let factors = [1.0 - data.prevalence(), data.prevalence()].map(|share| 0.5 / share);
            let weights: Vec<f64> = data
                .weights
                .iter()
                .zip(&data.events)
                .map(|(weight, &event)| weight * factors[usize::from(event)])
                .collect();
            data.like(data.rows.view(), Sample { weights: Some(&weights), ..data.sample() })?
        }
    }))
}

/// The work of [`InnerCv::fit`], in the units of [`super::effort`].
pub(crate) fn effort(grid: &Grid, search: Search, is_base: bool) -> usize {
    let in_folds = match grid.count() {
        1 => usize::from(is_base) * search.folds,
        count => count * search.folds * search.repeats,
    };
    let one = grid.learner(&toml::Table::new()).map_or(1.0, |learner| learner.info().effort);
    ((1 + in_folds) as f64 * one).ceil() as usize
}
