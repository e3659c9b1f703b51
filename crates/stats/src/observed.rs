//! What happened in a cohort, against which any set of risks is measured.
//!
//! Each measure is a weighted mean of one value for each patient, or is close to one. Its variance
//! is that of the patients' influences on it, so the same code serves paired differences and censoring.

use ndarray::{Array1, Array2};
use riskglass_core::math::{logit, sigmoid};
use riskglass_core::model::card::{Estimate, Measures};

use crate::censoring::Censoring;
use crate::interval::{bounded, mean_and_variance, normal, proportion, square};
use crate::measures::{MIN_RISK, measures};
use crate::regression::{Point, logistic_line, solve};
use crate::resampled::Paired;
use crate::survival::{FollowUp, censoring_weights};
use crate::tails::normal_tail;
use crate::{Confusion, Curve, Prediction};

/// Every list of risks that it is given has one for each of its patients, the censored included.
pub struct Observed {
    pub events: Vec<bool>,
    /// How many patients each counts as. It is 0 for one who was censored.
    pub weights: Vec<f64>,
    censoring: Option<Censoring>,
}

impl Observed {
    pub fn new(events: Vec<bool>, weights: Vec<f64>) -> Self {
        Self { events, weights, censoring: None }
    }

    pub fn in_time(patients: &[FollowUp], horizon: f64) -> Self {
        let is_any_censored = patients.iter().any(|patient| patient.by(horizon).is_none());
        Self {
            events: patients.iter().map(|patient| patient.by(horizon) == Some(true)).collect(),
            weights: censoring_weights(patients, horizon),
            censoring: is_any_censored.then(|| Censoring::new(patients, horizon)),
        }
    }

    /// For those whose outcome is known.
    pub fn predictions(&self, risks: &[f64], threshold: f64) -> Vec<Prediction> {
        let all = risks.iter().zip(&self.events).zip(&self.weights);
        let prediction = |((&risk, &event), &weight)| Prediction { risk, threshold, event, weight };
        all.map(prediction).filter(|it| it.weight > 0.0).collect()
    }

    /// Those who are known to have had the event, or else known not to.
    pub fn count(&self, event: bool) -> usize {
        self.events
            .iter()
            .zip(&self.weights)
            .filter(|&(&own, &weight)| own == event && weight > 0.0)
            .count()
    }

    /// The patients that the cohort is worth.
    pub fn total(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// How many patients one counts as where the outcome does not matter.
    pub(crate) fn presence(&self, patient: usize) -> f64 {
        if self.censoring.is_some() { 1.0 } else { self.weights[patient] }
    }

    pub(crate) fn outcome(&self, patient: usize) -> f64 {
        f64::from(self.events[patient])
    }

    fn by_patient(&self, value: impl Fn(usize) -> f64) -> Array1<f64> {
        (0..self.events.len()).map(value).collect()
    }

    fn mean(&self, values: &Array1<f64>) -> f64 {
        values.iter().zip(&self.weights).map(|(value, weight)| value * weight).sum::<f64>()
            / self.total()
    }

    /// On the weighted mean of `values`. Their squares add up to its variance.
    fn influences(&self, values: &Array1<f64>) -> Array1<f64> {
        let (mean, total) = (self.mean(values), self.total());
        let parts = values
            .iter()
            .zip(&self.weights)
            .map(|(value, weight)| ((value - mean) / total, weight));
        match &self.censoring {
            Some(censoring) => {
                censoring.influences(parts.map(|(part, weight)| part * weight).collect()).into()
            }
            None => parts.map(|(part, weight)| part * weight.sqrt()).collect(),
        }
    }

    fn variance(&self, values: &Array1<f64>) -> f64 {
        self.influences(values).iter().copied().map(square).sum()
    }

    /// The weighted mean, and its unbiased variance.
    fn estimate(&self, values: &Array1<f64>) -> (f64, f64) {
        let count: f64 = (0..values.len()).map(|patient| self.presence(patient)).sum();
        (self.mean(values), self.variance(values) * count / (count - 1.0))
    }

    /// The AUC, and values whose mean varies as it does (DeLong et al., Biometrics 1988).
    fn placements(&self, risks: &[f64]) -> (f64, Array1<f64>) {
        let curve = Curve::exact(&self.predictions(risks, 0.0));
        let (auc, all) = (curve.auc().estimate, curve.at(f64::NEG_INFINITY));
        let scale = |class: f64| all.total() / (class * (class - 1.0)).sqrt();
        let placement = |patient: usize| {
            let [at, after] = [risks[patient], risks[patient].next_up()].map(|risk| curve.at(risk));
            if self.events[patient] {
                (at.specificity().midpoint(after.specificity()) - auc) * scale(all.events())
            } else {
                (at.sensitivity().midpoint(after.sensitivity()) - auc) * scale(all.non_events())
            }
        };
        (auc, self.by_patient(placement))
    }

    fn squared_errors(&self, risks: &[f64]) -> Array1<f64> {
        self.by_patient(|patient| square(self.outcome(patient) - risks[patient]))
    }

    fn benefits(&self, risks: &[f64], threshold: f64) -> Array1<f64> {
        let worth = |patient: usize| {
            if self.events[patient] { 1.0 } else { -threshold / (1.0 - threshold) }
        };
        self.by_patient(|patient| if risks[patient] >= threshold { worth(patient) } else { 0.0 })
    }

    pub fn auc(&self, risks: &[f64]) -> Estimate {
        let (auc, placements) = self.placements(risks);
        bounded(auc, self.variance(&placements))
    }

    pub fn brier(&self, risks: &[f64]) -> Estimate {
        let (score, variance) = self.estimate(&self.squared_errors(risks));
        bounded(score, variance)
    }

    pub fn net_benefit(&self, risks: &[f64], threshold: f64) -> Estimate {
        let benefits = self.benefits(risks, threshold);
        normal(self.mean(&benefits), self.variance(&benefits))
    }

    /// This and the next two are of the first risks less the second.
    pub fn auc_difference(&self, both: [&[f64]; 2]) -> Paired {
        let [(first, own), (second, other)] = both.map(|risks| self.placements(risks));
        paired((first - second, self.variance(&(own - other))))
    }

    pub fn brier_difference(&self, [first, second]: [&[f64]; 2]) -> Paired {
        paired(self.estimate(&(self.squared_errors(first) - self.squared_errors(second))))
    }

    pub fn net_benefit_difference(&self, [first, second]: [&[f64]; 2], threshold: f64) -> Paired {
        paired(self.estimate(&(self.benefits(first, threshold) - self.benefits(second, threshold))))
    }

    /// Of the coefficients of a logistic regression on `columns`, which gave these `fitted` risks.
    pub(crate) fn covariance(
        &self,
        columns: &[Array1<f64>],
        fitted: &Array1<f64>,
    ) -> Option<Array2<f64>> {
        let size = (columns.len(), columns.len());
        let spread = fitted.mapv(|risk| risk * (1.0 - risk));
        let information =
            Array2::from_shape_fn(size, |(a, b)| self.mean(&(&columns[a] * &columns[b] * &spread)));
        let inverse = solve(&information, &Array2::eye(columns.len()))?;
        if self.censoring.is_none() {
            return Some(inverse / self.total());
        }
        let residuals = self.by_patient(|patient| self.outcome(patient)) - fitted;
        let influence = |coefficient: usize| {
            let weight = |patient: usize| {
                (0..size.0).map(|term| inverse[[coefficient, term]] * columns[term][patient]).sum()
            };
            self.influences(&(self.by_patient(weight) * &residuals))
        };
        let influences: Vec<Array1<f64>> = (0..size.0).map(influence).collect();
        Some(Array2::from_shape_fn(size, |(a, b)| influences[a].dot(&influences[b])))
    }

    pub fn measures(&self, risks: &[f64], threshold: f64) -> Measures {
        let predictions = self.predictions(risks, threshold);
        let weighted = measures(&predictions);
        if self.censoring.is_none() {
            return weighted;
        }
        let (counts, outcomes) =
            (Confusion::of(&predictions), self.by_patient(|patient| self.outcome(patient)));
        let is_flagged = self.by_patient(|patient| f64::from(risks[patient] >= threshold));
        let (expected, variance) = mean_and_variance(risks.iter().map(|&risk| (risk, 1.0)));
        let of_expected =
            self.by_patient(|patient| (risks[patient] / expected - 1.0) / risks.len() as f64);
        let of_ratio = self.influences(&outcomes) / counts.prevalence() - of_expected;
        Measures {
            auc: self.auc(risks),
            brier: self.brier(risks),
            no_model_brier: self.brier(&vec![counts.prevalence(); risks.len()]),
            calibration_slope: self.calibration(risks, None).unwrap_or(Estimate::UNDETERMINED),
            calibration_intercept: self
                .calibration(risks, Some(1.0))
                .unwrap_or(Estimate::UNDETERMINED),
            mean_risk: bounded(expected, variance),
            observed_risk: self.share(&outcomes, &Array1::ones(risks.len())),
            sensitivity: self.share(&is_flagged, &outcomes),
            specificity: self.share(&(1.0 - is_flagged), &(1.0 - outcomes)),
            observed_expected: Some(
                normal(libm::log(counts.prevalence() / expected), of_ratio.dot(&of_ratio))
                    .map(libm::exp),
            ),
            ..weighted
        }
    }

    /// With Wilson's interval, for as many uncensored patients as would give the same variance.
    fn share(&self, hits: &Array1<f64>, among: &Array1<f64>) -> Estimate {
        let size = self.mean(among);
        let share = self.mean(&(hits * among)) / size;
        let variance = self.variance(&((hits - share) * among / size));
        let worth =
            if variance > 1e-20 { share * (1.0 - share) / variance } else { size * self.total() };
        proportion(share * worth, worth)
    }

    /// The slope or, if that is given, the intercept.
    fn calibration(&self, risks: &[f64], fixed_slope: Option<f64>) -> Option<Estimate> {
        let log_odds =
            self.by_patient(|patient| logit(risks[patient].clamp(MIN_RISK, 1.0 - MIN_RISK)));
        let point = |patient: usize| Point {
            x: log_odds[patient],
            target: self.outcome(patient),
            weight: self.weights[patient],
        };
        let line = logistic_line(&(0..risks.len()).map(point).collect::<Vec<_>>(), fixed_slope)?;
        let (fitted, ones) = (
            log_odds.mapv(|x| sigmoid(line.intercept + line.slope * x)),
            Array1::ones(risks.len()),
        );
        Some(match fixed_slope {
            Some(_) => normal(line.intercept, self.covariance(&[ones], &fitted)?[[0, 0]]),
            None => normal(line.slope, self.covariance(&[ones, log_odds], &fitted)?[[1, 1]]),
        })
    }
}

fn paired((difference, variance): (f64, f64)) -> Paired {
    let p =
        if difference == 0.0 { 1.0 } else { 2.0 * normal_tail(difference.abs() / variance.sqrt()) };
    Paired { difference: normal(difference, variance), p }
}
