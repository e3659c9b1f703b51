//! Counts of right and wrong calls, and the measures made from them.

use crate::Prediction;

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

    /// Matthews correlation coefficient: 0 where everyone or no one is flagged.
    pub fn mcc(self) -> f64 {
        let margins = self.flagged() * self.cleared() * self.events() * self.non_events();
        let agreement =
            self.true_positives * self.true_negatives - self.false_positives * self.false_negatives;
        if margins > 0.0 { agreement / margins.sqrt() } else { 0.0 }
    }
}
