//! What one split's pipeline gave for the patients whom it did not see.

use riskglass_stats::{Confusion, Prediction, auc};
use serde::{Deserialize, Serialize};

/// Each list of scores is in log-odds, uncalibrated, with one for each of `rows`.
#[derive(Serialize, Deserialize)]
pub struct HeldOutScores {
    pub rows: Vec<usize>,
    pub scores: Vec<f64>,
    /// Other ways to combine the members, by name.
    pub combinations: Vec<(String, Vec<f64>)>,
    /// With only so many inputs entered: the most important ones, and ones picked at random.
    pub partial: Vec<(usize, [Vec<f64>; 2])>,
    /// Each member's AUC and MCC.
    pub members: Vec<[f64; 2]>,
    /// From the smooth start, and from a fit on every candidate, where those differ.
    pub with_and_without_cap: Option<[Vec<f64>; 2]>,
}

pub(crate) fn auc_and_mcc(predictions: &[Prediction]) -> [f64; 2] {
    [auc(predictions), Confusion::of(predictions).mcc()]
}

/// NaN unless both outcomes are there. Scores are ranked as they are, since risks can round to 1.
pub(crate) fn auc_of(scores: &[f64], outcomes: impl Iterator<Item = (bool, f64)>) -> f64 {
    let predict = |(&risk, (event, weight))| Prediction { risk, threshold: 0.0, event, weight };
    auc(&scores.iter().zip(outcomes).map(predict).collect::<Vec<_>>())
}
