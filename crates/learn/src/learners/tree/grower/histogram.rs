//! A node's sums in each bin of some columns.
//!
//! Columns go in blocks of eight, side by side: a case adds to eight cells that need not wait for
//! each other, and a scan down the bins takes the eight in SIMD lanes.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16};

use super::sums::{Case, Sums};
use crate::data::bins::Column;

pub(super) const LANES: usize = 8;
/// Lines that any byte can index, so that filling needs no bounds checks.
const REACH: usize = 256;

/// One bin of each column in a block.
pub(super) type CacheLine = [Sums; LANES];

pub(super) struct Block {
    /// Each lane's place in the list of columns that the layout was made from.
    places: [usize; LANES],
    lanes: usize,
    /// Its part of a histogram.
    pub lines: Range<usize>,
}

/// Where some columns lie in a histogram.
#[derive(Default)]
pub(super) struct Layout {
    pub blocks: Vec<Block>,
    /// By block and row, the bins of the block's columns. Only after [`Self::pack`].
    packed: Vec<Vec<[u8; LANES]>>,
}

#[derive(Default)]
pub(super) struct Histogram(Vec<CacheLine>);

impl Block {
    pub fn places(&self) -> &[usize] {
        &self.places[..self.lanes]
    }
}

impl Layout {
    /// Lays out those of `chosen` that can be split. Columns with as many bins share a block.
    pub fn arrange(&mut self, columns: &[&Column], chosen: &[usize]) {
        let bin_counts = chosen.iter().map(|&column| columns[column].bin_count);
        let mut places = Vec::with_capacity(chosen.len());
        places.extend(bin_counts.zip(0..).filter(|&(bin_count, _)| bin_count > 1));
        places.sort_by_key(|&(bin_count, _)| bin_count);
        let mut end = 0;
        self.packed.clear();
        self.blocks.clear();
        self.blocks.extend(places.rchunks(LANES).map(|places| {
            let (start, last) = (end, places.len() - 1);
            end += places[last].0;
            Block {
                places: std::array::from_fn(|lane| places[lane.min(last)].1),
                lanes: places.len(),
                lines: start..end,
            }
        }));
    }

    /// Copies the bins into row-major order, which pays if the layout serves a whole tree.
    pub fn pack(&mut self, columns: &[&Column], chosen: &[usize]) {
        let pack = |block: &Block| transpose(block.places.map(|at| &columns[chosen[at]].bins[..]));
        self.packed = self.blocks.iter().map(pack).collect();
    }
}

impl Histogram {
    pub fn lines(&self, block: &Block) -> &[CacheLine] {
        &self.0[block.lines.clone()]
    }

    /// `columns` and `chosen` are those that the layout was made from.
    pub fn fill(&mut self, layout: &Layout, columns: &[&Column], chosen: &[usize], cases: &[Case]) {
        let end = layout.blocks.last().map_or(0, |block| block.lines.start + REACH);
        self.0.resize(end.max(self.0.len()), CacheLine::default());
        for (index, block) in layout.blocks.iter().enumerate() {
            self.0[block.lines.clone()].fill(CacheLine::default());
            let lines = self.0[block.lines.start..].first_chunk_mut().expect("it was resized");
            if let Some(rows) = layout.packed.get(index) {
                add::<LANES>(lines, 0, cases, |row| rows[row]);
                continue;
            }
            let bins = |lane: usize| &columns[chosen[block.places[lane]]].bins[..];
            let mut lane = 0;
            while lane < block.lanes {
                lane += match block.lanes - lane {
                    1 => gather::<1>(lines, lane, cases, bins),
                    2 => gather::<2>(lines, lane, cases, bins),
                    3 => gather::<3>(lines, lane, cases, bins),
                    _ => gather::<4>(lines, lane, cases, bins),
                };
            }
        }
    }

    /// Leaves the histogram of the cases that are not in `part`.
    pub fn subtract(&mut self, layout: &Layout, part: &Self) {
        let end = layout.blocks.last().map_or(0, |block| block.lines.end);
        let cells = self.0[..end].as_flattened_mut().iter_mut().zip(part.0.as_flattened());
        dispatch!(Level::new(), _simd => for (cell, &part) in cells {
            *cell = *cell - part;
        });
    }
}

fn transpose(columns: [&[u8]; LANES]) -> Vec<[u8; LANES]> {
    const STEP: usize = 16;
    let mut rows = vec![[0; LANES]; columns[0].len()];
    let (steps, rest) = rows.as_chunks_mut::<STEP>();
    dispatch!(Level::new(), simd => for (step, rows) in steps.iter_mut().enumerate() {
        let mut parts = columns.map(|bins| u8x16::from_slice(simd, &bins[step * STEP..][..STEP]));
        // Three perfect shuffles move a lane's three bits from the top of an index to the bottom.
        for _ in 0..LANES.ilog2() {
            let before = parts;
            for at in 0..LANES / 2 {
                (parts[2 * at], parts[2 * at + 1]) = before[at].interleave(before[at + LANES / 2]);
            }
        }
        for (part, bytes) in parts.iter().zip(rows.as_flattened_mut().as_chunks_mut::<STEP>().0) {
            part.store_slice(bytes);
        }
    });
    for (bins, row) in rest.iter_mut().zip(steps.len() * STEP..) {
        *bins = columns.map(|bins| bins[row]);
    }
    rows
}

/// Adds the cases to `N` lanes from `first` on, straight from their columns. Returns `N`.
fn gather<'a, const N: usize>(
    lines: &mut [CacheLine; REACH],
    first: usize,
    cases: &[Case],
    bins: impl Fn(usize) -> &'a [u8],
) -> usize {
    let rows = bins(first).len();
    let bins: [&[u8]; N] = std::array::from_fn(|lane| &bins(first + lane)[..rows]);
    add::<N>(lines, first, cases, |row| std::array::from_fn(|lane| bins[lane][row]));
    N
}

#[inline(always)]
fn add<const N: usize>(
    lines: &mut [CacheLine; REACH],
    first: usize,
    cases: &[Case],
    bins: impl Fn(usize) -> [u8; N],
) {
    assert!(first <= LANES - N);
    for case in cases {
        let bins = bins(case.row as usize);
        for lane in 0..N {
            lines[usize::from(bins[lane])][first + lane] += case.sums;
        }
    }
}
