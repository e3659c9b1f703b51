//! From each cause's relative hazards to a model of risk over time.
//!
//! The baseline is Efron's, but is kept only at a few round times with several events between
//! them, so that it holds no patient's event time.

use riskglass_core::math::binning::roundest;
use riskglass_core::math::{quantile, sorted};
use riskglass_core::predictor::hazards::{Cause, Hazards};
use riskglass_core::{MIN_PATIENTS, Predictor};
use riskglass_stats::cox::RiskSets;
use riskglass_stats::survival::{Ending, FollowUp};

use crate::error::Failure;
use crate::smooth::Outcomes;

/// The most pieces of the baseline. With a competing event, each one slows an explanation.
const MAX_PIECES: usize = 24;
const MAX_COMPETING_PIECES: usize = 8;
const EVENTS_PER_PIECE: usize = 2 * MIN_PATIENTS;
/// The model ends while at least so many patients, and this share of them, are still followed.
const MIN_AT_RISK: usize = 20;
const MIN_SHARE_AT_RISK: f64 = 0.02;

/// The training patients' follow-up.
pub struct History {
    pub patients: Vec<FollowUp>,
    pub weights: Vec<f64>,
    pub horizon: f64,
}

impl History {
    /// The event, and then the competing one if any patient had it.
    pub fn causes(&self) -> Vec<Ending> {
        let has_competing = self.patients.iter().any(|patient| patient.ending == Ending::Competing);
        if has_competing { vec![Ending::Event, Ending::Competing] } else { vec![Ending::Event] }
    }

    pub fn risk_sets(&self, cause: Ending) -> RiskSets {
        RiskSets::new(&self.patients, cause, &self.weights)
    }

    pub fn outcomes(&self, cause: Ending) -> Outcomes {
        Outcomes::in_time(
            &self.patients,
            cause,
            self.weights.clone(),
            (0..self.patients.len()).collect(),
        )
    }

    /// `fits` has a predictor for each of the [`Self::causes`], with each patient's score from it.
    pub fn with_baselines(&self, fits: Vec<(Predictor, Vec<f64>)>) -> Result<Predictor, Failure> {
        let times = self.times(if fits.len() > 1 { MAX_COMPETING_PIECES } else { MAX_PIECES });
        let mut causes = self.causes().into_iter().zip(fits).map(|(cause, (predictor, scores))| {
            let sets = self.risk_sets(cause);
            let steps: Vec<(f64, f64)> =
                sets.event_times().zip(sets.at(scores).baseline_steps()).collect();
            let by = |time: f64| {
                steps
                    .iter()
                    .filter(move |&&(at, _)| at <= time && time > 0.0)
                    .map(|&(_, step)| step)
            };
            let cumulative: Vec<f64> =
                times.iter().map(|&time| by(time).fold(0.0, |sum, step| sum + step)).collect();
            // The logarithm of a count has a variance of about one over it.
            let variance = |time: f64| 1.0 / by(time).count().max(1) as f64;
            let early = |&time: &f64| {
                variance(if time > 0.0 { time } else { times[1] }) - variance(f64::INFINITY)
            };
            Cause { predictor, cumulative, early_variance: times.iter().map(early).collect() }
        });
        let (event, competing) = (causes.next().ok_or(Failure::OneClass)?, causes.next());
        Ok(Predictor::Hazards(
            Hazards { times: times.clone(), event, competing, horizon: self.horizon }.into(),
        ))
    }

    /// From 0 to the end of the model, by way of the horizon.
    fn times(&self, most_pieces: usize) -> Vec<f64> {
        let all = sorted(self.patients.iter().map(|patient| patient.time));
        let kept = MIN_AT_RISK.max((MIN_SHARE_AT_RISK * all.len() as f64) as usize).min(all.len());
        let last = all[all.len() - kept];
        let end = roundest(0.9 * last, last).max(self.horizon);

        let is_event = |patient: &&FollowUp| patient.ending == Ending::Event && patient.time <= end;
        let events = sorted(self.patients.iter().filter(is_event).map(|patient| patient.time));
        let pieces = (events.len() / EVENTS_PER_PIECE).min(most_pieces);
        let near = |piece: usize| {
            let [low, high] = [-0.35, 0.35]
                .map(|shift| quantile(&events, (piece as f64 + shift) / pieces as f64));
            roundest(low, high)
        };
        let passed = |time: f64| events.partition_point(|&at| at <= time);
        let mut times = vec![0.0, self.horizon, end];
        for time in (1..pieces).map(near) {
            let is_apart =
                |&other: &f64| other == 0.0 || passed(time).abs_diff(passed(other)) >= MIN_PATIENTS;
            if passed(time) >= MIN_PATIENTS && times.iter().all(is_apart) {
                times.push(time);
            }
        }
        let mut times = sorted(times);
        times.dedup();
        times
    }
}
