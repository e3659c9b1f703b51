//! Ensembles of EBMs whose terms have one or two inputs.
//!
//! `tables` lays the members out side by side, and scores rows. To explain a patient, `quadratic`
//! restates each member as a function of the coalition, and `kernel` evaluates all of the coalitions.

mod align;
pub(crate) mod block;
mod games;
mod kernel;
mod quadratic;
mod tables;
mod variations;

use super::scorer::{Background, Scorer, Varied};
use games::BinnedBackground;
pub(super) use tables::EbmTables;

impl Scorer for EbmTables {
    fn member_scores(&self, rows: &[&[f64]], _: Varied) -> Vec<Vec<f64>> {
        let scores = |row: &&[f64]| {
            let bins = self.bin(row);
            let mut sums = self.sum(&self.tables, &bins);
            self.add_shared(&mut sums, &bins);
            sums
        };
        rows.iter().map(scores).collect()
    }

    fn score_variations(&self, row: &[f64], inputs: &[usize], variations: &[&[f64]]) -> Vec<f64> {
        variations::scores(self, row, inputs, variations)
    }

    fn against(&self, rows: &[Vec<f64>]) -> Box<dyn Background + '_> {
        Box::new(BinnedBackground {
            tables: self,
            rows: rows.iter().map(|row| self.bin(row)).collect(),
        })
    }
}
