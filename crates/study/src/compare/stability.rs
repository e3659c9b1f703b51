//! Prediction instability (Riley and Collins, Biometrical Journal 2023): the whole pipeline is run
//! again on bootstrap samples, and each patient's risks are set beside the model's own.
//!
//! The model is calibrated on its validation splits, as `train` does it. To spare running those for
//! every sample, a refit is calibrated on the patients that its sample left out.

use futures::future::try_join;
use futures::{StreamExt, TryStreamExt, stream};
use riskglass_core::Ensemble;
use riskglass_core::math::{mean, quantile, sorted};
use riskglass_learn::{OutOfRange, Setting};
use serde::{Deserialize, Serialize};

use crate::cohort::CohortSize;
use crate::error::StudyError;
use crate::evaluate::calibration::{Crossfit, FittedCalibration};
use crate::recipe::{CalibrationRule, Recipe};
use crate::train::pipeline::{OPEN_PARTS, Pipeline, Trained, part_effort};
use crate::train::training_set::Subset;
use crate::train::{Job, JobContext, Runner};

pub const DEFAULT_BOOTSTRAPS: usize = 100;
const MAX_PATIENTS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stability {
    pub bootstraps: usize,
    pub threshold: f64,
    /// At most 1,000, spread evenly through the table, by ascending risk.
    pub patients: Vec<Patient>,
    /// The mean distance of a refit's risk from the model's own.
    pub mean_absolute_error: f64,
    /// The share of a refit's verdicts that differ from the model's own, at the model's threshold.
    pub reclassified: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Patient {
    pub risk: f64,
    /// One per bootstrap sample.
    pub refits: Vec<f64>,
}

impl Stability {
    /// For `count` equal groups by risk: the mean risk, and how far below and above a patient's
    /// own risk 95% of the refits lie.
    pub fn limits(&self, count: usize) -> impl Iterator<Item = (f64, [f64; 2])> {
        self.patients.chunks(self.patients.len().div_ceil(count).max(1)).map(|group| {
            let errors =
                sorted(group.iter().flat_map(|it| it.refits.iter().map(|refit| refit - it.risk)));
            (
                mean(group.iter().map(|it| it.risk)),
                [0.025, 0.975].map(|share| quantile(&errors, share)),
            )
        })
    }
}

/// The work of [`stability`], in the units that a runner is told of.
pub fn effort(recipe: &Recipe, candidates: usize, bootstraps: usize) -> usize {
    crate::train::effort(recipe, CohortSize { candidates, centres: None })
        + bootstraps * part_effort(recipe, candidates, false)
}

pub async fn stability(
    recipe: &Recipe,
    candidates: usize,
    bootstraps: usize,
    runner: &impl Runner,
) -> Result<Stability, StudyError> {
    OutOfRange::check(&[Setting::new(
        "the number of bootstrap samples",
        bootstraps as f64,
        10.0..=1000.0,
    )])?;
    let pipeline = &Pipeline::new(recipe, candidates, runner)?;
    let score = |part| async move { runner.run(ScoreRefit(pipeline.run(part).await?)).await };
    let all =
        |parts: Vec<Subset>| stream::iter(parts).map(score).buffered(OPEN_PARTS).try_collect();
    let (model, splits) = try_join(
        score(Subset::Everyone),
        all((0..recipe.validation.count()).map(Subset::Split).collect()),
    )
    .await?;
    let refits = all((0..bootstraps).map(Subset::Bootstrap).collect()).await?;
    runner.run(MeasureStability { model, splits, refits }).await
}

/// Uncalibrated log-odds.
#[derive(Serialize, Deserialize)]
pub struct Refit {
    held_out: Vec<usize>,
    of_held_out: Vec<f64>,
    of_shown: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct ScoreRefit(Trained);

impl Job for ScoreRefit {
    type Output = Refit;

    fn run(self, context: &JobContext) -> Result<Refit, StudyError> {
        let (Trained { fit, members, .. }, cohort) = (self.0, &context.cohort);
        let (ensemble, rows) =
            (Ensemble::new(&members, context.recipe.combine()), cohort.events.len());
        let (held_out, shown): (_, Vec<usize>) =
            (context.held_out(fit.part), (0..rows).step_by(rows.div_ceil(MAX_PATIENTS)).collect());
        let [of_held_out, of_shown] = context.with_prepared(&fit, |set| {
            [&held_out, &shown]
                .map(|rows| ensemble.scores(set.chosen.filled_rows(cohort, rows).view()))
        });
        Ok(Refit { held_out, of_held_out, of_shown })
    }
}

#[derive(Serialize, Deserialize)]
pub struct MeasureStability {
    model: Refit,
    splits: Vec<Refit>,
    refits: Vec<Refit>,
}

impl Job for MeasureStability {
    type Output = Stability;

    fn run(self, context: &JobContext) -> Result<Stability, StudyError> {
        let rule = CalibrationRule::of_calculator(&context.recipe);
        let calibration = |parts: &[Refit]| -> FittedCalibration {
            let crossfit =
                Crossfit::new(&context.cohort, parts.iter().map(|it| &*it.held_out).collect());
            crossfit.calibration(
                &parts.iter().map(|it| &*it.of_held_out).collect::<Vec<_>>(),
                rule,
                &[],
            )
        };
        let (own, others): (_, Vec<FittedCalibration>) =
            (calibration(&self.splits), self.refits.chunks(1).map(calibration).collect());
        let patient = |(index, &score): (usize, &f64)| Patient {
            risk: own.risk(score),
            refits: self
                .refits
                .iter()
                .zip(&others)
                .map(|(refit, calibration)| calibration.risk(refit.of_shown[index]))
                .collect(),
        };
        let mut patients: Vec<Patient> =
            self.model.of_shown.iter().enumerate().map(patient).collect();
        patients.sort_by(|a, b| a.risk.total_cmp(&b.risk));
        let pairs =
            || patients.iter().flat_map(|it| it.refits.iter().map(|&refit| (it.risk, refit)));
        let threshold = own.threshold;
        Ok(Stability {
            bootstraps: others.len(),
            threshold,
            mean_absolute_error: mean(pairs().map(|(risk, refit)| (refit - risk).abs())),
            reclassified: mean(
                pairs().map(|(risk, refit)| f64::from((risk >= threshold) != (refit >= threshold))),
            ),
            patients,
        })
    }
}
