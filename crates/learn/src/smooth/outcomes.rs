//! What happened in each training row, and the likelihood of a fit given that.

use std::sync::Arc;

use riskglass_core::math::{logit, sigmoid};
use riskglass_stats::cox::RiskSets;
use riskglass_stats::survival::{Ending, FollowUp};

use crate::linalg::cholesky::dot;
use crate::linalg::columns::padded;

/// What happened in each training row.
#[derive(Clone)]
pub struct Outcomes {
    /// 1 for an event and 0 for none, or else a risk to imitate.
    pub targets: Vec<f64>,
    /// They add up to the number of independent patients that the rows are worth. A row of
    /// weight 0 takes no part, but both outcomes have some weight.
    pub weights: Vec<f64>,
    /// Rows of one number are never parted.
    pub patients: Vec<usize>,
    likelihood: Likelihood,
}

#[derive(Clone)]
enum Likelihood {
    Logistic,
    /// Cox's. Its curvature is taken as that of a count, which only makes the steps a little short.
    Partial(Arc<RiskSets>),
    /// The targets are counts, and these are each row's exposure.
    Poisson(Vec<f64>),
}

impl Outcomes {
    /// The penalty and the uncertainty depend on the amount of evidence, so `weights` are scaled to
    /// add up to Kish's effective number of patients.
    pub fn new(events: &[bool], mut weights: Vec<f64>, patients: Vec<usize>) -> Self {
        let mut by_patient = vec![0.0; patients.iter().max().map_or(0, |last| last + 1)];
        for (&patient, weight) in patients.iter().zip(&weights) {
            by_patient[patient] += weight;
        }
        let worth =
            by_patient.iter().sum::<f64>() / by_patient.iter().map(|it| it * it).sum::<f64>();
        weights.iter_mut().for_each(|weight| *weight *= worth);
        Self {
            targets: events.iter().map(|&event| event.into()).collect(),
            weights,
            patients,
            likelihood: Likelihood::Logistic,
        }
    }
    /// For a fit to the hazard of one `cause`.
    pub fn in_time(
        follow_up: &[FollowUp],
        cause: Ending,
        weights: Vec<f64>,
        patients: Vec<usize>,
    ) -> Self {
        let events: Vec<bool> = follow_up.iter().map(|patient| patient.ending == cause).collect();
        let outcomes = Self::new(&events, weights, patients);
        let sets = RiskSets::new(follow_up, cause, &outcomes.weights);
        Self { likelihood: Likelihood::Partial(sets.into()), ..outcomes }
    }

    pub fn risk_sets(&self) -> Option<&RiskSets> {
        match &self.likelihood {
            Likelihood::Partial(sets) => Some(sets),
            _ => None,
        }
    }

    /// Outcomes that are just what `scores` predict.
    pub(super) fn imitating(&self, scores: &[f32]) -> Self {
        let scores = scores[..self.targets.len()].iter().map(|&score| f64::from(score));
        let Some(sets) = self.risk_sets() else {
            return Self { targets: scores.map(sigmoid).collect(), ..self.clone() };
        };
        let expected = sets.at(scores.clone()).expected().into_iter().zip(&self.weights);
        let targets: Vec<f64> =
            expected.map(|(count, weight)| count / weight.max(f64::MIN_POSITIVE)).collect();
        let exposures =
            targets.iter().zip(scores).map(|(count, score)| count / libm::exp(score)).collect();
        Self { targets, likelihood: Likelihood::Poisson(exposures), ..self.clone() }
    }

    /// The best score to give everyone.
    pub(super) fn common_score(&self) -> f64 {
        match self.likelihood {
            Likelihood::Logistic => {
                logit(dot(&self.targets, &self.weights) / self.weights.iter().sum::<f64>())
            }
            _ => 0.0,
        }
    }

    /// For each row, the log-likelihood's slope at its score, and how fast that slope falls.
    pub(super) fn slopes(&self, scores: &[f32]) -> impl Iterator<Item = [f64; 2]> {
        const MAX_LOG_COUNT: f64 = 30.0;
        let expected = self
            .risk_sets()
            .map_or_default(|sets| sets.at(scores.iter().map(|&score| score.into())).expected());
        let rows = self.targets.iter().zip(&self.weights).zip(scores).enumerate();
        rows.map(move |(row, ((target, weight), &score))| {
            let count = match &self.likelihood {
                Likelihood::Logistic => {
                    let risk = sigmoid(score.into());
                    return [weight * (target - risk), weight * risk * (1.0 - risk)];
                }
                Likelihood::Partial(_) => expected[row],
                Likelihood::Poisson(exposures) => {
                    weight * exposures[row] * libm::exp(f64::from(score).min(MAX_LOG_COUNT))
                }
            };
            [weight * target - count, count]
        })
    }

    /// The slopes alone, padded as `scores` is.
    pub(super) fn residuals(&self, scores: &[f32]) -> Vec<f32> {
        padded(self.slopes(scores).map(|[slope, _]| slope))
    }
}
