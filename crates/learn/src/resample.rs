//! Ways to give both outcomes the same total weight, by thinning the commoner class or by adding
//! to the rarer. Distances are Euclidean, between standardised features.
//!
//! Each inflates the risks of a model that is then fitted, and none is for held-out rows.

use ndarray::{ArrayView1, Axis, aview1};
use riskglass_core::Kind;
use riskglass_core::engine::points::Points;
use riskglass_core::math::random::{RngExt, SliceRandom, seeded};
use riskglass_core::math::{ascending, sorted};
use riskglass_core::predictor::instances::Metric;

use crate::data::{Data, Sample};
use crate::error::Failure;

const SMOTE_NEIGHBOURS: usize = 5;
const NEAR_MISS_NEIGHBOURS: usize = 3;
/// Totals of weight that differ by less than this share differ only by rounding.
const ROUNDING: f64 = 1e-9;

/// Keeps a random part of the commoner class.
pub fn undersample(data: &Data, seed: u64) -> Result<Data, Failure> {
    let [rare, mut common] = Class::by_weight(data);
    common.rows.shuffle(&mut seeded(seed, 0));
    thinned(data, rare, common.rows)
}

/// NearMiss-1 (Mani and Zhang, ICML workshop 2003): keeps the rows of the commoner class that are
/// closest, on average, to their three nearest rows of the rarer.
pub fn near_miss(data: &Data, _seed: u64) -> Result<Data, Failure> {
    let [rare, common] = Class::by_weight(data);
    let (points, queries) = (rare.points(data), common.points(data));
    let distance =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt();
    let nearest = Points::new(&points).nearest(&queries, NEAR_MISS_NEIGHBOURS, Metric::Euclidean);
    let remoteness: Vec<f64> = (queries.iter().zip(nearest))
        .map(|(query, nearest)| nearest.iter().map(|&at| distance(query, &points[at])).sum())
        .collect();
    thinned(data, rare, ascending(&remoteness).into_iter().map(|at| common.rows[at]))
}

/// SMOTE-NC (Chawla, Bowyer, Hall and Kegelmeyer, JAIR 2002). A new row lies at a random point
/// between a row of the rarer class and one of its five nearest in that class. A category takes
/// the commonest level among those five.
///
/// Unlike imbalanced-learn's, a number then moves to the nearest value that some real row has.
/// Otherwise a tree would know the new rows by their fractions in 0/1, whole or rounded inputs.
pub fn smote(data: &Data, seed: u64) -> Result<Data, Failure> {
    let [rare, common] = Class::by_weight(data);
    let points = rare.points(data);
    let nearest = Points::new(&points).nearest(&points, 1 + SMOTE_NEIGHBOURS, Metric::Euclidean);
    let held: Vec<Vec<f64>> =
        data.rows.columns().into_iter().map(|values| sorted(values.iter().copied())).collect();
    let running: Vec<f64> = (rare.rows.iter())
        .scan(0.0, |total, &row| {
            *total += data.weights[row];
            Some(*total)
        })
        .collect();

    // New rows weigh as the rare ones do, unless it would take more of them than there are rows.
    let lacking = common.weight - rare.weight;
    let count = (lacking / rare.weight * rare.rows.len() as f64
        - ROUNDING * data.events.len() as f64)
        .ceil();
    let count = (count as usize).min(data.events.len());
    let (rng, mut rows) = (&mut seeded(seed, 0), data.rows.clone());
    for _ in 0..count {
        let drawn = rng.random::<f64>() * rare.weight;
        let own = running.partition_point(|&total| total < drawn).min(running.len() - 1);
        // A class of one row has only that row for a neighbour.
        let others = nearest[own].iter().filter(|&&at| at != own || rare.rows.len() == 1);
        let near: Vec<ArrayView1<f64>> =
            others.take(SMOTE_NEIGHBOURS).map(|&at| data.rows.row(rare.rows[at])).collect();
        let (from, to) =
            (data.rows.row(rare.rows[own]), near[rng.random_range(0..near.len() as u32) as usize]);
        let share: f64 = rng.random();
        let value = |input: usize| match data.inputs[input].kind {
            Kind::Category(_) => commonest(near.iter().map(|row| row[input])),
            Kind::Number(_) => {
                closest(&held[input], (1.0 - share) * from[input] + share * to[input])
            }
        };
        let row: Vec<f64> = (0..data.inputs.len()).map(value).collect();
        rows.push(Axis(0), aview1(&row)).expect("it has a value for each input");
    }

    let (mut events, mut weights) = (data.events.clone(), data.weights.clone());
    events.resize(rows.nrows(), data.events[rare.rows[0]]);
    weights.resize(rows.nrows(), lacking / count as f64);
    let everyone: Vec<usize> = (0..rows.nrows()).collect();
    data.like(rows.view(), Sample { rows: &everyone, events: &events, weights: Some(&weights) })
}

/// The rows with one outcome.
struct Class {
    rows: Vec<usize>,
    weight: f64,
}

impl Class {
    /// The lighter comes first.
    fn by_weight(data: &Data) -> [Self; 2] {
        let mut classes = [false, true].map(|event| Self {
            rows: (0..data.events.len()).filter(|&row| data.events[row] == event).collect(),
            weight: data.class_weights()[usize::from(event)],
        });
        classes.sort_by(|a, b| a.weight.total_cmp(&b.weight));
        classes
    }

    fn points(&self, data: &Data) -> Vec<Vec<f64>> {
        self.rows.iter().map(|&row| data.design().values.row(row).to_vec()).collect()
    }
}

/// All of `rare`, and as much weight again from the first of `others`. The last may be cut short.
fn thinned(
    data: &Data,
    rare: Class,
    others: impl IntoIterator<Item = usize>,
) -> Result<Data, Failure> {
    let (mut weights, mut lacking) = (data.weights.clone(), rare.weight);
    for row in others {
        weights[row] =
            if lacking > ROUNDING * rare.weight { weights[row].min(lacking) } else { 0.0 };
        lacking -= weights[row];
    }
    data.like(data.rows.view(), Sample { weights: Some(&weights), ..data.sample() })
}

/// Of levels that tie, the first.
fn commonest(levels: impl DoubleEndedIterator<Item = f64> + Clone) -> f64 {
    let count = |&level: &f64| levels.clone().filter(|&other| other == level).count();
    levels.clone().rev().max_by_key(count).unwrap_or_default()
}

/// `sorted` must not be empty.
fn closest(sorted: &[f64], value: f64) -> f64 {
    let at = sorted.partition_point(|&other| other < value).min(sorted.len() - 1);
    let (below, above) = (sorted[at.saturating_sub(1)], sorted[at]);
    if value - below < above - value { below } else { above }
}
