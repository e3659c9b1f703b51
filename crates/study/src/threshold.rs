//! Choosing the threshold from held-out predictions.

use riskglass_learn::ebm::OutOfRange;
use riskglass_stats::{Confusion, Prediction, sweep};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ThresholdRule {
    #[default]
    Prevalence,
    /// The largest sum of sensitivity and specificity.
    Youden,
    Mcc,
    /// The highest threshold with at least this sensitivity.
    Sensitivity(f64),
    /// The lowest threshold with at least this specificity.
    Specificity(f64),
    Fixed(f64),
}

impl ThresholdRule {
    pub(crate) fn check(self) -> Result<(), OutOfRange> {
        match self {
            Self::Sensitivity(value) | Self::Specificity(value) | Self::Fixed(value) => {
                OutOfRange::check(&[("threshold", value, 0.0, 1.0)])
            }
            _ => Ok(()),
        }
    }

    /// A threshold found by search lies midway between two patients' risks.
    pub fn choose(self, predictions: &[Prediction]) -> f64 {
        let sweep = sweep(predictions);
        let counts = |at: usize| sweep[at].1;
        let best_by = |measure: fn(Confusion) -> f64| {
            (0..sweep.len()).max_by(|&a, &b| measure(counts(a)).total_cmp(&measure(counts(b))))
        };
        let at = match self {
            Self::Prevalence => return counts(0).events() / counts(0).total(),
            Self::Fixed(threshold) => return threshold,
            Self::Youden => best_by(|counts| counts.sensitivity() + counts.specificity()),
            Self::Mcc => best_by(Confusion::mcc),
            Self::Sensitivity(target) => {
                (0..sweep.len()).rfind(|&at| counts(at).sensitivity() >= target)
            }
            Self::Specificity(target) => {
                (0..sweep.len()).find(|&at| counts(at).specificity() >= target)
            }
        };
        match at {
            None | Some(0) => 0.0,
            Some(at) => f64::midpoint(sweep[at - 1].0, sweep[at].0.min(1.0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_finds_its_threshold() {
        let outcomes = [0, 0, 0, 1, 0, 0, 1, 1];
        let predictions: Vec<Prediction> = (1..)
            .zip(outcomes)
            .map(|(rank, event)| Prediction::new(f64::from(rank) / 10.0, event == 1, 0.5))
            .collect();
        for (rule, expected) in [
            (ThresholdRule::Prevalence, 0.375),
            (ThresholdRule::Youden, 0.65),
            (ThresholdRule::Mcc, 0.65),
            (ThresholdRule::Sensitivity(0.9), 0.35),
            (ThresholdRule::Specificity(0.8), 0.55),
            (ThresholdRule::Fixed(0.082), 0.082),
        ] {
            assert!((rule.choose(&predictions) - expected).abs() < 1e-12, "{rule:?}");
        }
    }
}
