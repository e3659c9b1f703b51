//! Functions of several numbers at a time, which give the same bits on every target.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, f64x4, i32x8};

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

/// Adds each of `more` to its sum. There are as many of both.
#[inline(always)]
pub(crate) fn add_all<S: Simd>(simd: S, sums: &mut [f64], more: &[f64]) {
    let ((fours, rest), (more_fours, more_rest)) =
        (sums.as_chunks_mut::<4>(), more.as_chunks::<4>());
    for (sums, more) in fours.iter_mut().zip(more_fours) {
        (f64x4::from_slice(simd, sums) + f64x4::from_slice(simd, more)).store_slice(sums);
    }
    for (sum, more) in rest.iter_mut().zip(more_rest) {
        *sum += more;
    }
}

/// Holds `x` between -`limit` and `limit`.
#[inline(always)]
pub(crate) fn limited<S: Simd>(x: f32x8<S>, limit: f32) -> f32x8<S> {
    x.max(-limit).min(limit)
}

/// eˣ as a fraction, to a few parts in 10⁷ for small |x|, and flat beyond 40. Each step takes all
/// `N` vectors, so that the processor has work while it waits for the step before.
#[inline(always)]
fn exp_fractions<S: Simd, const N: usize>(mut x: [f32x8<S>; N]) -> [[f32x8<S>; N]; 2] {
    // Adding 1.5 × 2²³ rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    const LIMIT: f32 = 40.0;
    let (mut shifted, mut above, mut below) = (x, x, x);
    // eˣ = 2ⁿ eʳ with |r| ≤ ½ ln 2, and eʳ is its Padé approximant of the third degree.
    for x in &mut x {
        *x = limited(*x, LIMIT);
    }
    for at in 0..N {
        shifted[at] = x[at] * LOG2_E + ROUNDER;
    }
    for at in 0..N {
        x[at] -= (shifted[at] - ROUNDER) * LN_2;
    }
    for at in 0..N {
        below[at] = x[at] * x[at];
    }
    for at in 0..N {
        x[at] *= below[at] * (1.0 / 12.0) + 5.0;
    }
    for at in 0..N {
        (above[at], below[at]) = (below[at] + 10.0 + x[at], below[at] + 10.0 - x[at]);
    }
    for at in 0..N {
        above[at] =
            (above[at].bitcast::<i32x8<S>>() + (shifted[at].bitcast::<i32x8<S>>() << 23)).bitcast();
    }
    [above, below]
}

#[inline(always)]
pub(crate) fn exp<S: Simd>(x: f32x8<S>) -> f32x8<S> {
    let [[above], [below]] = exp_fractions([x]);
    above / below
}

/// sigmoid(x) and sigmoid(-x), each as precise as [`exp`].
#[inline(always)]
pub(crate) fn sigmoids<S: Simd>(x: f32x8<S>) -> [f32x8<S>; 2] {
    let [[above], [below]] = exp_fractions([x]);
    [above / (above + below), below / (above + below)]
}

/// Replaces each score by sigmoid(slope × score + intercept).
#[inline(never)]
pub(crate) fn to_probabilities(scores: &mut Vec<f32>, slope: f32, intercept: f32) {
    const TOGETHER: usize = 4;
    let count = scores.len();
    scores.resize(count.next_multiple_of(TOGETHER * LANES), 0.0);
    dispatch!(Level::new(), simd => {
        for chunk in scores.as_chunks_mut::<LANES>().0.as_chunks_mut::<TOGETHER>().0 {
            let mut log_odds = [f32x8::splat(simd, intercept); TOGETHER];
            for (log_odds, lanes) in log_odds.iter_mut().zip(&*chunk) {
                *log_odds += f32x8::from_slice(simd, lanes) * slope;
            }
            let [above, below] = exp_fractions(log_odds);
            for (lanes, (above, below)) in chunk.iter_mut().zip(above.into_iter().zip(below)) {
                (above / (above + below)).store_slice(lanes);
            }
        }
    });
    scores.truncate(count);
}
