//! The counts at every threshold, and the choice of one.

use riskglass_core::model::card::OperatingPoint;
use serde::{Deserialize, Serialize};

use crate::{Confusion, Prediction};

/// A model file holds the counts at this many even steps of threshold.
pub const THRESHOLD_STEPS: u32 = 1000;

/// Thresholds in ascending order, each with its counts. The first flags everyone.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve(pub Vec<(f64, Confusion)>);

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

impl Curve {
    /// A threshold at each distinct risk, and then one that flags no one.
    pub fn exact(predictions: &[Prediction]) -> Self {
        let mut descending = predictions.to_vec();
        descending
            .sort_unstable_by(|a, b| b.risk.total_cmp(&a.risk).then(a.weight.total_cmp(&b.weight)));
        let mut point =
            OperatingPoint { threshold: f64::INFINITY, true_positives: 0.0, false_positives: 0.0 };
        let mut points = vec![point];
        for tied in descending.chunk_by(|a, b| a.risk == b.risk) {
            point.threshold = tied[0].risk;
            for prediction in tied {
                *if prediction.event {
                    &mut point.true_positives
                } else {
                    &mut point.false_positives
                } += prediction.weight;
            }
            points.push(point);
        }
        points.reverse();
        Self::stored(&points)
    }

    /// `points` must not be empty.
    pub fn stored(points: &[OperatingPoint]) -> Self {
        let counts = |point: &OperatingPoint| Confusion {
            true_positives: point.true_positives,
            false_positives: point.false_positives,
            false_negatives: points[0].true_positives - point.true_positives,
            true_negatives: points[0].false_positives - point.false_positives,
        };
        Self(points.iter().map(|point| (point.threshold, counts(point))).collect())
    }

    /// What a model file keeps: the counts at even steps, and at the model's own threshold.
    pub fn to_stored(&self, own: f64) -> Vec<OperatingPoint> {
        let mut thresholds: Vec<f64> = (0..=THRESHOLD_STEPS)
            .map(|step| f64::from(step) / f64::from(THRESHOLD_STEPS))
            .chain([own])
            .collect();
        thresholds.sort_by(f64::total_cmp);
        thresholds.dedup();
        let point = |threshold: f64| {
            let Confusion { true_positives, false_positives, .. } = self.at(threshold);
            OperatingPoint { threshold, true_positives, false_positives }
        };
        thresholds.into_iter().map(point).collect()
    }

    /// The counts at the first threshold that is at least this one.
    pub fn at(&self, threshold: f64) -> Confusion {
        self.0[self.0.partition_point(|&(own, _)| own < threshold).min(self.0.len() - 1)].1
    }

    /// One of the curve's own thresholds, unless the rule needs no search.
    pub fn choose(&self, rule: ThresholdRule) -> f64 {
        let mut points = self.0.iter();
        let best_by = |measure: fn(Confusion) -> f64| {
            self.0.iter().max_by(|a, b| measure(a.1).total_cmp(&measure(b.1)))
        };
        let found = match rule {
            ThresholdRule::Prevalence => return self.0[0].1.prevalence(),
            ThresholdRule::Fixed(threshold) => return threshold,
            ThresholdRule::Youden => best_by(|counts| counts.sensitivity() + counts.specificity()),
            ThresholdRule::Mcc => best_by(Confusion::mcc),
            ThresholdRule::Sensitivity(target) => {
                points.rfind(|(_, counts)| counts.sensitivity() >= target)
            }
            ThresholdRule::Specificity(target) => {
                points.find(|(_, counts)| counts.specificity() >= target)
            }
        };
        found.map_or(1.0, |(threshold, _)| threshold.min(1.0))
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
        let curve = Curve::stored(&Curve::exact(&predictions).to_stored(0.5));
        for (rule, expected) in [
            (ThresholdRule::Prevalence, 0.375),
            (ThresholdRule::Youden, 0.7),
            (ThresholdRule::Mcc, 0.7),
            (ThresholdRule::Sensitivity(0.9), 0.4),
            (ThresholdRule::Specificity(0.8), 0.501),
            (ThresholdRule::Fixed(0.082), 0.082),
        ] {
            assert_eq!(curve.choose(rule), expected, "{rule:?}");
        }
    }
}
