//! Scores a block of rows with many EBMs, and adds in the order that one row alone would.
//!
//! Each input's values are sorted once, after which an axis bins them all in one pass over its cuts.
//! Main effects are added a row at a time, with the members side by side. Few members share a pair,
//! so its table takes every row while it is in the cache.

use fearless_simd::{Level, dispatch};

use super::tables::{EbmTables, TermTable};
use crate::math::ascending;
use crate::predictor::Combine;
use crate::predictor::ebm::Axis;

/// For fewer rows, sorting them saves nothing.
const MIN_ROWS: usize = 200;

pub(crate) fn suits(tables: &EbmTables, rows: usize) -> bool {
    rows >= MIN_ROWS && tables.axes.iter().all(|axis| axis.bin_count() <= u16::MAX.into())
}

/// Each row's combined log-odds.
pub(crate) fn scores(tables: &EbmTables, rows: &[&[f64]]) -> Vec<f64> {
    let ranked: Vec<Ranked> = (0..rows[0].len()).map(|input| Ranked::new(rows, input)).collect();
    let bins = tables.axes.iter().map(|axis| ranked[axis.input].bins(axis)).collect();
    let block = BinnedRows { bins, count: rows.len() };
    dispatch!(Level::new(), _simd => block.scores(tables))
}

struct BinnedRows {
    /// By axis, then row.
    bins: Vec<Vec<u16>>,
    count: usize,
}

impl BinnedRows {
    #[inline(always)]
    fn scores(&self, tables: &EbmTables) -> Vec<f64> {
        let (members, (mains, pairs)) = (tables.intercepts.len(), tables.mains_and_pairs());
        let (mut offsets, mut shared) = (vec![0; self.count], vec![0.0; self.count]);
        for table in &tables.shared {
            self.find_cells(table, &mut offsets);
            add_scores(&mut shared, &table.scores, &offsets);
        }

        let mut cells = vec![offsets.clone(); mains.len()];
        for (table, offsets) in mains.iter().zip(&mut cells) {
            self.find_cells(table, offsets);
        }
        let mut sums = tables.intercepts.clone();
        // By member, then row. Members with no pairs of their own need none of it.
        let mut by_member = vec![0.0; if pairs.is_empty() { 0 } else { members * self.count }];
        for row in 0..self.count {
            sums.copy_from_slice(&tables.intercepts);
            for (table, offsets) in mains.iter().zip(&cells) {
                table.add_cell(&mut sums, offsets[row] as usize);
            }
            if pairs.is_empty() {
                shared[row] = combined(tables.combine, &mut sums, shared[row]);
            }
            for (own, &sum) in by_member.chunks_exact_mut(self.count).zip(&sums) {
                own[row] = sum;
            }
        }
        if pairs.is_empty() {
            return shared;
        }

        for table in pairs {
            self.find_cells(table, &mut offsets);
            for (column, &member) in table.members.iter().enumerate() {
                add_scores(
                    &mut by_member[member * self.count..],
                    &table.scores[column..],
                    &offsets,
                );
            }
        }
        for (row, score) in shared.iter_mut().enumerate() {
            for (sum, own) in sums.iter_mut().zip(by_member.chunks_exact(self.count)) {
                *sum = own[row];
            }
            *score = combined(tables.combine, &mut sums, *score);
        }
        shared
    }

    /// Where each row's cell starts.
    #[inline(always)]
    fn find_cells(&self, table: &TermTable, offsets: &mut [u32]) {
        offsets.fill(0);
        for axis in &table.axes {
            for (offset, &bin) in offsets.iter_mut().zip(&self.bins[axis.id]) {
                *offset += u32::from(bin) * axis.stride as u32;
            }
        }
    }
}

#[inline(always)]
fn add_scores(sums: &mut [f64], scores: &[f64], offsets: &[u32]) {
    for (sum, &offset) in sums.iter_mut().zip(offsets) {
        *sum += scores[offset as usize];
    }
}

#[inline(always)]
fn combined(combine: Combine, own: &mut [f64], shared: f64) -> f64 {
    for sum in own.iter_mut() {
        *sum += shared;
    }
    combine.apply(own)
}

/// One input's values in the block.
struct Ranked {
    /// Ascending, with no blank.
    distinct: Vec<f64>,
    /// By row, an index into `distinct`, or one past it for a blank.
    ranks: Vec<u32>,
}

impl Ranked {
    fn new(rows: &[&[f64]], input: usize) -> Self {
        let values: Vec<f64> = rows.iter().map(|row| row[input]).collect();
        let (mut distinct, mut ranks) = (Vec::new(), vec![u32::MAX; rows.len()]);
        for row in ascending(&values).into_iter().filter(|&row| !values[row].is_nan()) {
            if distinct.last() != Some(&values[row]) {
                distinct.push(values[row]);
            }
            ranks[row] = distinct.len() as u32 - 1;
        }
        for rank in &mut ranks {
            *rank = (distinct.len() as u32).min(*rank);
        }
        Self { distinct, ranks }
    }

    /// By row.
    fn bins(&self, axis: &Axis) -> Vec<u16> {
        let mut by_rank = axis.bins_of(&self.distinct);
        by_rank.push(axis.bin(f64::NAN));
        self.ranks.iter().map(|&rank| by_rank[rank as usize] as u16).collect()
    }
}
