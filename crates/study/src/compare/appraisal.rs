//! All that is measured of one model, from its trials in the splits.

use riskglass_core::card::{CalibrationBin, Estimate, Measures, OperatingPoint};
use riskglass_core::math::{logit, mean};
use riskglass_core::stack::Stack;
use riskglass_stats::{Confusion, Prediction, ThresholdRule, measures, performance, proportion};
use serde::{Deserialize, Serialize};

use super::trial::Trial;
use crate::StudyError;
use crate::crossfit::{Crossfit, Finishing};
use crate::jobs::{Job, Workbench};
use crate::recipe::{Calibration, Contender};
use crate::search::auc_of;

/// Held-out scores that are kept, to correlate one model's with another's.
const MAX_SAMPLED_SCORES: usize = 5000;
/// A learner's own risks, called at 50%.
const AS_IT_COMES: Finishing = Finishing {
    calibration: Calibration::None,
    shrinks_slope: false,
    threshold: ThresholdRule::Fixed(0.5),
};

/// The AUC is the mean over the splits. The rest are of the pooled predictions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    #[serde(flatten)]
    pub measures: Measures,
    pub pooled_auc: Estimate,
    pub precision: Estimate,
    pub recall: Estimate,
    pub f1: Estimate,
    pub accuracy: Estimate,
    pub kappa: Estimate,
    pub mcc: Estimate,
    pub g_mean: Estimate,
    /// The mean over the splits.
    pub threshold: f64,
}

/// The way to the final figures. `None` for a step that the model does not take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stages {
    pub untuned: Figures,
    pub tuned: Option<Figures>,
    pub threshold_moved: Option<Figures>,
    pub calibrated: Option<Figures>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Appraisal {
    #[serde(flatten)]
    pub figures: Figures,
    pub stages: Stages,
    /// Of the splits that held out both outcomes.
    pub split_aucs: Vec<f64>,
    pub operating_points: Vec<OperatingPoint>,
    pub reliability: Vec<CalibrationBin>,
    /// The mean fall in AUC when each candidate is shuffled. 0 in a split that did not select it.
    pub importances: Vec<f64>,
    /// The mean number of inputs.
    pub inputs: f64,
    /// What the search chose, and in how many splits. The commonest is first.
    pub tuned: Vec<(String, usize)>,
    /// In the same form.
    pub doubts: Vec<(String, usize)>,
}

#[derive(Serialize, Deserialize)]
pub struct Appraise(pub Contender, pub Vec<Trial>);

impl Job for Appraise {
    /// With some of its held-out scores, which are for the same patients whatever the model.
    type Output = (Appraisal, Vec<f64>);

    fn run(self, bench: &Workbench) -> Result<Self::Output, StudyError> {
        let Self(model, trials) = self;
        let scores: Vec<f64> = trials
            .iter()
            .flat_map(|trial| &trial.scores)
            .map(|&score| Stack::feature(score))
            .collect();
        let sampled =
            scores.iter().copied().step_by(scores.len().div_ceil(MAX_SAMPLED_SCORES).max(1));
        Ok((
            appraise(bench, &trials, Finishing::of_contender(&model, &bench.recipe)),
            sampled.collect(),
        ))
    }
}

/// Appraises having no model: everyone gets the cohort's risk.
#[derive(Serialize, Deserialize)]
pub struct Guess;

impl Job for Guess {
    /// With the method of validation, in words.
    type Output = (Appraisal, String);

    fn run(self, bench: &Workbench) -> Result<Self::Output, StudyError> {
        let score = logit(bench.cohort.prevalence());
        let trial =
            |rows: &Vec<usize>| Trial { scores: vec![score; rows.len()], ..Trial::default() };
        let trials: Vec<Trial> = bench.all_held_out().iter().map(trial).collect();
        Ok((appraise(bench, &trials, AS_IT_COMES), bench.cohort.method(&bench.recipe)))
    }
}

fn appraise(bench: &Workbench, trials: &[Trial], finishing: Finishing) -> Appraisal {
    let (cohort, held_out) = (&bench.cohort, bench.all_held_out());
    let crossfit = Crossfit::new(cohort, held_out.iter().map(Vec::as_slice).collect());
    let judge = |scores: &[&[f64]], finishing: Finishing| {
        let tunings = crossfit.tunings(scores, finishing);
        let auc = |split: usize| {
            let outcomes =
                held_out[split].iter().map(|&row| (cohort.events[row], cohort.weights[row]));
            // Only steps can change the order, by making ties.
            let ranked = |&score: &f64| {
                if tunings[split].steps.is_some() { tunings[split].risk(score) } else { score }
            };
            auc_of(&scores[split].iter().map(ranked).collect::<Vec<_>>(), outcomes)
        };
        let aucs: Vec<f64> = (0..scores.len()).map(auc).filter(|auc| !auc.is_nan()).collect();
        let predictions = crossfit.predictions(scores, &tunings);
        (Figures::new(&predictions, &aucs), aucs, predictions)
    };
    let scores: Vec<&[f64]> = trials.iter().map(|trial| &*trial.scores).collect();
    let untuned: Option<Vec<&[f64]>> =
        trials.iter().map(|trial| trial.untuned.as_deref()).collect();
    let (figures, split_aucs, predictions) = judge(&scores, finishing);
    let (raw, moved) = (
        judge(&scores, AS_IT_COMES).0,
        Finishing { threshold: finishing.threshold, ..AS_IT_COMES },
    );
    let stages = Stages {
        untuned: untuned.as_ref().map_or(raw, |scores| judge(scores, AS_IT_COMES).0),
        tuned: untuned.is_some().then_some(raw),
        threshold_moved: (moved.threshold != AS_IT_COMES.threshold)
            .then(|| judge(&scores, moved).0),
        calibrated: (finishing.calibration != Calibration::None).then_some(figures),
    };
    let pooled = performance("", true, &predictions, 0.0);
    let importance = |column: usize| {
        mean(trials.iter().map(|trial| trial.importances[column]).filter(|fall| !fall.is_nan()))
    };
    Appraisal {
        figures,
        stages,
        split_aucs,
        operating_points: pooled.operating_points,
        reliability: pooled.calibration,
        importances: (0..trials[0].importances.len()).map(importance).collect(),
        inputs: mean(trials.iter().map(|trial| trial.inputs as f64)),
        tuned: tally(trials.iter().map(|trial| &trial.tuned).filter(|tuned| !tuned.is_empty())),
        doubts: tally(trials.iter().flat_map(|trial| &trial.doubt)),
    }
}

impl Figures {
    fn new(predictions: &[Prediction], aucs: &[f64]) -> Self {
        let (pooled, counts, estimate) =
            (measures(predictions), Confusion::of(predictions), mean(aucs.iter().copied()));
        let [low, high] = [pooled.auc.low, pooled.auc.high]
            .map(|end| (end + estimate - pooled.auc.estimate).clamp(0.0, 1.0));
        Self {
            measures: Measures { auc: Estimate { estimate, low, high }, ..pooled },
            pooled_auc: pooled.auc,
            precision: proportion(counts.true_positives, counts.flagged()),
            recall: pooled.sensitivity,
            f1: counts.estimate(Confusion::f1),
            accuracy: proportion(counts.true_positives + counts.true_negatives, counts.total()),
            kappa: counts.estimate(Confusion::kappa),
            mcc: counts.estimate(Confusion::mcc),
            g_mean: counts.estimate(Confusion::g_mean),
            threshold: mean(predictions.iter().map(|prediction| prediction.threshold)),
        }
    }
}

fn tally<'a>(texts: impl Iterator<Item = &'a String>) -> Vec<(String, usize)> {
    let mut sorted: Vec<&String> = texts.collect();
    sorted.sort();
    let mut counts: Vec<(String, usize)> =
        sorted.chunk_by(|a, b| a == b).map(|run| (run[0].clone(), run.len())).collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}
