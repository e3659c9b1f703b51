//! Ensembles of EBMs whose terms have one or two inputs.
//!
//! `tables` lays the members out side by side, and scores rows. To explain a patient, `quadratic`
//! restates each member as a function of the coalition, and `kernel` evaluates all of the coalitions.

mod align;
pub(crate) mod block;
mod draws;
mod games;
mod kernel;
mod quadratic;
mod tables;

use super::scorer::{Background, Scorer, Varied};
use crate::model::sampler::Draws;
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

    fn score_draws(&self, row: &[f64], draws: &Draws) -> Vec<f64> {
        draws::scores(self, row, draws)
    }

    fn against(&self, rows: &[Vec<f64>]) -> Box<dyn Background + '_> {
        Box::new(BinnedBackground::new(self, rows))
    }
}
