//! Calibrators and thresholds from held-out scores.
//!
//! Those that judge a split are fitted on the held-out scores of the patients outside it, so that
//! no patient's outcome helps to calibrate their own prediction.

use riskglass_core::predictor::stack::Stack;
use riskglass_core::{Platt, Predictor};
use riskglass_learn::calibration::isotonic;
use riskglass_learn::calibration::platt::{self, Scored};
use riskglass_stats::{Curve, Prediction, ThresholdRule};

use crate::cohort::Cohort;
use crate::recipe::{Calibration, CalibrationRule, Slope};

/// A calibrator, and a threshold on the risks that it gives.
#[derive(Clone)]
pub(crate) struct FittedCalibration {
    /// An isotonic step function, which comes before the calibrator.
    pub steps: Option<Predictor>,
    pub calibrator: Platt,
    pub threshold: f64,
}

impl FittedCalibration {
    pub fn platt(calibrator: Platt, threshold: f64) -> Self {
        Self { steps: None, calibrator, threshold }
    }

    pub fn risk(&self, score: f64) -> f64 {
        let stepped = self.steps.as_ref().map(|steps| steps.log_odds(&[Stack::feature(score)]));
        self.calibrator.risk(stepped.unwrap_or(score))
    }

    pub fn predict(&self, Scored { score, event, weight }: Scored) -> Prediction {
        Prediction { risk: self.risk(score), threshold: self.threshold, event, weight }
    }
}

/// The rows that each split held out. A model's scores come as a list for each split.
pub(crate) struct Crossfit<'a> {
    cohort: &'a Cohort,
    /// Ascending, by split.
    pub rows: Vec<&'a [usize]>,
    /// Each patient counts once, however many splits held them out.
    times_tested: Vec<f64>,
}

impl<'a> Crossfit<'a> {
    pub fn new(cohort: &'a Cohort, rows: Vec<&'a [usize]>) -> Self {
        let mut times_tested = vec![0.0; cohort.events.len()];
        for row in rows.concat() {
            times_tested[row] += 1.0;
        }
        Self { cohort, rows, times_tested }
    }

    fn scored(&self, row: usize, score: f64) -> Scored {
        Scored {
            score,
            event: self.cohort.events[row],
            weight: self.cohort.weights[row] / self.times_tested[row],
        }
    }

    /// Fitted on all of the scores but those of `left_out`, which is ascending.
    pub fn calibration(
        &self,
        scores: &[&[f64]],
        rule: CalibrationRule,
        left_out: &[usize],
    ) -> FittedCalibration {
        let all = self.rows.iter().zip(scores).flat_map(|(rows, scores)| rows.iter().zip(*scores));
        let kept = all.filter(|(row, _)| left_out.binary_search(row).is_err());
        rule.fit(&kept.map(|(&row, &score)| self.scored(row, score)).collect::<Vec<_>>())
    }

    /// The one that judges each split.
    pub fn calibrations(&self, scores: &[&[f64]], rule: CalibrationRule) -> Vec<FittedCalibration> {
        let rule = rule.with_prevalence(|| self.calibration(scores, rule, &[]).threshold);
        self.rows.iter().map(|rows| self.calibration(scores, rule, rows)).collect()
    }

    /// Every split's, in order.
    pub fn predictions(
        &self,
        scores: &[&[f64]],
        calibrations: &[FittedCalibration],
    ) -> Vec<Prediction> {
        let splits = self.rows.iter().zip(scores).zip(calibrations);
        splits
            .flat_map(|((rows, scores), calibration)| {
                rows.iter()
                    .zip(*scores)
                    .map(|(&row, &score)| calibration.predict(self.scored(row, score)))
            })
            .collect()
    }

    /// One split's alone, in which each patient has their full weight.
    pub fn within(
        &self,
        split: usize,
        scores: &[f64],
        calibration: &FittedCalibration,
    ) -> Vec<Prediction> {
        let predict = |(&row, &score): (&usize, &f64)| {
            calibration
                .predict(Scored { weight: self.cohort.weights[row], ..self.scored(row, score) })
        };
        self.rows[split].iter().zip(scores).map(predict).collect()
    }
}

impl CalibrationRule {
    /// The prevalence needs no search, so every split takes the model's own. The figures that are
    /// reported are then those at that threshold.
    pub fn with_prevalence(self, prevalence: impl FnOnce() -> f64) -> Self {
        match self.threshold {
            ThresholdRule::Prevalence => {
                Self { threshold: ThresholdRule::Fixed(prevalence()), ..self }
            }
            _ => self,
        }
    }

    /// `scored` must not be empty.
    pub fn fit(self, scored: &[Scored]) -> FittedCalibration {
        let mut calibration = FittedCalibration::platt(Platt::IDENTITY, 0.0);
        match self.calibration {
            Calibration::Platt => {
                calibration.calibrator = match self.slope {
                    Slope::Fitted => platt::fit(scored),
                    Slope::Shrunk => platt::fit_shrunk(scored),
                    Slope::Fixed(slope) => platt::fit_intercept(scored, slope),
                }
            }
            Calibration::Isotonic => calibration.steps = Some(isotonic::fit(scored)),
            Calibration::None => {}
        }
        let predictions: Vec<Prediction> =
            scored.iter().map(|&scored| calibration.predict(scored)).collect();
        // The stored steps keep a searched threshold round, and off any one patient's risk.
        calibration.threshold =
            Curve::stored(&Curve::exact(&predictions).to_stored(0.0)).choose(self.threshold);
        calibration
    }
}
