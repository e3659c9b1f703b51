//! Measures that depend only on the order of the risks.

use riskglass_core::math::{logit, sigmoid};
use riskglass_core::model::card::Estimate;

use crate::interval::{bounded, mean_and_variance, normal, proportion};
use crate::{Confusion, Curve, Prediction};

/// The area under the ROC curve, ties counting half.
pub fn auc(predictions: &[Prediction]) -> f64 {
    Curve::exact(predictions).auc().estimate
}

impl Curve {
    /// The counts at each threshold, and at the next one up.
    fn steps(&self) -> impl Iterator<Item = (Confusion, Confusion)> + Clone {
        self.0.windows(2).map(|pair| (pair[0].1, pair[1].1))
    }

    /// With DeLong's interval (Biometrics 1988).
    pub(crate) fn auc(&self) -> Estimate {
        // A patient's placement is the share of the other class that it is correctly ranked against.
        let (area, of_events) = mean_and_variance(self.steps().map(|(at, after)| {
            (
                (at.specificity() + after.specificity()) / 2.0,
                at.true_positives - after.true_positives,
            )
        }));
        let (_, of_non_events) = mean_and_variance(self.steps().map(|(at, after)| {
            (
                (at.sensitivity() + after.sensitivity()) / 2.0,
                at.false_positives - after.false_positives,
            )
        }));
        bounded(area, of_events + of_non_events)
    }

    /// With the logit interval of Boyd, Eng and Page (ECML PKDD 2013).
    pub(crate) fn average_precision(&self) -> Estimate {
        let area = self.steps().map(|(at, after)| {
            at.positive_predictive_value() * (at.sensitivity() - after.sensitivity())
        });
        let estimate = area.sum::<f64>().min(1.0);
        if estimate == 1.0 {
            // A perfect ranking has no logit, and gets the interval of so many successes.
            return proportion(self.0[0].1.events(), self.0[0].1.events());
        }
        let log_odds =
            normal(logit(estimate), 1.0 / (self.0[0].1.events() * estimate * (1.0 - estimate)));
        Estimate { estimate, low: sigmoid(log_odds.low), high: sigmoid(log_odds.high) }
    }
}
