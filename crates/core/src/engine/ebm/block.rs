//! Scores a block of rows with many EBMs, and adds in the order that one row alone would.
//!
//! Each input's values are sorted once, after which an axis bins them all by placing its few cuts
//! among them. Main effects are added a row at a time, with the members side by side. Few members
//! share a pair, so its table takes every row while it is in the cache.

use ndarray::{Array2, aview1};

use super::tables::{EbmTables, TableAxis, TermTable};
use crate::predictor::ebm::{Axis, Bins};

/// For fewer rows, sorting them saves nothing.
pub(crate) const MIN_ROWS: usize = 200;

/// One input's values in the block.
struct Ranked {
    /// Ascending, with no blank.
    distinct: Vec<f64>,
    /// By row, an index into `distinct`, or one past it for a blank.
    ranks: Vec<u32>,
}

/// By row, then member.
pub(crate) fn sums(tables: &EbmTables, rows: &[&[f64]]) -> Array2<f64> {
    let ranked: Vec<Ranked> = (0..rows[0].len()).map(|input| Ranked::new(rows, input)).collect();
    let offsets = |table: &TermTable| {
        let mut offsets = vec![0; rows.len()];
        for &TableAxis { id, input, stride } in &table.axes {
            let by_rank = ranked[input].offsets(&tables.axes[id], stride as u32);
            let rows = offsets.iter_mut().zip(&ranked[input].ranks);
            rows.for_each(|(offset, &rank)| *offset += by_rank[rank as usize]);
        }
        offsets
    };
    let (mains, pairs) = tables.mains_and_pairs();

    let mut by_member = Array2::zeros((tables.intercepts.len(), rows.len()));
    let (mains, mut sums): (Vec<_>, _) =
        (mains.iter().map(|table| (table, offsets(table))).collect(), tables.intercepts.clone());
    for (row, mut column) in by_member.columns_mut().into_iter().enumerate() {
        sums.copy_from_slice(&tables.intercepts);
        for (table, offsets) in &mains {
            table.add_cell(&mut sums, offsets[row] as usize);
        }
        column.assign(&aview1(&sums));
    }
    for table in pairs {
        let offsets = offsets(table);
        for (column, &member) in table.members.iter().enumerate() {
            let (scores, sums) = (&table.scores[column..], by_member.row_mut(member).into_slice());
            let rows = sums.unwrap_or_default().iter_mut().zip(&offsets);
            rows.for_each(|(sum, &offset)| *sum += scores[offset as usize]);
        }
    }
    if !tables.shared.is_empty() {
        let mut totals = vec![0.0; rows.len()];
        for table in &tables.shared {
            totals
                .iter_mut()
                .zip(offsets(table))
                .for_each(|(total, offset)| *total += table.scores[offset as usize]);
        }
        by_member += &aview1(&totals);
    }
    by_member.reversed_axes()
}

impl Ranked {
    fn new(rows: &[&[f64]], input: usize) -> Self {
        let values = rows.iter().map(|row| row[input]).zip(0_u32..);
        let mut order: Vec<(f64, u32)> = values.filter(|(value, _)| !value.is_nan()).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let runs = order.chunk_by(|a, b| a.0 == b.0);
        let distinct: Vec<f64> = runs.clone().map(|run| run[0].0).collect();
        let mut ranks = vec![distinct.len() as u32; rows.len()];
        for (run, rank) in runs.zip(0..) {
            run.iter().for_each(|&(_, row)| ranks[row as usize] = rank);
        }
        Self { distinct, ranks }
    }

    /// For each rank, its bin on `axis` times `stride`.
    fn offsets(&self, axis: &Axis, stride: u32) -> Vec<u32> {
        let offset = |value| axis.bin(value) as u32 * stride;
        let mut offsets = Vec::with_capacity(self.distinct.len() + 1);
        match &axis.bins {
            Bins::Cuts(cuts) if cuts.len() < self.distinct.len() => {
                for (&cut, bin) in cuts.iter().zip(0..) {
                    offsets
                        .resize(self.distinct.partition_point(|&value| value < cut), bin * stride);
                }
                offsets.resize(self.distinct.len(), cuts.len() as u32 * stride);
            }
            _ => offsets.extend(self.distinct.iter().map(|&value| offset(value))),
        }
        offsets.push(offset(f64::NAN));
        offsets
    }
}
