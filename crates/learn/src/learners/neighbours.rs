//! k nearest neighbours (Cover and Hart, IEEE Transactions on Information Theory 1967): the risk
//! is the events' share of the votes of the k training rows nearest in standardised features.
//!
//! Unlike scikit-learn's, every row that ties with the k-th votes too, so that the order of the
//! rows does not matter, and a row's weight multiplies its vote.

use riskglass_core::Predictor;
use riskglass_core::predictor::instances::{Instances, Rule, coordinate};
pub use riskglass_core::predictor::instances::{Metric, Weighting};
use serde::{Deserialize, Serialize};

use super::interface::{Learn, Learnt};
use crate::data::Data;
use crate::data::design::Design;
use crate::error::{Failure, OutOfRange, Setting};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Neighbours {
    /// With fewer rows than this, all of them vote.
    pub k: usize,
    pub weighting: Weighting,
    pub metric: Metric,
}

impl Default for Neighbours {
    fn default() -> Self {
        Self { k: 5, weighting: Weighting::Uniform, metric: Metric::Euclidean }
    }
}

impl Learn for Neighbours {
    fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[Setting::new("k", self.k as f64, 1.0..=1000.0)])
    }

    fn fit(&self, data: &Data, _seed: u64) -> Result<Learnt, Failure> {
        let heaviest = data.weights.iter().copied().fold(0.0, f64::max);
        let vote = |(weight, sign): (&f64, f64)| sign * (weight / heaviest).max(f64::MIN_POSITIVE);
        let instances = Instances {
            features: data.design().features.clone(),
            rows: kept_rows(data.design()),
            weights: data.weights.iter().zip(signs(data)).map(vote).collect(),
            intercept: 0.0,
            rule: Rule::Vote(self.k.min(data.events.len()), self.metric, self.weighting),
        };
        Ok(Predictor::Instances(instances).into())
    }
}

/// The design's rows, with only the digits that are measured, which makes a file smaller.
pub(crate) fn kept_rows(design: &Design) -> Vec<Vec<f64>> {
    let rows = design.values.rows().into_iter();
    rows.map(|row| row.iter().map(|&value| coordinate(value).into()).collect()).collect()
}

/// For each row, 1 with the event and -1 without.
pub(crate) fn signs(data: &Data) -> Vec<f64> {
    data.events.iter().map(|&event| if event { 1.0 } else { -1.0 }).collect()
}
