//! Kaplan-Meier and Aalen-Johansen curves, the log-rank test, and weights for censoring.
//!
//! At a tied time, events come before censorings.

use ndarray::{Array1, Array2, Axis, s};
use riskglass_core::model::card::Estimate;
use serde::{Deserialize, Serialize};

use crate::interval::normal;
use crate::regression::solve;
use crate::tails::chi_square_tail;

/// How long a patient was followed, and how that ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FollowUp {
    pub time: f64,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Censored,
    Event,
    /// Another event, after which this one cannot come.
    Competing,
}

impl Ending {
    pub fn of(is_event: bool, is_competing: bool) -> Self {
        match (is_event, is_competing) {
            (_, true) => Self::Competing,
            (true, _) => Self::Event,
            _ => Self::Censored,
        }
    }
}

/// A time at which someone's follow-up ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub time: f64,
    pub at_risk: usize,
    pub events: usize,
    pub competing: usize,
    pub censored: usize,
    /// The share free of any event just after it, with Greenwood's interval on the log-log scale.
    pub survival: Estimate,
    /// The share who have had the event, by Aalen and Johansen, with the delta method's interval.
    pub incidence: Estimate,
}

/// By ascending time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KaplanMeier(pub Vec<Moment>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupTest {
    pub chi_square: f64,
    pub freedom: usize,
    pub p: f64,
}

const CERTAIN: Estimate = Estimate { estimate: 1.0, low: 1.0, high: 1.0 };

/// `variance` is that of the logarithm of `share`.
fn log_log(share: f64, variance: f64) -> Estimate {
    if share <= 0.0 || share >= 1.0 {
        return Estimate { estimate: share, low: share, high: share };
    }
    let hazard = -libm::log(share);
    let Estimate { low, high, .. } = normal(libm::log(hazard), variance / (hazard * hazard));
    Estimate { estimate: share, low: libm::exp(-libm::exp(high)), high: libm::exp(-libm::exp(low)) }
}

/// A cumulative incidence F. Its variance (Marubini and Valsecchi, 1995) is a quadratic in F, whose
/// coefficients are running sums.
#[derive(Default)]
struct Incidence {
    share: f64,
    quadratic: [f64; 3],
}

impl Incidence {
    /// `free` is the share who were free of any event until now.
    fn advance(&mut self, free: f64, [at_risk, events, ended]: [f64; 3]) {
        self.share += free * events / at_risk;
        let greenwood = if ended < at_risk { ended / at_risk / (at_risk - ended) } else { 0.0 };
        let (so_far, shared) = (self.share, free * events / (at_risk * at_risk));
        self.quadratic[0] += so_far * so_far * greenwood
            + 2.0 * so_far * shared
            + free * shared * (at_risk - events) / at_risk;
        self.quadratic[1] -= 2.0 * (so_far * greenwood + shared);
        self.quadratic[2] += greenwood;
    }

    fn estimate(&self) -> Estimate {
        let Self { share, quadratic: [constant, linear, square] } = *self;
        let variance = (constant + share * (linear + share * square)).max(0.0);
        log_log(share.min(1.0), variance / (share * share))
    }
}

impl KaplanMeier {
    pub fn new(patients: &[FollowUp]) -> Self {
        let mut patients = patients.to_vec();
        patients.sort_by(|a, b| a.time.total_cmp(&b.time));
        let (mut left, mut share, mut greenwood) = (patients.len(), 1.0, 0.0);
        let mut incidence = Incidence::default();
        let moment = |tied: &[FollowUp]| {
            let count = |ending| tied.iter().filter(|patient| patient.ending == ending).count();
            let (at_risk, events, competing) =
                (left, count(Ending::Event), count(Ending::Competing));
            let ended = events + competing;
            left -= tied.len();
            incidence.advance(share, [at_risk, events, ended].map(|count| count as f64));
            share *= 1.0 - ended as f64 / at_risk as f64;
            greenwood += ended as f64 / at_risk as f64 / (at_risk - ended) as f64;
            let (survival, censored) = (log_log(share, greenwood), tied.len() - ended);
            Moment {
                time: tied[0].time,
                at_risk,
                events,
                competing,
                censored,
                survival,
                incidence: incidence.estimate(),
            }
        };
        Self(patients.chunk_by(|a, b| a.time == b.time).map(moment).collect())
    }

    /// `None` past the last follow-up, unless no one is left by then.
    pub fn survival(&self, time: f64) -> Option<Estimate> {
        Some(self.latest(time)?.map_or(CERTAIN, |moment| moment.survival))
    }

    pub fn incidence(&self, time: f64) -> Option<Estimate> {
        Some(self.latest(time)?.map_or(Incidence::default().estimate(), |moment| moment.incidence))
    }

    /// The last moment up to `time`, of which there may be none, if the curves are known then.
    fn latest(&self, time: f64) -> Option<Option<&Moment>> {
        let latest = self.0[..self.0.partition_point(|moment| moment.time <= time)].last();
        (self.at_risk(time) > 0 || latest.is_some_and(|it| it.survival.estimate == 0.0))
            .then_some(latest)
    }

    pub fn has_competing(&self) -> bool {
        self.0.iter().any(|moment| moment.competing > 0)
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
            chance *= 1.0
                - moment.censored as f64
                    / (moment.at_risk - moment.events - moment.competing).max(1) as f64;
            chance
        };
        [1.0].into_iter().chain(self.0.iter().map(after)).collect()
    }
}

impl FollowUp {
    /// Whether the event came by `horizon`. `None` if they were censored before it.
    pub fn by(self, horizon: f64) -> Option<bool> {
        let has_ended = self.ending != Ending::Censored && self.time <= horizon;
        (has_ended || self.time >= horizon).then_some(has_ended && self.ending == Ending::Event)
    }
}

/// Inverse-probability-of-censoring weights: 0 for those censored before `horizon`, whom the others
/// stand for. The weighted share with the event is its cumulative incidence.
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

/// Compares the hazards of the event itself. `None` unless two groups have someone at risk at an event.
pub fn log_rank(curves: &[KaplanMeier]) -> Option<GroupTest> {
    let events = curves.iter().flat_map(|curve| &curve.0).filter(|moment| moment.events > 0);
    let mut times = riskglass_core::math::sorted(events.map(|moment| moment.time));
    times.dedup();
    let curves: Vec<&KaplanMeier> = curves
        .iter()
        .filter(|curve| times.first().is_some_and(|&first| curve.at_risk(first) > 0))
        .collect();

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
    GroupTest::new(&excess, &covariance)
}

impl GroupTest {
    /// From each group's excess of events. They add up to 0, so the last group is left out.
    pub(crate) fn new(excess: &Array1<f64>, covariance: &Array2<f64>) -> Option<Self> {
        let freedom = excess.len().checked_sub(1).filter(|&freedom| freedom > 0)?;
        let excess = excess.slice(s![..freedom]);
        let solution = solve(
            &covariance.slice(s![..freedom, ..freedom]).to_owned(),
            &excess.insert_axis(Axis(1)).to_owned(),
        )?;
        let chi_square = excess.dot(&solution.column(0));
        Some(Self { chi_square, freedom, p: chi_square_tail(chi_square, freedom) })
    }
}
