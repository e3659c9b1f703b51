//! Counts of right and wrong calls, and the measures made from them.

use riskglass_core::model::card::Estimate;

use crate::Prediction;
use crate::interval::normal;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Confusion {
    pub true_positives: f64,
    pub false_positives: f64,
    pub false_negatives: f64,
    pub true_negatives: f64,
}

impl Confusion {
    /// Each prediction is flagged if its risk is at least its threshold.
    pub fn of(predictions: &[Prediction]) -> Self {
        let mut counts = Self::default();
        for prediction in predictions {
            *match (prediction.risk >= prediction.threshold, prediction.event) {
                (true, true) => &mut counts.true_positives,
                (true, false) => &mut counts.false_positives,
                (false, true) => &mut counts.false_negatives,
                (false, false) => &mut counts.true_negatives,
            } += prediction.weight;
        }
        counts
    }

    pub fn events(self) -> f64 {
        self.true_positives + self.false_negatives
    }

    pub fn non_events(self) -> f64 {
        self.true_negatives + self.false_positives
    }

    pub fn total(self) -> f64 {
        self.events() + self.non_events()
    }

    pub fn flagged(self) -> f64 {
        self.true_positives + self.false_positives
    }

    pub fn cleared(self) -> f64 {
        self.true_negatives + self.false_negatives
    }

    pub fn sensitivity(self) -> f64 {
        self.true_positives / self.events()
    }

    pub fn specificity(self) -> f64 {
        self.true_negatives / self.non_events()
    }

    pub fn prevalence(self) -> f64 {
        self.events() / self.total()
    }

    pub fn accuracy(self) -> f64 {
        (self.true_positives + self.true_negatives) / self.total()
    }

    pub fn positive_predictive_value(self) -> f64 {
        self.true_positives / self.flagged()
    }

    pub fn f1(self) -> f64 {
        2.0 * self.true_positives / (self.flagged() + self.events())
    }

    /// Cohen's.
    pub fn kappa(self) -> f64 {
        let by_chance = (self.flagged() * self.events() + self.cleared() * self.non_events())
            / (self.total() * self.total());
        (self.accuracy() - by_chance) / (1.0 - by_chance)
    }

    pub fn g_mean(self) -> f64 {
        (self.sensitivity() * self.specificity()).sqrt()
    }

    /// True positives per patient, less false ones at the odds of `threshold` (Vickers and Elkin,
    /// Medical Decision Making 2006).
    pub fn net_benefit(self, threshold: f64) -> f64 {
        (self.true_positives - self.false_positives * threshold / (1.0 - threshold)) / self.total()
    }

    /// A measure that does not change when all counts are doubled, with its interval by the delta
    /// method. For a plain share, [`crate::proportion`] is better.
    pub fn estimate(self, measure: impl Fn(Self) -> f64) -> Estimate {
        const STEP: f64 = 1e-5;
        let counts =
            [self.true_positives, self.false_positives, self.false_negatives, self.true_negatives];
        let scaled = |cell: usize, factor: f64| {
            let [true_positives, false_positives, false_negatives, true_negatives] =
                std::array::from_fn(|other| {
                    counts[other] * if other == cell { factor } else { 1.0 }
                });
            measure(Self { true_positives, false_positives, false_negatives, true_negatives })
        };
        let variance = |cell: usize| {
            let by_log_count = (scaled(cell, 1.0 + STEP) - scaled(cell, 1.0 - STEP)) / (2.0 * STEP);
            by_log_count * by_log_count / counts[cell]
        };
        normal(measure(self), (0..4).filter(|&cell| counts[cell] > 0.0).map(variance).sum())
    }

    /// Matthews correlation coefficient: 0 where everyone or no one is flagged.
    pub fn mcc(self) -> f64 {
        let margins = self.flagged() * self.cleared() * self.events() * self.non_events();
        let agreement =
            self.true_positives * self.true_negatives - self.false_positives * self.false_negatives;
        if margins > 0.0 { agreement / margins.sqrt() } else { 0.0 }
    }
}
