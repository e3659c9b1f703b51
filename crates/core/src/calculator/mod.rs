//! A checked model, ready to answer for one patient: the risk, its ranges, the verdict, and what would
//! change them. Whatever the Calculator page asks about a patient belongs here.

pub(crate) mod assessment;
mod doubt;
pub mod what_if;

use std::sync::{Arc, OnceLock};

use crate::engine::Ensemble;
use crate::explain::Explainer;
use crate::math::{Range, quantile, sigmoid, sorted};
use crate::model::sampler::{Draws, Sampler};
use crate::model::{HorizonError, Model, ModelError};
use crate::predictor::Scale;
use crate::predictor::hazards::{Chances, chances};
use assessment::{Assessment, TAIL};

/// Completions of a patient's blanks behind each range.
const DRAWS: usize = 500;
/// Completions where they are to be split into groups.
const WIDE_DRAWS: usize = 2000;
/// Completions over which the error from the cohort's size is averaged.
const ERROR_DRAWS: usize = 16;

pub struct Calculator {
    model: Model,
    ensemble: Ensemble,
    sampler: Arc<Sampler>,
    wide_sampler: Arc<OnceLock<Sampler>>,
}

impl Calculator {
    pub fn new(model: Model) -> Result<Self, ModelError> {
        model.check()?;
        let sampler = Sampler::new(&model.joint, DRAWS).ok_or_else(|| {
            ModelError::Invalid("its inputs' correlations are not possible".into())
        })?;
        Ok(Self {
            ensemble: Ensemble::new(&model.members, model.combine),
            sampler: sampler.into(),
            wide_sampler: Arc::default(),
            model,
        })
    }

    // Inlined for the same reason as `Model::from_bytes`.
    #[inline]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        Self::new(Model::from_bytes(bytes)?)
    }

    /// The same for the risk by another time.
    pub fn at(&self, time: f64) -> Result<Self, HorizonError> {
        let model = self.model.at(time)?;
        let ensemble = Ensemble::new(&model.members, model.combine);
        Ok(Self {
            model,
            ensemble,
            sampler: self.sampler.clone(),
            wide_sampler: self.wide_sampler.clone(),
        })
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn ensemble(&self) -> &Ensemble {
        &self.ensemble
    }

    /// The ensemble's log-odds before calibration, with typical values for the blanks.
    pub fn score(&self, row: &[f64]) -> f64 {
        self.ensemble.score(&self.model.filled(row))
    }

    /// The [`Self::score`] of each row, much sooner than one at a time.
    pub fn scores<'a>(&self, rows: impl IntoIterator<Item = &'a [f64]>) -> Vec<f64> {
        self.ensemble.scores_of(rows.into_iter().map(|row| self.model.filled(row)))
    }

    /// The risk with typical values for the blanks.
    pub fn risk(&self, row: &[f64]) -> f64 {
        self.model.calibration().risk(self.score(row))
    }

    pub fn assess(&self, row: &[f64]) -> Assessment {
        self.assess_scored(row, self.score(row))
    }

    /// For a row whose [`Self::score`] is known.
    pub fn assess_scored(&self, row: &[f64], score: f64) -> Assessment {
        self.assess_drawn(row, score, &self.draw(row))
    }

    /// A row with no blank is its own only draw.
    fn draw(&self, row: &[f64]) -> Draws<'_> {
        if row.iter().any(|value| value.is_nan()) {
            self.sampler.draw(row)
        } else {
            Draws { count: 1, blanks: Vec::new() }
        }
    }

    fn assess_drawn(&self, row: &[f64], score: f64, draws: &Draws) -> Assessment {
        let calibration = self.model.calibration();
        let scores = if draws.blanks.is_empty() {
            vec![score]
        } else {
            self.ensemble.score_draws(row, draws)
        };
        let mut assessment = Assessment::new(
            calibration.log_odds(score),
            &sorted(scores.into_iter().map(|score| calibration.log_odds(score))),
            self.variance(row, &draws.completed(row, ERROR_DRAWS)).map(f64::sqrt),
            self.model.card.beats_guessing(),
        );
        assessment.competing = self.competing_risk(row, assessment.risk);
        assessment
    }

    /// With typical values for the blanks. Where calibration has changed the row's `risk`, what is
    /// left is shared as before.
    pub fn competing_risk(&self, row: &[f64], risk: f64) -> Option<f64> {
        let hazards = self.model.hazards().filter(|hazards| hazards.competing.is_some())?;
        let Chances { competing, neither, .. } =
            chances(&hazards.pieces(), hazards.scores(&self.model.filled(row)));
        Some((1.0 - risk) * competing / (competing + neither).max(f64::MIN_POSITIVE))
    }

    /// The assessment by each of the model's [`Model::horizons`].
    pub fn over_time(&self, row: &[f64]) -> Vec<(f64, Assessment)> {
        let draws = self.draw(row);
        let assess = |time| {
            let moved = self.at(time).ok()?;
            Some((time, moved.assess_drawn(row, moved.score(row), &draws)))
        };
        self.model.horizons().into_iter().filter_map(assess).collect()
    }

    /// Each member's own risk, with typical values for the blanks.
    pub fn member_risks(&self, row: &[f64]) -> Vec<f64> {
        self.ensemble.member_scores(&self.model.filled(row)).into_iter().map(sigmoid).collect()
    }

    /// Invented, complete patients who are distributed as the cohort is. At most 2,000, and always
    /// the same ones.
    pub fn synthetic_patients(&self, count: usize) -> Vec<Vec<f64>> {
        self.wide_sampler().patients(count)
    }

    /// `scores` must not be empty.
    pub(crate) fn range_of(&self, scores: impl IntoIterator<Item = f64>) -> Range {
        let scores = sorted(scores);
        let [low, high] =
            [TAIL, 1.0 - TAIL].map(|share| self.model.calibration().risk(quantile(&scores, share)));
        Range { low, high }
    }

    pub(crate) fn wide_sampler(&self) -> &Sampler {
        self.wide_sampler.get_or_init(|| {
            Sampler::new(&self.model.joint, WIDE_DRAWS).expect("`new` made one from it")
        })
    }

    /// An explainer against the model's own background rows.
    pub fn explainer(&self, scale: Scale) -> Explainer<'_> {
        self.explainer_against(&self.model.background, scale)
    }

    /// `background` must not be empty. Its blanks are filled as a patient's are.
    pub fn explainer_against(&self, background: &[Vec<f64>], scale: Scale) -> Explainer<'_> {
        Explainer::new(&self.model, &self.ensemble, self.model.calibration(), background, scale)
    }
}
