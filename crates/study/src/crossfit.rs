//! Calibrators and thresholds from held-out scores.
//!
//! Those that judge a split are fitted on the held-out scores of the patients outside it, so that
//! no patient's outcome helps to calibrate their own prediction.

use riskglass_core::stack::Stack;
use riskglass_core::{Combine, Platt, Predictor};
use riskglass_learn::isotonic;
use riskglass_learn::platt::{self, Scored};
use riskglass_stats::{Curve, Prediction, ThresholdRule};

use crate::recipe::{Calibration, Contender};
use crate::{Cohort, Recipe};

/// How scores are to become risks and verdicts.
#[derive(Clone, Copy)]
pub(crate) struct Finishing {
    pub calibration: Calibration,
    /// Whether Platt's slope is drawn towards 1.
    pub shrinks_slope: bool,
    pub threshold: ThresholdRule,
}

/// A calibrator, and a threshold on the risks that it gives.
#[derive(Clone)]
pub(crate) struct Tuning {
    /// An isotonic step function, which comes before the calibrator.
    pub steps: Option<Predictor>,
    pub calibrator: Platt,
    pub threshold: f64,
}

impl Finishing {
    fn of_ensemble(recipe: &Recipe) -> Self {
        Self { calibration: Calibration::Platt, shrinks_slope: true, threshold: recipe.threshold }
    }

    /// Another cohort may need any slope. But censoring leaves few patients' worth of evidence, and
    /// a mean is a log-odds by its nature.
    pub fn of_recalibration(recipe: &Recipe) -> Self {
        let shrinks_slope = recipe.outcome.horizon.is_some() && recipe.combine() == Combine::Mean;
        Self {
            shrinks_slope,
            threshold: Self::of_calculator(recipe).threshold,
            ..Self::of_ensemble(recipe)
        }
    }

    pub fn of_contender(model: &Contender, recipe: &Recipe) -> Self {
        Self {
            calibration: model.calibration,
            shrinks_slope: false,
            threshold: model.threshold.unwrap_or(recipe.threshold),
        }
    }

    /// A calculator's risks are always calibrated. A fixed threshold that a contender set for
    /// uncalibrated ones would then mean something else, so it gives way to the recipe's.
    pub fn of_calculator(recipe: &Recipe) -> Self {
        let Ok(Some(choice)) = recipe.choice() else { return Self::of_ensemble(recipe) };
        let own = Self::of_contender(&choice.model, recipe);
        match (own.calibration, own.threshold) {
            (Calibration::None, ThresholdRule::Fixed(_)) => {
                Self { calibration: Calibration::Platt, threshold: recipe.threshold, ..own }
            }
            (Calibration::None, _) => Self { calibration: Calibration::Platt, ..own },
            _ => own,
        }
    }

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
    pub fn fit(self, scored: &[Scored]) -> Tuning {
        let mut tuning = Tuning::platt(Platt::IDENTITY, 0.0);
        match self.calibration {
            Calibration::Platt if self.shrinks_slope => {
                tuning.calibrator = platt::fit_shrunk(scored)
            }
            Calibration::Platt => tuning.calibrator = platt::fit(scored),
            Calibration::Isotonic => tuning.steps = Some(isotonic::fit(scored)),
            Calibration::None => {}
        }
        let predictions: Vec<Prediction> =
            scored.iter().map(|&scored| tuning.predict(scored)).collect();
        // The stored steps keep a searched threshold round, and off any one patient's risk.
        tuning.threshold =
            Curve::stored(&Curve::exact(&predictions).to_stored(0.0)).choose(self.threshold);
        tuning
    }
}

impl Tuning {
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
        rows.concat().into_iter().for_each(|row| times_tested[row] += 1.0);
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
    pub fn tuning(&self, scores: &[&[f64]], finishing: Finishing, left_out: &[usize]) -> Tuning {
        let all = self.rows.iter().zip(scores).flat_map(|(rows, scores)| rows.iter().zip(*scores));
        let kept = all.filter(|(row, _)| left_out.binary_search(row).is_err());
        finishing.fit(&kept.map(|(&row, &score)| self.scored(row, score)).collect::<Vec<_>>())
    }

    /// The one that judges each split.
    pub fn tunings(&self, scores: &[&[f64]], finishing: Finishing) -> Vec<Tuning> {
        let finishing = finishing.with_prevalence(|| self.tuning(scores, finishing, &[]).threshold);
        self.rows.iter().map(|rows| self.tuning(scores, finishing, rows)).collect()
    }

    /// Every split's, in order.
    pub fn predictions(&self, scores: &[&[f64]], tunings: &[Tuning]) -> Vec<Prediction> {
        let splits = self.rows.iter().zip(scores).zip(tunings);
        splits
            .flat_map(|((rows, scores), tuning)| {
                rows.iter()
                    .zip(*scores)
                    .map(|(&row, &score)| tuning.predict(self.scored(row, score)))
            })
            .collect()
    }

    /// One split's alone, in which each patient has their full weight.
    pub fn within(&self, split: usize, scores: &[f64], tuning: &Tuning) -> Vec<Prediction> {
        let predict = |(&row, &score): (&usize, &f64)| {
            tuning.predict(Scored { weight: self.cohort.weights[row], ..self.scored(row, score) })
        };
        self.rows[split].iter().zip(scores).map(predict).collect()
    }
}
