//! A member that keeps rows, scored for many patients or many coalitions at a time.
//!
//! A distance or a dot product is a sum, or a maximum, of a part for each input, and against one
//! background row a part has only two values. So for a group of a few players, the total is tabled
//! for each way to choose among them, and a coalition costs one look-up a group.

use fearless_simd::{Level, dispatch};

use crate::engine::coalitions::Coalitions;
use crate::engine::points::{Measure, Points, Query};
use crate::engine::scorer::Varied;
use crate::math::simd::{BLOCK, Block, load, store};
use crate::predictor::feature::{Feature, differing_inputs};
use crate::predictor::instances::{Instances, Rule, coordinate};

/// Players in a group.
pub(crate) const GROUP: usize = 4;
/// The tables are made afresh for each run of coalitions. A run is as long as these allow.
const MAX_RUN: usize = 512;
const MAX_RUN_BLOCKS: usize = 1 << 16;

pub(crate) struct InstanceScorer {
    pub features: Vec<Feature>,
    points: Points,
    weights: Vec<f64>,
    intercept: f64,
    rule: Rule,
}

/// Some features as the background row has them, and as the patient has.
type Part = [Query; 2];

impl InstanceScorer {
    pub fn new(Instances { features, rows, weights, intercept, rule }: &Instances) -> Self {
        let (features, weights) = (features.clone(), weights.clone());
        Self { features, points: Points::new(rows), weights, intercept: *intercept, rule: *rule }
    }

    fn log_odds(&self, measures: &mut [f32]) -> f64 {
        self.rule.log_odds(measures, &self.weights, self.intercept)
    }

    /// `chosen` are indexes into the features.
    fn query(&self, row: &[f64], chosen: &[usize]) -> Query {
        chosen.iter().map(|&index| (index, coordinate(self.features[index].value(row)))).collect()
    }

    pub fn scores(&self, rows: &[&[f64]], varied: Varied) -> Vec<f64> {
        let is_varied =
            |&index: &usize| varied.is_none_or(|it| it.contains(&self.features[index].input));
        let (own, common): (Vec<usize>, Vec<usize>) = (0..self.features.len()).partition(is_varied);
        let common = rows.first().map_or(Vec::new(), |row| self.query(row, &common));
        let (mut scores, queries) = (Vec::new(), &mut rows.iter().map(|row| self.query(row, &own)));
        self.points.measure(self.rule.measure(), &common, queries, &mut |measures| {
            scores.push(self.log_odds(measures));
        });
        scores
    }

    pub(super) fn coalition_scores(
        &self,
        patient: &[f64],
        row: &[f64],
        all: &Coalitions,
    ) -> Vec<f64> {
        let (measure, players) =
            (self.rule.measure(), differing_inputs(&self.features, patient, row));
        // A part for each player, and last one for the features on which the two rows agree.
        let mut parts = vec![Part::default(); players.len() + 1];
        for (index, feature) in self.features.iter().enumerate() {
            let part = &mut parts[players.binary_search(&feature.input).unwrap_or(players.len())];
            for (side, from) in part.iter_mut().zip([row, patient]) {
                side.push((index, coordinate(feature.value(from))));
            }
        }
        let groups = parts.len().div_ceil(GROUP);
        let run = (MAX_RUN_BLOCKS / self.points.tiles.len().max(1)).clamp(1, MAX_RUN);
        let mut tables = vec![[0.0; BLOCK]; groups << GROUP];
        let (mut scores, mut results) = (Vec::with_capacity(all.count()), Vec::new());
        for start in (0..all.count()).step_by(run) {
            let count = run.min(all.count() - start);
            // For each coalition, its entry in each group's table.
            let mut entries: Vec<usize> =
                (0..count * groups).map(|at| (at % groups) << GROUP).collect();
            for (coalition, entries) in (start..).zip(entries.chunks_exact_mut(groups)) {
                for (player, &input) in players.iter().enumerate() {
                    entries[player / GROUP] |=
                        usize::from(all.holds(coalition, input)) << (player % GROUP);
                }
            }
            let visit = &mut |measures: &mut [f32]| scores.push(self.log_odds(measures));
            self.points.by_tile(count, &mut results, visit, &mut |tile, results| {
                for (parts, table) in
                    parts.chunks(GROUP).zip(tables.as_chunks_mut::<{ 1 << GROUP }>().0)
                {
                    tabulate(measure, parts, tile, table);
                }
                for (entries, result) in entries.chunks_exact(groups).zip(results) {
                    join(measure, &tables, entries, result);
                }
            });
        }
        scores
    }
}

/// Bit i of an index into `table` says whether `parts[i]` is the patient's.
fn tabulate(measure: Measure, parts: &[Part], tile: &[Block], table: &mut [Block]) {
    let mut halves = [[0.0; BLOCK]; 2 * GROUP];
    for (half, side) in halves.iter_mut().zip(parts.as_flattened()) {
        measure.extend(half, side, tile);
    }
    for (choice, entry) in table.iter_mut().enumerate() {
        let chosen: [usize; GROUP] = std::array::from_fn(|part| 2 * part + (choice >> part & 1));
        join(measure, &halves, &chosen, entry);
    }
}

/// The measure over the features of all the `chosen` blocks.
#[inline(never)]
fn join(measure: Measure, blocks: &[Block], chosen: &[usize], result: &mut Block) {
    dispatch!(Level::new(), simd => {
        let mut totals = load(simd, &[0.0; BLOCK]);
        // A loop for each case, so that neither has to choose at every step.
        match measure {
            Measure::WidestGap => for &index in chosen {
                Measure::WidestGap.join(&mut totals, load(simd, &blocks[index]));
            },
            _ => for &index in chosen {
                Measure::Gaps.join(&mut totals, load(simd, &blocks[index]));
            },
        }
        store(totals, result);
    });
}
