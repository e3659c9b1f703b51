//! Kaplan-Meier curves, the log-rank test, and weights for censoring.
//!
//! At a tied time, events come before censorings.

use ndarray::{Array1, Array2, Axis, s};
use riskglass_core::model::card::Estimate;
use serde::{Deserialize, Serialize};

use crate::interval::normal;
use crate::regression::solve;
use crate::tails::chi_square_tail;

/// How long a patient was followed, and whether that ended with the event.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FollowUp {
    pub time: f64,
    pub event: bool,
}

/// A time at which someone's follow-up ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub time: f64,
    pub at_risk: usize,
    pub events: usize,
    pub censored: usize,
    /// Just after it, with Greenwood's interval on the log-log scale.
    pub survival: Estimate,
}

/// By ascending time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KaplanMeier(pub Vec<Moment>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogRank {
    pub chi_square: f64,
    pub freedom: usize,
    pub p: f64,
}

const CERTAIN: Estimate = Estimate { estimate: 1.0, low: 1.0, high: 1.0 };

impl KaplanMeier {
    pub fn new(patients: &[FollowUp]) -> Self {
        let mut patients = patients.to_vec();
        patients.sort_by(|a, b| a.time.total_cmp(&b.time));
        let (mut left, mut share, mut greenwood) = (patients.len(), 1.0, 0.0);
        let moment = |tied: &[FollowUp]| {
            let (at_risk, events) = (left, tied.iter().filter(|patient| patient.event).count());
            left -= tied.len();
            share *= 1.0 - events as f64 / at_risk as f64;
            greenwood += events as f64 / at_risk as f64 / (at_risk - events) as f64;
            let survival = if 0.0 < share && share < 1.0 {
                let hazard = -libm::log(share);
                let Estimate { low, high, .. } =
                    normal(libm::log(hazard), greenwood / (hazard * hazard));
                Estimate {
                    estimate: share,
                    low: libm::exp(-libm::exp(high)),
                    high: libm::exp(-libm::exp(low)),
                }
            } else {
                Estimate { estimate: share, low: share, high: share }
            };
            Moment { time: tied[0].time, at_risk, events, censored: tied.len() - events, survival }
        };
        Self(patients.chunk_by(|a, b| a.time == b.time).map(moment).collect())
    }

    /// `None` past the last follow-up, unless no one is left by then.
    pub fn survival(&self, time: f64) -> Option<Estimate> {
        let passed = &self.0[..self.0.partition_point(|moment| moment.time <= time)];
        let survival = passed.last().map_or(CERTAIN, |moment| moment.survival);
        (self.at_risk(time) > 0 || survival.estimate == 0.0).then_some(survival)
    }

    /// Those followed for at least this long.
    pub fn at_risk(&self, time: f64) -> usize {
        self.0
            .get(self.0.partition_point(|moment| moment.time < time))
            .map_or(0, |moment| moment.at_risk)
    }

    /// Before each moment, and then after the last: the chance of not having been censored.
    fn still_followed(&self) -> Vec<f64> {
        let mut chance = 1.0;
        let after = |moment: &Moment| {
            chance *= 1.0 - moment.censored as f64 / (moment.at_risk - moment.events).max(1) as f64;
            chance
        };
        [1.0].into_iter().chain(self.0.iter().map(after)).collect()
    }
}

impl FollowUp {
    /// Whether the event came by `horizon`. `None` if they were censored before it.
    pub fn by(self, horizon: f64) -> Option<bool> {
        let had_event = self.event && self.time <= horizon;
        (had_event || self.time >= horizon).then_some(had_event)
    }
}

/// Inverse-probability-of-censoring weights: 0 for those censored before `horizon`, whom the others
/// stand for. The weighted share with the event is 1 less Kaplan-Meier's survival.
///
/// They are scaled to add up to the effective number of patients, (Σw)² / Σw², so that a measure
/// that counts weights as patients does not claim more precision than there is.
pub fn censoring_weights(patients: &[FollowUp], horizon: f64) -> Vec<f64> {
    let curve = KaplanMeier::new(patients);
    let followed = curve.still_followed();
    let weight = |patient: &FollowUp| {
        let moment = curve.0.partition_point(|moment| moment.time < patient.time.min(horizon));
        patient.by(horizon).map_or(0.0, |_| 1.0 / followed[moment])
    };
    let weights: Array1<f64> = patients.iter().map(weight).collect();
    (&weights * (weights.sum() / weights.dot(&weights).max(f64::MIN_POSITIVE))).to_vec()
}

/// `None` unless two groups have someone at risk at an event.
pub fn log_rank(curves: &[KaplanMeier]) -> Option<LogRank> {
    let events = curves.iter().flat_map(|curve| &curve.0).filter(|moment| moment.events > 0);
    let mut times = riskglass_core::math::sorted(events.map(|moment| moment.time));
    times.dedup();
    let curves: Vec<&KaplanMeier> = curves
        .iter()
        .filter(|curve| times.first().is_some_and(|&first| curve.at_risk(first) > 0))
        .collect();
    let freedom = curves.len().checked_sub(1).filter(|&freedom| freedom > 0)?;

    let (mut excess, mut covariance) =
        (Array1::zeros(curves.len()), Array2::zeros((curves.len(), curves.len())));
    for time in times {
        let events_of = |curve: &&KaplanMeier| {
            curve
                .0
                .binary_search_by(|moment| moment.time.total_cmp(&time))
                .map_or(0.0, |at| curve.0[at].events as f64)
        };
        let at_risk: Array1<f64> = curves.iter().map(|curve| curve.at_risk(time) as f64).collect();
        let observed: Array1<f64> = curves.iter().map(events_of).collect();
        let (all, events) = (at_risk.sum(), observed.sum());
        let (shares, spread) = (at_risk / all, events * (all - events) / (all - 1.0).max(1.0));
        excess += &(observed - events * &shares);
        covariance.indexed_iter_mut().for_each(|((a, b), cell): (_, &mut f64)| {
            *cell += spread * shares[a] * (f64::from(a == b) - shares[b])
        });
    }
    let excess = excess.slice(s![..freedom]);
    let solution = solve(
        &covariance.slice(s![..freedom, ..freedom]).to_owned(),
        &excess.insert_axis(Axis(1)).to_owned(),
    )?;
    let chi_square = excess.dot(&solution.column(0));
    Some(LogRank { chi_square, freedom, p: chi_square_tail(chi_square, freedom) })
}
