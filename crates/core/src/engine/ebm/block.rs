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
    let mut scores = vec![0.0; rows.len()];
    block.add_pairs(&tables.shared, &mut scores);
    if tables.own_pairs.is_empty() {
        block.sum_main_effects(tables, |row, sums| {
            scores[row] = combined(tables.combine, sums, scores[row])
        });
    } else {
        block.combine_with_own_pairs(tables, &mut scores);
    }
    scores
}

struct BinnedRows {
    /// By axis, then row.
    bins: Vec<Vec<u16>>,
    count: usize,
}

impl BinnedRows {
    /// Gives `take` each row, with each member's sum of its intercept and main effects.
    #[inline(never)]
    fn sum_main_effects(&self, tables: &EbmTables, mut take: impl FnMut(usize, &mut [f64])) {
        let mains = tables.mains_and_pairs().0;
        let mut cells = vec![vec![0; self.count]; mains.len()];
        for (table, offsets) in mains.iter().zip(&mut cells) {
            self.find_cells(table, offsets);
        }
        let mut sums = tables.intercepts.clone();
        dispatch!(Level::new(), simd => for row in 0..self.count {
            sums.copy_from_slice(&tables.intercepts);
            for (table, offsets) in mains.iter().zip(&cells) {
                table.add_cell(simd, &mut sums, offsets[row] as usize);
            }
            take(row, &mut sums);
        });
    }

    /// `scores` start as the sums of the shared pairs.
    fn combine_with_own_pairs(&self, tables: &EbmTables, scores: &mut [f64]) {
        let mut sums = tables.intercepts.clone();
        let mut by_member = vec![0.0; sums.len() * self.count];
        self.sum_main_effects(tables, |row, sums| {
            for (own, &sum) in by_member.chunks_exact_mut(self.count).zip(&*sums) {
                own[row] = sum;
            }
        });
        self.add_pairs(tables.mains_and_pairs().1, &mut by_member);
        for (row, score) in scores.iter_mut().enumerate() {
            for (sum, own) in sums.iter_mut().zip(by_member.chunks_exact(self.count)) {
                *sum = own[row];
            }
            *score = combined(tables.combine, &mut sums, *score);
        }
    }

    /// `sums` is by member, then row.
    #[inline(never)]
    fn add_pairs(&self, pairs: &[TermTable], sums: &mut [f64]) {
        let mut offsets = vec![0; self.count];
        dispatch!(Level::new(), _simd => for table in pairs {
            self.find_cells(table, &mut offsets);
            for (column, &member) in table.members.iter().enumerate() {
                let scores = &table.scores[column..];
                for (sum, &offset) in sums[member * self.count..].iter_mut().zip(&offsets) {
                    *sum += scores[offset as usize];
                }
            }
        });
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
