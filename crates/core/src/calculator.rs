//! A checked model, ready to answer for one patient at a time.

use serde::{Deserialize, Serialize};

use crate::input::filled;
use crate::joint::Sampler;
use crate::math::{quantile, sorted};
use crate::{Ensemble, Explainer, Model, ModelError, Range, Scale};

/// Completions of a patient's blanks behind each range.
const DRAWS: usize = 500;
/// The share of completions left out at each end of the range.
const TAIL: f64 = 0.05;

pub struct Calculator {
    model: Model,
    ensemble: Ensemble,
    sampler: Sampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    /// With typical values for the blanks. It lies outside `range` when what was entered makes
    /// typical values unlikely.
    pub risk: f64,
    /// Holds the risk for 90% of the values that the blanks might take. Just `risk` with no blanks.
    pub range: Range,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Above,
    Below,
    /// The range lies on both sides of the threshold.
    Undecided,
}

impl Assessment {
    pub fn verdict(&self, threshold: f64) -> Verdict {
        match self.range {
            range if range.low >= threshold => Verdict::Above,
            range if range.high < threshold => Verdict::Below,
            _ => Verdict::Undecided,
        }
    }
}

impl Calculator {
    pub fn new(model: Model) -> Result<Self, ModelError> {
        model.check()?;
        let sampler = Sampler::new(&model.joint, DRAWS).ok_or_else(|| {
            ModelError::Invalid("its inputs' correlations are not possible".into())
        })?;
        Ok(Self { ensemble: Ensemble::new(&model.members, model.combine), sampler, model })
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        Self::new(Model::from_bytes(bytes)?)
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn ensemble(&self) -> &Ensemble {
        &self.ensemble
    }

    /// The ensemble's log-odds before calibration, with typical values for the blanks.
    pub fn score(&self, row: &[f64]) -> f64 {
        self.ensemble.score(&filled(&self.model.inputs, row))
    }

    /// The risk with typical values for the blanks.
    pub fn risk(&self, row: &[f64]) -> f64 {
        self.model.calibration().risk(self.score(row))
    }

    pub fn assess(&self, row: &[f64]) -> Assessment {
        let risk = self.risk(row);
        let blanks: Vec<usize> = (0..row.len()).filter(|&input| row[input].is_nan()).collect();
        if blanks.is_empty() {
            return Assessment { risk, range: Range { low: risk, high: risk } };
        }
        let draws = self.sampler.draw(row, &blanks);
        let completions = draws.rows().into_iter().filter_map(|values| values.to_slice());
        let scores = sorted(self.ensemble.score_variations(row, &blanks, completions));
        let [low, high] =
            [TAIL, 1.0 - TAIL].map(|share| self.model.calibration().risk(quantile(&scores, share)));
        Assessment { risk, range: Range { low, high } }
    }

    /// An explainer against the model's own background rows.
    pub fn explainer(&self, scale: Scale) -> Explainer<'_> {
        Explainer::new(self, &self.model.background, scale)
    }
}
