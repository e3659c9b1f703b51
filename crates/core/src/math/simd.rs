//! Functions of eight `f32`s at a time, which give the same bits on every target.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};

pub(crate) const LANES: usize = 8;
pub(crate) const BLOCK: usize = 64;

/// As many numbers as the registers hold.
pub(crate) type Block = [f32; BLOCK];
pub(crate) type Vectors<S> = [f32x8<S>; BLOCK / LANES];

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, block: &Block) -> Vectors<S> {
    let mut vectors = [f32x8::splat(simd, 0.0); BLOCK / LANES];
    for (vector, lanes) in vectors.iter_mut().zip(block.as_chunks::<LANES>().0) {
        *vector = f32x8::from_slice(simd, lanes);
    }
    vectors
}

#[inline(always)]
pub(crate) fn store<S: Simd>(vectors: Vectors<S>, block: &mut Block) {
    for (vector, lanes) in vectors.iter().zip(block.as_chunks_mut::<LANES>().0) {
        vector.store_slice(lanes);
    }
}

/// Holds `x` between -`limit` and `limit`.
#[inline(always)]
pub(crate) fn limited<S: Simd>(x: f32x8<S>, limit: f32) -> f32x8<S> {
    // The bits of magnitudes sort as integers do.
    let magnitude = x.abs().bitcast::<i32x8<S>>().min(limit.to_bits() as i32);
    magnitude.bitcast::<f32x8<S>>().copysign(x)
}

/// eˣ, to about one part in 10⁷ for |x| up to 40, and flat beyond.
#[inline(always)]
pub(crate) fn exp<S: Simd>(simd: S, x: f32x8<S>) -> f32x8<S> {
    // Adding 1.5 × 2²³ rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    const LIMIT: f32 = 40.0;
    const TAYLOR: [f32; 7] = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let x = limited(x, LIMIT);
    // eˣ = 2ⁿ eʳ with |r| ≤ ½ ln 2.
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let r = x - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let mut series = f32x8::splat(simd, 1.0 / 5040.0);
    for coefficient in TAYLOR {
        series = series * r + coefficient;
    }
    let exponent = shifted.bitcast::<i32x8<S>>() << 23;
    (series.bitcast::<i32x8<S>>() + exponent).bitcast()
}

/// sigmoid(x) and sigmoid(-x), each as precise as [`exp`].
#[inline(always)]
pub(crate) fn sigmoids<S: Simd>(simd: S, x: f32x8<S>) -> [f32x8<S>; 2] {
    let odds = exp(simd, x);
    let complement = f32x8::splat(simd, 1.0) / (odds + 1.0);
    [odds * complement, complement]
}

/// Replaces each score by sigmoid(slope × score + intercept).
#[inline(never)]
pub(crate) fn to_probabilities(scores: &mut Vec<f32>, slope: f32, intercept: f32) {
    let count = scores.len();
    scores.resize(count.next_multiple_of(LANES), 0.0);
    dispatch!(Level::new(), simd => {
        for lanes in scores.as_chunks_mut::<LANES>().0 {
            let [risk, _] = sigmoids(simd, f32x8::from_slice(simd, lanes) * slope + intercept);
            risk.store_slice(lanes);
        }
    });
    scores.truncate(count);
}
