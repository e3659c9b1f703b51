//! Fixed-point sums for one block of coalitions.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

use super::FixedPair;
use crate::math::simd::{BLOCK, Block, LANES};

/// The players that vary within a block.
pub(super) const LOW: usize = BLOCK.ilog2() as usize;
pub(super) const VECTORS: usize = BLOCK / LANES;
const LANE_BITS: usize = LANES.ilog2() as usize;

/// By coalition.
pub(super) type Sums = [i32; BLOCK];
pub(super) type Vectors<S> = [i32x8<S>; VECTORS];

/// By player, all ones in the coalitions that hold it. The last stands for any player above the block.
static HOLDING: [Sums; LOW + 1] = {
    let (mut masks, mut at) = ([[0; BLOCK]; LOW + 1], 0);
    while at < LOW * BLOCK {
        let (player, coalition) = (at / BLOCK, at % BLOCK);
        masks[player][coalition] = -((coalition >> player & 1) as i32);
        at += 1;
    }
    masks
};

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, sums: &Sums) -> Vectors<S> {
    let mut vectors = [i32x8::splat(simd, 0); VECTORS];
    for (vector, lanes) in vectors.iter_mut().zip(sums.as_chunks::<LANES>().0) {
        *vector = i32x8::from_slice(simd, lanes);
    }
    vectors
}

#[inline(always)]
pub(super) fn to_sums<S: Simd>(vectors: Vectors<S>) -> Sums {
    let mut sums = [0; BLOCK];
    for (vector, lanes) in vectors.iter().zip(sums.as_chunks_mut::<LANES>().0) {
        vector.store_slice(lanes);
    }
    sums
}

#[inline(always)]
pub(super) fn plus<S: Simd>(simd: S, mut vectors: Vectors<S>, sums: &Sums) -> Vectors<S> {
    for (vector, more) in vectors.iter_mut().zip(load(simd, sums)) {
        *vector += more;
    }
    vectors
}

#[inline(always)]
pub(super) fn raise<S: Simd>(best: &mut Vectors<S>, other: Vectors<S>) {
    for (best, other) in best.iter_mut().zip(other) {
        *best = best.max(other);
    }
}

#[inline(always)]
pub(super) fn store_log_odds<S: Simd>(vectors: Vectors<S>, unit: f32, scores: &mut Block) {
    for (vector, lanes) in vectors.iter().zip(scores.as_chunks_mut::<LANES>().0) {
        (vector.to_float::<f32x8<S>>() * unit).store_slice(lanes);
    }
}

/// centre + Σ linearᵢ σᵢ, by doubling.
#[inline(always)]
pub(super) fn of_main_effects<S: Simd>(simd: S, centre: i32, linear: [i32; LOW]) -> Vectors<S> {
    let mut first = i32x8::splat(simd, centre - linear.iter().sum::<i32>());
    for (holding, effect) in HOLDING[..LANE_BITS].iter().zip(linear) {
        first += i32x8::from_slice(simd, &holding[..LANES]) & (2 * effect);
    }
    let mut vectors = [first; VECTORS];
    for vector in 1..VECTORS {
        let bit = vector.ilog2() as usize;
        vectors[vector] = vectors[vector - (1 << bit)] + 2 * linear[LANE_BITS + bit];
    }
    vectors
}

/// Adds coefficient × σᵢσⱼ, where a player above the block has σ = -1.
#[inline(always)]
pub(super) fn add_pair<S: Simd>(simd: S, sums: &mut Sums, pair: FixedPair) {
    let lower = load(simd, &HOLDING[pair.lower.min(LOW)]);
    let upper = load(simd, &HOLDING[pair.upper.min(LOW)]);
    let mut vectors = load(simd, sums);
    for (vector, (lower, upper)) in vectors.iter_mut().zip(lower.into_iter().zip(upper)) {
        *vector += ((lower ^ upper) & (-2 * pair.coefficient)) + pair.coefficient;
    }
    *sums = to_sums(vectors);
}
