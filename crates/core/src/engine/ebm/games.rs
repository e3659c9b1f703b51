//! One patient against each background row, for an ensemble of EBMs.

use super::kernel;
use super::quadratic::{Quadratic, Sides};
use super::tables::{Binned, EbmTables};
use crate::engine::coalitions::Coalitions;
use crate::engine::scorer::{Background, Games};
use crate::math::ascending;
use crate::math::simd::BLOCK;

pub(super) struct BinnedBackground<'a> {
    tables: &'a EbmTables,
    rows: Vec<Binned>,
    /// By row.
    pair_scores: Vec<Vec<f64>>,
}

impl<'a> BinnedBackground<'a> {
    pub fn new(tables: &'a EbmTables, rows: &[Vec<f64>]) -> Self {
        let rows: Vec<Binned> = rows.iter().map(|row| tables.bin(row)).collect();
        Self { tables, pair_scores: tables.pair_scores(rows.iter().map(|row| [row, row])), rows }
    }

    fn against(&self, patient: &[f64]) -> BinnedGames<'_> {
        let (tables, patient) = (self.tables, self.tables.bin(patient));
        let crossed = self.rows.iter().flat_map(|row| [[&patient, row], [row, &patient]]);
        let pair_scores = tables.pair_scores(crossed.chain([[&patient, &patient]]));
        BinnedGames { tables, background: self, patient, pair_scores }
    }
}

impl Background for BinnedBackground<'_> {
    /// A product σᵢσⱼ is symmetric, and the same for the empty and the full coalition, so it is
    /// worth nothing.
    fn add_closed_form(&self, patient: &[f64], weights: &[f64], totals: &mut [f64]) {
        let games = self.against(patient);
        for (row, weight) in weights.iter().enumerate() {
            let players = games.players(row);
            let quadratic = games.quadratic(row, &players);
            for (player, &input) in players.iter().enumerate() {
                totals[input] += weight * 2.0 * quadratic.linear(player)[0];
            }
        }
    }

    fn games<'a>(&'a self, patient: &'a [f64]) -> Box<dyn Games + 'a> {
        Box::new(self.against(patient))
    }
}

struct BinnedGames<'a> {
    tables: &'a EbmTables,
    background: &'a BinnedBackground<'a>,
    patient: Binned,
    /// For each row, with the first input from the patient and then the second. The last has both.
    pair_scores: Vec<Vec<f64>>,
}

impl BinnedGames<'_> {
    fn quadratic(&self, row: usize, players: &[usize]) -> Quadratic {
        let BinnedBackground { rows, pair_scores: neither, .. } = self.background;
        let [first, second, both] =
            [2 * row, 2 * row + 1, 2 * rows.len()].map(|at| &self.pair_scores[at][..]);
        let corners = [&neither[row][..], first, second, both];
        let sides = Sides { patient: &self.patient, reference: &rows[row], corners };
        self.tables.quadratic(&sides, players)
    }
}

impl Games for BinnedGames<'_> {
    fn players(&self, row: usize) -> Vec<usize> {
        self.tables.differing_inputs(&self.patient, &self.background.rows[row])
    }

    fn score_all(&self, row: usize, players: &mut Vec<usize>, scores: &mut Vec<f32>) {
        let quadratic = self.quadratic(row, players);
        // The kernel skips most members when they agree on the players of its lowest bits.
        let order = ascending(&quadratic.disagreement());
        kernel::score_all(&quadratic, &order, self.tables.combine, scores);
        *players = order.iter().map(|&player| players[player]).collect();
    }

    fn score_some(&self, row: usize, coalitions: &Coalitions) -> Vec<f64> {
        let players = self.players(row);
        let quadratic = self.quadratic(row, &players);
        let mut signs = vec![[0.0; BLOCK]; players.len()];
        let mut blocks = vec![[0.0; BLOCK]; quadratic.centre.len()];
        let (mut scores, mut members) = (Vec::new(), quadratic.centre.clone());
        for word in 0..coalitions.count().div_ceil(BLOCK) {
            for (signs, &input) in signs.iter_mut().zip(&players) {
                let holds = coalitions.holding(input)[word].to_le_bytes();
                let by_four = holds.into_iter().flat_map(|byte| [byte & 15, byte >> 4]);
                let quarters = signs.as_chunks_mut().0.iter_mut().zip(by_four);
                quarters.for_each(|(signs, bits)| *signs = SIGNS[usize::from(bits)]);
            }
            quadratic.evaluate(&signs, &mut blocks);
            for lane in 0..BLOCK {
                members
                    .iter_mut()
                    .zip(&blocks)
                    .for_each(|(score, block)| *score = block[lane].into());
                scores.push(self.tables.combine.apply(&members));
            }
        }
        scores.truncate(coalitions.count());
        scores
    }
}

/// A player's σ in four coalitions, by their four bits.
const SIGNS: [[f32; 4]; 16] = {
    let (mut signs, mut at) = ([[-1.0; 4]; 16], 0);
    while at < 64 {
        if (at / 4) >> (at % 4) & 1 == 1 {
            signs[at / 4][at % 4] = 1.0;
        }
        at += 1;
    }
    signs
};
