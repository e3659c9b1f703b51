//! Gray's test of equal cumulative incidences (Annals of Statistics 1988), with equal weights at all
//! times, as R's cmprsk gives it.
//!
//! It is a log-rank test in which those who had a competing event stay at risk, for as long as they
//! would have been followed.

use ndarray::{Array1, Array2, ArrayView1, Axis};
use riskglass_core::math::sorted;

use crate::survival::{GroupTest, KaplanMeier, Moment};

/// One group at a time at which some group has an event.
struct State {
    at_risk: f64,
    events: f64,
    competing: f64,
    /// Free of any event just before, and just after.
    free: [f64; 2],
    /// The number who would be followed still, had no one had an event.
    followed: f64,
    /// Those of them who have not had the event.
    exposed: f64,
}

/// One group's chance variation at one time, and how it moves the statistic.
struct Jump {
    variance: f64,
    group: usize,
    /// Its effect is `direct` + `lasting` × the group's column of the final drift.
    direct: Array1<f64>,
    lasting: f64,
}

pub fn gray(curves: &[KaplanMeier]) -> Option<GroupTest> {
    let endings = curves
        .iter()
        .flat_map(|curve| &curve.0)
        .filter(|moment| moment.events + moment.competing > 0);
    let mut times = sorted(endings.map(|moment| moment.time));
    times.dedup();
    let count = curves.len();
    let (mut excess, mut drift) = (Array1::zeros(count), Array2::<f64>::zeros((count, count)));
    let (mut pooled, mut jumps) = (0.0, Vec::new());
    for time in times {
        let states: Vec<State> = curves.iter().map(|curve| State::at(curve, time)).collect();
        let total = |part: fn(&State) -> f64| states.iter().map(part).sum::<f64>();
        let (events, followed, exposed) =
            (total(|it| it.events), total(|it| it.followed), total(|it| it.exposed));
        let weights = Array2::from_shape_fn((count, count), |(a, b)| {
            states[a].followed * (f64::from(a == b) - states[b].followed / followed)
        });
        drift.scaled_add(events / (followed * (1.0 - pooled)), &weights);
        pooled += events / followed;

        for (group, state) in states.iter().enumerate().filter(|(_, state)| state.at_risk > 0.0) {
            let State { at_risk, competing, free: [before, after], .. } = *state;
            excess[group] += state.events - events * state.exposed / exposed;
            let left = if after > 0.0 { (1.0 - pooled) / after } else { 0.0 };
            let mut add = |variance: f64, own: f64, lasting: f64| {
                let direct = own * &weights.column(group) - lasting * &drift.column(group);
                jumps.push(Jump { variance, group, direct, lasting });
            };
            if events > 0.0 {
                add(
                    for_ties(events, followed * before) * before * events / (followed * at_risk),
                    1.0,
                    1.0 - left,
                );
            }
            if competing > 0.0 {
                add(
                    for_ties(competing, at_risk) * before * before * competing
                        / (at_risk * at_risk),
                    0.0,
                    left,
                );
            }
        }
    }
    let mut covariance = Array2::zeros((count, count));
    for Jump { variance, group, direct, lasting } in jumps {
        let effect = direct + lasting * &drift.column(group);
        covariance.scaled_add(variance, &outer(effect.view()));
    }
    GroupTest::new(&excess, &covariance)
}

fn outer(vector: ArrayView1<f64>) -> Array2<f64> {
    &vector.insert_axis(Axis(1)) * &vector
}

/// Events at one time are drawn without replacement, so they vary less.
fn for_ties(tied: f64, among: f64) -> f64 {
    if tied > 1.0 { 1.0 - (tied - 1.0) / (among - 1.0) } else { 1.0 }
}

impl State {
    fn at(curve: &KaplanMeier, time: f64) -> Self {
        let (past, rest) = curve.0.split_at(curve.0.partition_point(|moment| moment.time < time));
        let (before, had) =
            past.last().map_or((1.0, 0.0), |it| (it.survival.estimate, it.incidence.estimate));
        let now = rest.first().filter(|moment| moment.time == time);
        let count = |part: fn(&Moment) -> usize| now.map_or(0, part) as f64;
        let at_risk = curve.at_risk(time) as f64;
        let followed = if at_risk > 0.0 { at_risk / before } else { 0.0 };
        Self {
            at_risk,
            events: count(|it| it.events),
            competing: count(|it| it.competing),
            free: [before, now.map_or(before, |it| it.survival.estimate)],
            followed,
            exposed: followed * (1.0 - had),
        }
    }
}
