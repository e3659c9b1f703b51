//! Columns of `f32`, and the SIMD loops in which logistic models and networks spend their time.

use std::ops::{Index, IndexMut};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

const LANES: usize = 8;
/// Sums that are kept apart, so that no addition waits for the one before.
const SUMS: usize = 4;
/// Every column's length is a multiple of this.
pub(crate) const CHUNK: usize = LANES * SUMS;

/// A column and its factor.
type Term<'a> = (&'a [f32], f32);

/// Columns of one length, end to end.
#[derive(Default)]
pub(crate) struct Columns {
    height: usize,
    pub values: Vec<f32>,
}

impl Columns {
    pub fn zeros(count: usize, height: usize) -> Self {
        Self { height, values: vec![0.0; count * height] }
    }

    /// As [`Self::zeros`], in the same memory.
    pub fn reset(&mut self, count: usize, height: usize) {
        self.height = height;
        self.values.clear();
        self.values.resize(count * height, 0.0);
    }

    pub fn count(&self) -> usize {
        self.values.len() / self.height
    }

    /// Calls `visit` with the position among `columns` of each, and its dot product with `other`.
    pub fn dots(
        &self,
        columns: impl Iterator<Item = usize>,
        other: &[f32],
        mut visit: impl FnMut(usize, f64),
    ) {
        dispatch!(Level::new(), simd => for (position, column) in columns.enumerate() {
            visit(position, dot_in(simd, &self[column], other));
        });
    }

    /// Adds to `totals` some of the columns, each times its factor.
    pub fn add_to(&self, totals: &mut [f32], terms: impl Iterator<Item = (usize, f64)>) {
        let terms: Vec<Term> = terms.map(|(at, factor)| (&self[at], factor as f32)).collect();
        // Several at a time, since storing the totals costs more than the arithmetic.
        let (groups, rest) = terms.as_chunks::<4>();
        dispatch!(Level::new(), simd => {
            for &group in groups {
                add_in(simd, totals, group);
            }
            for &term in rest {
                add_in(simd, totals, [term]);
            }
        });
    }
}

impl Index<usize> for Columns {
    type Output = [f32];

    #[inline(always)]
    fn index(&self, column: usize) -> &[f32] {
        &self.values[column * self.height..][..self.height]
    }
}

impl IndexMut<usize> for Columns {
    fn index_mut(&mut self, column: usize) -> &mut [f32] {
        &mut self.values[column * self.height..][..self.height]
    }
}

/// A column of `values`, with zeros to the end of its last chunk.
pub(crate) fn padded(values: impl Iterator<Item = f64>) -> Vec<f32> {
    let mut column: Vec<f32> = values.map(|value| value as f32).collect();
    column.resize(column.len().next_multiple_of(CHUNK), 0.0);
    column
}

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f64 {
    dispatch!(Level::new(), simd => dot_in(simd, a, b))
}

pub(crate) fn add_scaled(totals: &mut [f32], factor: f64, values: &[f32]) {
    dispatch!(Level::new(), simd => add_in(simd, totals, [(values, factor as f32)]));
}

#[inline(always)]
fn dot_in<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f64 {
    let mut sums = [f32x8::splat(simd, 0.0); SUMS];
    for (a, b) in a.as_chunks::<CHUNK>().0.iter().zip(b.as_chunks::<CHUNK>().0) {
        for (part, sum) in sums.iter_mut().enumerate() {
            *sum += load(simd, a, part) * load(simd, b, part);
        }
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum().into()
}

#[inline(always)]
fn add_in<S: Simd, const N: usize>(simd: S, totals: &mut [f32], terms: [Term; N]) {
    for (at, totals) in totals.as_chunks_mut().0.iter_mut().enumerate() {
        let mut sums: [f32x8<S>; SUMS] = std::array::from_fn(|part| load(simd, totals, part));
        for (values, factor) in terms {
            let values = &values.as_chunks().0[at];
            for (part, sum) in sums.iter_mut().enumerate() {
                *sum += load(simd, values, part) * factor;
            }
        }
        for (sum, lanes) in sums.iter().zip(totals.as_chunks_mut::<LANES>().0) {
            sum.store_slice(lanes);
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, chunk: &[f32; CHUNK], part: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &chunk[part * LANES..][..LANES])
}
