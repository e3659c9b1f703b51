//! Rows of features, laid out to be measured against others in SIMD lanes: for nearest neighbours
//! and for kernels.
//!
//! Each lane is one point, whose terms are taken in order. So a measure has the same bits on every
//! target, and whatever else is measured with it.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x8};

use crate::math::ascending;
use crate::math::simd::{BLOCK, Block, Vectors, load, store};
use crate::predictor::instances::{Metric, coordinate};

/// Queries that take a tile while it is in the cache.
const QUERIES: usize = 32;

/// Some of a query's features, each as its index and its coordinate.
pub(crate) type Query = Vec<(usize, f32)>;

/// What is taken over the features of two rows.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    Dot,
    Squares,
    Gaps,
    WidestGap,
}

pub struct Points {
    count: usize,
    /// By tile of [`BLOCK`] points, then feature. Points at the origin fill the last tile.
    pub(crate) tiles: Vec<Vec<Block>>,
}

pub(crate) fn query(row: &[f64]) -> Query {
    row.iter().map(|&value| coordinate(value)).enumerate().collect()
}

impl Points {
    /// The rows, and later the queries, must be of one length and have no blanks.
    pub fn new(rows: &[Vec<f64>]) -> Self {
        let tile = |rows: &[Vec<f64>]| {
            let mut blocks = vec![[0.0; BLOCK]; rows[0].len()];
            for (lane, row) in rows.iter().enumerate() {
                blocks.iter_mut().zip(row).for_each(|(block, &x)| block[lane] = coordinate(x));
            }
            blocks
        };
        Self { count: rows.len(), tiles: rows.chunks(BLOCK).map(tile).collect() }
    }

    /// For each query, the indexes of the `k` nearest points, or of all if there are fewer. The
    /// nearest comes first, and ties are in the points' order.
    pub fn nearest(&self, queries: &[Vec<f64>], k: usize, metric: Metric) -> Vec<Vec<usize>> {
        let mut found = Vec::with_capacity(queries.len());
        let queries = &mut queries.iter().map(|row| query(row));
        self.measure(metric.measure(), &[], queries, &mut |distances| {
            let reach = kth_smallest(&distances[..self.count], k);
            let near: Vec<usize> = (0..self.count).filter(|&at| distances[at] <= reach).collect();
            let keys: Vec<f64> = near.iter().map(|&at| distances[at].into()).collect();
            found.push(ascending(&keys).into_iter().take(k).map(|place| near[place]).collect());
        });
        found
    }

    /// Visits each query's measures against all the points, followed by the last tile's filling.
    /// The queries leave out any features that they all have in `common`.
    pub(crate) fn measure(
        &self,
        measure: Measure,
        common: &[(usize, f32)],
        queries: &mut dyn Iterator<Item = Query>,
        visit: Visit,
    ) {
        let mut results = Vec::new();
        loop {
            let queries: Vec<Query> = queries.take(QUERIES).collect();
            if queries.is_empty() {
                return;
            }
            self.by_tile(queries.len(), &mut results, visit, &mut |tile, results| {
                let mut start = [0.0; BLOCK];
                measure.extend(&mut start, common, tile);
                for (query, result) in queries.iter().zip(results) {
                    *result = start;
                    measure.extend(result, query, tile);
                }
            });
        }
    }

    /// Has `fill` work out a block for each of `queries` against one tile after another, and then
    /// visits each query's blocks. `results` is only room to work in.
    pub(crate) fn by_tile(
        &self,
        queries: usize,
        results: &mut Vec<Block>,
        visit: Visit,
        fill: &mut dyn FnMut(&[Block], Results),
    ) {
        let tiles = self.tiles.len();
        results.resize(queries * tiles, [0.0; BLOCK]);
        for (index, tile) in self.tiles.iter().enumerate() {
            fill(tile, results[index..].iter_mut().step_by(tiles));
        }
        for query in 0..queries {
            visit(results[query * tiles..][..tiles].as_flattened_mut());
        }
    }
}

pub(crate) type Visit<'a> = &'a mut dyn FnMut(&mut [f32]);
/// Where a tile's block goes, for each query.
pub(crate) type Results<'a> = std::iter::StepBy<std::slice::IterMut<'a, Block>>;

impl Measure {
    /// Makes `result` the measure over its own features and those of `query`.
    #[inline(never)]
    pub fn extend(self, result: &mut Block, query: &[(usize, f32)], tile: &[Block]) {
        // A loop for each case, so that none has to choose at every step.
        dispatch!(Level::new(), simd => match self {
            Self::Dot => Self::Dot.extend_in(simd, result, query, tile),
            Self::Squares => Self::Squares.extend_in(simd, result, query, tile),
            Self::Gaps => Self::Gaps.extend_in(simd, result, query, tile),
            Self::WidestGap => Self::WidestGap.extend_in(simd, result, query, tile),
        });
    }

    #[inline(always)]
    fn extend_in<S: Simd>(
        self,
        simd: S,
        result: &mut Block,
        query: &[(usize, f32)],
        tile: &[Block],
    ) {
        let mut totals = load(simd, result);
        for &(feature, x) in query {
            let mut terms = load(simd, &tile[feature]);
            for term in &mut terms {
                *term = match self {
                    Self::Dot => *term * x,
                    Self::Squares => (*term - x) * (*term - x),
                    Self::Gaps | Self::WidestGap => (*term - x).abs(),
                };
            }
            self.join(&mut totals, terms);
        }
        store(totals, result);
    }

    /// Makes `totals` the measure over its own features and those of `more`.
    #[inline(always)]
    pub fn join<S: Simd>(self, totals: &mut Vectors<S>, more: Vectors<S>) {
        for (total, more) in totals.iter_mut().zip(more) {
            *total = match self {
                // The bits of magnitudes sort as integers do, whose maximum is quicker in wasm.
                Self::WidestGap => {
                    total.bitcast::<i32x8<S>>().max(more.bitcast::<i32x8<S>>()).bitcast()
                }
                _ => *total + more,
            };
        }
    }
}

/// Infinite if there are fewer than `k` values.
pub(crate) fn kth_smallest(values: &[f32], k: usize) -> f32 {
    let (mut smallest, mut kth) = (Vec::new(), f32::INFINITY);
    for &value in values {
        if value < kth {
            smallest.insert(smallest.partition_point(|&known| known < value), value);
            smallest.truncate(k);
            kth = smallest.get(k.wrapping_sub(1)).copied().unwrap_or(kth);
        }
    }
    kth
}

impl Metric {
    /// A Euclidean distance is left squared.
    pub(crate) fn measure(self) -> Measure {
        match self {
            Self::Euclidean => Measure::Squares,
            Self::Manhattan => Measure::Gaps,
            Self::Chebyshev => Measure::WidestGap,
        }
    }
}
