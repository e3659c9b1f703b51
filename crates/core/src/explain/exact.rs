//! Shapley values from the values of all coalitions.
//!
//! With w(s) = s! (n - s - 1)! / n!, the definition rearranges to
//!
//! φᵢ = Σ over S that hold i of (w(|S| - 1) + w(|S|)) v(S), less a sum that is the same for all i.
//!
//! That common sum follows from efficiency, so the values add up to the gain exactly.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

use crate::math::simd::LANES;

/// Players per chunk of coalitions. A chunk's sums stay in the fastest cache.
const CHUNK_BITS: usize = 7;

/// `values` is indexed by bit mask, and `gain` is v(all) - v(none) at full precision.
#[inline(never)]
pub(super) fn shapley<T: Copy + Into<f64>>(values: &[T], gain: f64) -> Vec<f64> {
    let players = values.len().ilog2() as usize;
    let low = players.min(CHUNK_BITS);
    let by_size = size_weights(players);
    let (mut by_low_mask, mut by_high_mask) =
        (vec![0.0; 1 << low], vec![0.0; 1 << (players - low)]);
    dispatch!(Level::new(), simd => {
        // By the size of a coalition's high part, then by its low mask.
        let mut weights = vec![0.0; (players - low + 1) << low];
        for (weights, by_size) in weights.chunks_exact_mut(1 << low).zip(by_size.windows(low + 1)) {
            for (weight, mask) in weights.iter_mut().zip(0_u32..) {
                *weight = by_size[mask.count_ones() as usize];
            }
        }
        for (high_mask, chunk) in values.chunks_exact(1 << low).enumerate() {
            let weights = &weights[(high_mask.count_ones() as usize) << low..][..1 << low];
            by_high_mask[high_mask] = add_weighted(simd, &mut by_low_mask, chunk, weights);
        }
    });

    let mut shares = sums_by_bit(by_low_mask);
    shares.extend(sums_by_bit(by_high_mask));
    let common = (shares.iter().sum::<f64>() - gain) / players as f64;
    shares.iter().map(|share| share - common).collect()
}

/// Adds each value times its weight to its sum, and returns the total of what it added.
#[inline(always)]
fn add_weighted<S: Simd, T: Copy + Into<f64>>(
    simd: S,
    sums: &mut [f64],
    values: &[T],
    weights: &[f64],
) -> f64 {
    if sums.len() < LANES {
        let mut total = 0.0;
        for (sum, (&value, weight)) in sums.iter_mut().zip(values.iter().zip(weights)) {
            *sum += value.into() * weight;
            total += value.into() * weight;
        }
        return total;
    }
    let mut totals = f64x8::splat(simd, 0.0);
    let chunks = values.as_chunks::<LANES>().0.iter().zip(weights.as_chunks::<LANES>().0);
    for (sums, (values, weights)) in sums.as_chunks_mut::<LANES>().0.iter_mut().zip(chunks) {
        let values = f64x8::from_slice(simd, &values.map(T::into));
        let weighted = values * f64x8::from_slice(simd, weights);
        (f64x8::from_slice(simd, sums) + weighted).store_slice(sums);
        totals += weighted;
    }
    totals.reduce_sum()
}

/// w(s - 1) + w(s) for each size s. The empty and full coalitions favour no player, so get 0.
fn size_weights(players: usize) -> Vec<f64> {
    let mut weights = vec![0.0; players + 1];
    let mut smaller = 1.0 / players as f64;
    for (size, weight) in weights.iter_mut().enumerate().take(players).skip(1) {
        let own = smaller * size as f64 / (players - size) as f64;
        *weight = smaller + own;
        smaller = own;
    }
    weights
}

/// For each bit, the sum of the entries whose index has it.
fn sums_by_bit(mut entries: Vec<f64>) -> Vec<f64> {
    let mut sums = vec![0.0; entries.len().ilog2() as usize];
    for (bit, sum) in sums.iter_mut().enumerate().rev() {
        let upper = entries.split_off(1 << bit);
        *sum = upper.iter().sum();
        entries.iter_mut().zip(upper).for_each(|(lower, upper)| *lower += upper);
    }
    sums
}
