//! Cox's partial likelihood (JRSS B 1972) with Efron's treatment of ties (JASA 1977), for one cause.
//! Any other ending counts as censoring, so the hazards are cause-specific.

use std::ops::Range;

use ndarray::{Array1, Array2};

use crate::regression::{Coefficients, Design, minimise};
use crate::survival::{Ending, FollowUp};
use crate::tails::chi_square_tail;

/// A row's log hazard is held within this, so that no sum overflows.
const MAX_SCORE: f64 = 300.0;

/// Who is at risk at each event. Lists "by event" run from the latest event to the earliest.
pub struct RiskSets {
    /// The rows that have any weight, by descending time. At one time, the events come last.
    order: Vec<usize>,
    ties: Vec<Tie>,
    /// By row.
    weights: Vec<f64>,
    /// By event: its row, and the mean weight of the events at its time.
    events: Vec<(usize, f64)>,
}

/// The events at one time.
struct Tie {
    time: f64,
    /// Where they are in `order`. Everyone before its end is at risk.
    places: Range<usize>,
}

/// How one column's effect changes over the follow-up.
pub struct Drift {
    /// From the first event to the last, as a share of the effect's average.
    pub change: f64,
    pub p: f64,
}

impl RiskSets {
    pub fn new(patients: &[FollowUp], cause: Ending, weights: &[f64]) -> Self {
        let key = |row: usize| (patients[row].time, patients[row].ending == cause);
        let mut keyed: Vec<_> = (0..patients.len())
            .filter(|&row| weights[row] > 0.0)
            .map(|row| (key(row), row))
            .collect();
        keyed.sort_unstable_by(|(a, first), (b, second)| {
            b.0.total_cmp(&a.0).then((a.1, first).cmp(&(b.1, second)))
        });
        let (mut ties, mut events, mut start) = (Vec::new(), Vec::new(), 0);
        for alike in keyed.chunk_by(|a, b| a.0 == b.0) {
            if let (time, true) = alike[0].0 {
                ties.push(Tie { time, places: start..start + alike.len() });
                let mean =
                    alike.iter().map(|&(_, row)| weights[row]).sum::<f64>() / alike.len() as f64;
                events.extend(alike.iter().map(|&(_, row)| (row, mean)));
            }
            start += alike.len();
        }
        Self {
            order: keyed.into_iter().map(|(_, row)| row).collect(),
            ties,
            weights: weights.into(),
            events,
        }
    }

    pub fn event_count(&self) -> usize {
        self.events.len()
    }

    /// By event.
    pub fn event_times(&self) -> impl Iterator<Item = f64> {
        self.ties.iter().flat_map(|tie| tie.places.clone().map(|_| tie.time))
    }

    /// By event: the sum of `value` over the rows at risk. Tied events leave that sum in equal parts.
    fn sums(&self, value: impl Fn(usize) -> f64) -> Array1<f64> {
        let total =
            |places: Range<usize>| self.order[places].iter().map(|&row| value(row)).sum::<f64>();
        let (mut sums, mut later, mut end) = (Vec::with_capacity(self.events.len()), 0.0, 0);
        for Tie { places, .. } in &self.ties {
            later += total(end..places.start);
            let (tied, count) = (total(places.clone()), places.len() as f64);
            sums.extend((0..places.len()).map(|gone| later + tied * (1.0 - gone as f64 / count)));
            (later, end) = (later + tied, places.end);
        }
        sums.into()
    }

    /// At these `scores`, which are each row's log relative hazard.
    pub fn at(&self, scores: impl IntoIterator<Item = f64>) -> Hazards<'_> {
        let hazard =
            |(score, weight): (f64, &f64)| weight * libm::exp(score.clamp(-MAX_SCORE, MAX_SCORE));
        let by_row: Vec<f64> = scores.into_iter().zip(&self.weights).map(hazard).collect();
        Hazards { totals: self.sums(|row| by_row[row]), by_row, sets: self }
    }
}

/// Risk sets, with a relative hazard for each row.
pub struct Hazards<'a> {
    sets: &'a RiskSets,
    /// Times the row's weight.
    by_row: Vec<f64>,
    /// By event.
    totals: Array1<f64>,
}

impl Hazards<'_> {
    /// By event: what it adds to the baseline's cumulative hazard.
    pub fn baseline_steps(&self) -> impl Iterator<Item = f64> {
        self.sets.events.iter().zip(&self.totals).map(|((_, weight), total)| weight / total)
    }

    /// By row: the events expected of it in its follow-up, times its weight.
    pub fn expected(&self) -> Vec<f64> {
        let RiskSets { order, ties, .. } = self.sets;
        let mut steps: Vec<f64> = self.baseline_steps().collect();
        let (mut expected, mut cumulative) = (vec![0.0; self.by_row.len()], 0.0);
        for (index, Tie { places, .. }) in ties.iter().enumerate().rev() {
            let first = steps.len() - places.len();
            let (mut whole, mut own) = (0.0, 0.0);
            for (gone, step) in steps.drain(first..).enumerate() {
                whole += step;
                own += step * (1.0 - gone as f64 / places.len() as f64);
            }
            for &row in &order[places.clone()] {
                expected[row] = self.by_row[row] * (cumulative + own);
            }
            cumulative += whole;
            let later_end = index.checked_sub(1).map_or(0, |later| ties[later].places.end);
            for &row in &order[later_end..places.start] {
                expected[row] = self.by_row[row] * cumulative;
            }
        }
        expected
    }

    /// By event: the mean of `value` among those at risk, each counting by their hazard.
    fn means(&self, value: impl Fn(usize) -> f64) -> Array1<f64> {
        self.sets.sums(|row| self.by_row[row] * value(row)) / &self.totals
    }

    /// The score test of Grambsch and Therneau (Biometrika 1994), for a column whose coefficient is
    /// 1, against a coefficient that changes with the rank of the event's time.
    pub fn drift(&self, column: &[f64]) -> Option<Drift> {
        let (means, squares) =
            (self.means(|row| column[row]), self.means(|row| column[row] * column[row]));
        let count = self.sets.events.len() as f64;
        let rank =
            |tie: &Tie, later: usize| 1.0 - (later as f64 + tie.places.len() as f64 / 2.0) / count;
        let (mut scores, mut information, mut event) = ([0.0; 2], [0.0; 3], 0);
        for tie in &self.sets.ties {
            let rank = rank(tie, event);
            for _ in tie.places.clone() {
                let (row, weight) = self.sets.events[event];
                let (residual, variance) = (
                    weight * (column[row] - means[event]),
                    weight * (squares[event] - means[event] * means[event]),
                );
                scores = [scores[0] + residual, scores[1] + rank * residual];
                information = [
                    information[0] + variance,
                    information[1] + rank * variance,
                    information[2] + rank * rank * variance,
                ];
                event += 1;
            }
        }
        let centre = information[1] / information[0];
        let (score, variance) =
            (scores[1] - centre * scores[0], information[2] - centre * information[1]);
        (variance > 1e-12).then(|| Drift {
            change: score / variance,
            p: chi_square_tail(score * score / variance, 1),
        })
    }
}

impl Design {
    /// As [`Self::logistic`]. The intercept makes the mean score 0.
    pub fn cox(&self, sets: &RiskSets, ridge: f64, tolerance: f64) -> Option<Coefficients> {
        let loss = |line: &Array1<f64>| {
            let scores = self.scores(line);
            let hazards = sets.at(scores.iter().copied());
            let of_event = |(&(row, share), total): (&(usize, f64), &f64)| {
                share * libm::log(*total) - sets.weights[row] * scores[row]
            };
            sets.events.iter().zip(&hazards.totals).map(of_event).sum::<f64>()
                + self.penalty(line, ridge)
        };
        minimise(Array1::zeros(self.terms.nrows()), loss, |line| {
            let hazards = sets.at(self.scores(line));
            let expected = Array1::from(hazards.expected());
            let mut residuals = -&expected;
            for &(row, _) in &sets.events {
                residuals[row] += sets.weights[row];
            }
            let mut gradient = self.gradient(residuals.view(), line, ridge);
            gradient[0] = 0.0;
            let information = self.cox_information(&hazards, &expected, ridge);
            self.newton_step(line, gradient, &information, tolerance)
        })
    }

    /// A [`Self::cox`] fit, and the covariance of its slopes.
    pub fn cox_with_covariance(
        &self,
        sets: &RiskSets,
        ridge: f64,
        tolerance: f64,
    ) -> Option<(Coefficients, Array2<f64>)> {
        let fit = self.cox(sets, ridge, tolerance)?;
        let hazards = sets.at(self.scores(&self.scaled(&fit)));
        let information = self.cox_information(&hazards, &hazards.expected().into(), ridge);
        Some((fit, self.covariance(&information)?))
    }

    /// The likelihood says nothing of the intercept, so its row only holds it still.
    fn cox_information(
        &self,
        hazards: &Hazards,
        expected: &Array1<f64>,
        ridge: f64,
    ) -> Array2<f64> {
        let mut information = self.products(expected, ridge);
        let roots: Array1<f64> =
            hazards.sets.events.iter().map(|(_, weight)| weight.sqrt()).collect();
        let means: Vec<Array1<f64>> = self
            .terms
            .rows()
            .into_iter()
            .map(|term| hazards.means(|row| term[row]) * &roots)
            .collect();
        for (first, own) in means.iter().enumerate() {
            for (second, other) in means[..=first].iter().enumerate() {
                let cell = if second == 0 {
                    f64::from(first == 0)
                } else {
                    information[[first, second]] - own.dot(other)
                };
                (information[[first, second]], information[[second, first]]) = (cell, cell);
            }
        }
        information
    }
}
