//! All that is measured of one model, from its trials in the splits.

use riskglass_core::math::{logit, mean};
use riskglass_core::model::card::{CalibrationBin, Estimate, Measures, OperatingPoint};
use riskglass_core::predictor::stack::Stack;
use riskglass_stats::{Confusion, Prediction, ThresholdRule, measures, performance, proportion};
use serde::{Deserialize, Serialize};

use super::split_result::SplitResult;
use crate::error::StudyError;
use crate::evaluate::calibration::Crossfit;
use crate::evaluate::held_out::auc_of;
use crate::recipe::{Calibration, CalibrationRule, ComparedModel, Slope};
use crate::train::{Job, JobContext};

/// Held-out scores that are kept, to correlate one model's with another's.
const MAX_SAMPLED_SCORES: usize = 5000;
/// A learner's own risks, called at 50%.
const UNCALIBRATED: CalibrationRule = CalibrationRule {
    calibration: Calibration::None,
    slope: Slope::Fitted,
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
pub struct ModelResults {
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
pub struct MeasureModel(pub ComparedModel, pub Vec<SplitResult>);

impl Job for MeasureModel {
    /// With some of its held-out scores, which are for the same patients whatever the model.
    type Output = (ModelResults, Vec<f64>);

    fn run(self, context: &JobContext) -> Result<Self::Output, StudyError> {
        let Self(model, trials) = self;
        let scores: Vec<f64> = trials
            .iter()
            .flat_map(|trial| &trial.scores)
            .map(|&score| Stack::feature(score))
            .collect();
        let sampled =
            scores.iter().copied().step_by(scores.len().div_ceil(MAX_SAMPLED_SCORES).max(1));
        Ok((
            measure_model(
                context,
                &trials,
                CalibrationRule::of_compared_model(&model, &context.recipe),
            ),
            sampled.collect(),
        ))
    }
}

/// Appraises having no model: everyone gets the cohort's risk.
#[derive(Serialize, Deserialize)]
pub struct MeasureNoModel;

impl Job for MeasureNoModel {
    /// With the method of validation, in words.
    type Output = (ModelResults, String);

    fn run(self, context: &JobContext) -> Result<Self::Output, StudyError> {
        let score = logit(context.cohort.prevalence());
        let trial = |rows: &Vec<usize>| SplitResult {
            scores: vec![score; rows.len()],
            ..SplitResult::default()
        };
        let trials: Vec<SplitResult> = context.all_held_out().iter().map(trial).collect();
        Ok((measure_model(context, &trials, UNCALIBRATED), context.cohort.method(&context.recipe)))
    }
}

fn measure_model(
    context: &JobContext,
    trials: &[SplitResult],
    rule: CalibrationRule,
) -> ModelResults {
    let (cohort, held_out) = (&context.cohort, context.all_held_out());
    let crossfit = Crossfit::new(cohort, held_out.iter().map(Vec::as_slice).collect());
    let measure = |scores: &[&[f64]], rule: CalibrationRule| {
        let calibrations = crossfit.calibrations(scores, rule);
        let auc = |split: usize| {
            let outcomes =
                held_out[split].iter().map(|&row| (cohort.events[row], cohort.weights[row]));
            // Only steps can change the order, by making ties.
            let ranked = |&score: &f64| {
                if calibrations[split].steps.is_some() {
                    calibrations[split].risk(score)
                } else {
                    score
                }
            };
            auc_of(&scores[split].iter().map(ranked).collect::<Vec<_>>(), outcomes)
        };
        let aucs: Vec<f64> = (0..scores.len()).map(auc).filter(|auc| !auc.is_nan()).collect();
        let predictions = crossfit.predictions(scores, &calibrations);
        (Figures::new(&predictions, &aucs), aucs, predictions)
    };
    let scores: Vec<&[f64]> = trials.iter().map(|trial| &*trial.scores).collect();
    let untuned: Option<Vec<&[f64]>> =
        trials.iter().map(|trial| trial.untuned.as_deref()).collect();
    let (figures, split_aucs, predictions) = measure(&scores, rule);
    let (raw, moved) = (
        measure(&scores, UNCALIBRATED).0,
        CalibrationRule { threshold: rule.threshold, ..UNCALIBRATED },
    );
    let stages = Stages {
        untuned: untuned.as_ref().map_or(raw, |scores| measure(scores, UNCALIBRATED).0),
        tuned: untuned.is_some().then_some(raw),
        threshold_moved: (moved.threshold != UNCALIBRATED.threshold)
            .then(|| measure(&scores, moved).0),
        calibrated: (rule.calibration != Calibration::None).then_some(figures),
    };
    let pooled = performance("", true, &predictions, 0.0);
    let importance = |column: usize| {
        mean(trials.iter().map(|trial| trial.importances[column]).filter(|fall| !fall.is_nan()))
    };
    ModelResults {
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
