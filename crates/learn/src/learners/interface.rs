//! What every learner is given and gives back.

use riskglass_core::Predictor;
use riskglass_core::model::card::Ratio;

use crate::data::Data;
use crate::error::{Failure, OutOfRange};

/// A learner's settings, which know how to fit it.
pub trait Learn {
    fn check(&self) -> Result<(), OutOfRange>;

    /// The settings must pass [`Self::check`]. The same seed gives the same predictor.
    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Learnt {
    pub predictor: Predictor,
    /// Why it may be poor, though it can be used: "did not converge in 200 iterations".
    pub doubt: Option<String>,
    /// With their standard errors, from a regression that has those.
    pub ratios: Vec<Ratio>,
}

impl Learnt {
    pub fn new(predictor: Predictor, doubt: Option<String>) -> Self {
        Self { predictor, doubt, ratios: Vec::new() }
    }
}

impl From<Predictor> for Learnt {
    fn from(predictor: Predictor) -> Self {
        Self::new(predictor, None)
    }
}
