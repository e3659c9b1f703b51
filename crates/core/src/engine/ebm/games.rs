//! One patient against each background row, for an ensemble of EBMs.

use super::kernel;
use super::tables::{Binned, EbmTables};
use crate::engine::coalitions::Coalitions;
use crate::engine::scorer::{Background, Games};
use crate::math::ascending;
use crate::math::simd::BLOCK;

pub(super) struct BinnedBackground<'a> {
    pub tables: &'a EbmTables,
    pub rows: Vec<Binned>,
}

impl Background for BinnedBackground<'_> {
    /// A product σᵢσⱼ is symmetric, and the same for the empty and the full coalition, so it is
    /// worth nothing.
    fn add_closed_form(&self, patient: &[f64], weights: &[f64], totals: &mut [f64]) {
        let patient = self.tables.bin(patient);
        for (row, weight) in self.rows.iter().zip(weights) {
            let players = self.tables.differing_inputs(&patient, row);
            let quadratic = self.tables.quadratic(&patient, row, &players);
            for (&input, members) in players.iter().zip(&quadratic.linear) {
                totals[input] += weight * 2.0 * members[0];
            }
        }
    }

    fn games<'a>(&'a self, patient: &'a [f64]) -> Box<dyn Games + 'a> {
        let Self { tables, rows } = self;
        Box::new(BinnedGames { tables, rows, patient: tables.bin(patient) })
    }
}

struct BinnedGames<'a> {
    tables: &'a EbmTables,
    rows: &'a [Binned],
    patient: Binned,
}

impl Games for BinnedGames<'_> {
    fn players(&self, row: usize) -> Vec<usize> {
        self.tables.differing_inputs(&self.patient, &self.rows[row])
    }

    fn score_all(&self, row: usize, players: &mut Vec<usize>, scores: &mut Vec<f32>) {
        let quadratic = self.tables.quadratic(&self.patient, &self.rows[row], players);
        // The kernel skips most members when they agree on the players of its lowest bits.
        let order = ascending(&quadratic.disagreement());
        kernel::score_all(&quadratic, &order, self.tables.combine, scores);
        *players = order.iter().map(|&player| players[player]).collect();
    }

    fn score_some(&self, row: usize, coalitions: &Coalitions) -> Vec<f64> {
        let players = self.players(row);
        let quadratic = self.tables.quadratic(&self.patient, &self.rows[row], &players);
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
