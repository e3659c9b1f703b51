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

use super::scorer::{Background, Scorer, Varied};
use games::BinnedBackground;
pub(super) use tables::EbmTables;
use tables::TermTable;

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
        let position = |input| inputs.iter().position(|&varied| varied == input);
        let varied_axes: Vec<(usize, usize)> = (self.axes.iter().enumerate())
            .filter_map(|(id, axis)| Some((id, position(axis.input)?)))
            .collect();
        let (varied, fixed): (Vec<&TermTable>, Vec<&TermTable>) = (self.tables.iter())
            .partition(|table| table.axes.iter().any(|axis| position(axis.input).is_some()));
        let mut bins = self.bin(row);
        let fixed_sums = self.sum(fixed, &bins);
        let mut sums = fixed_sums.clone();
        let score = |values: &[f64]| {
            for &(id, position) in &varied_axes {
                bins[id] = self.axes[id].bin(values[position]) as u32;
            }
            sums.copy_from_slice(&fixed_sums);
            varied.iter().for_each(|table| table.add_to(&mut sums, &bins));
            self.add_shared(&mut sums, &bins);
            self.combine.apply(&sums)
        };
        variations.iter().copied().map(score).collect()
    }

    fn against(&self, rows: &[Vec<f64>]) -> Box<dyn Background + '_> {
        Box::new(BinnedBackground {
            tables: self,
            rows: rows.iter().map(|row| self.bin(row)).collect(),
        })
    }
}
