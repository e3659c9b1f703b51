//! Shapley values from the values of all coalitions.
//!
//! With w(s) = s! (n - s - 1)! / n!, the definition rearranges to
//!
//! φᵢ = Σ over S that hold i of (w(|S| - 1) + w(|S|)) v(S), less a sum that is the same for all i.
//!
//! That common sum follows from efficiency, so the values add up to the gain exactly.

/// Players per chunk of coalitions. A chunk's sums stay in the fastest cache.
const CHUNK_BITS: usize = 7;

/// `values` is indexed by bit mask, and `gain` is v(all) - v(none) at full precision.
#[inline(never)]
pub(super) fn shapley<T: Copy + Into<f64>>(values: &[T], gain: f64) -> Vec<f64> {
    let players = values.len().ilog2() as usize;
    let low = players.min(CHUNK_BITS);
    let by_size = size_weights(players);
    let weights: Vec<Vec<f64>> = (0..=players - low)
        .map(|high| {
            (0..1_usize << low).map(|mask| by_size[high + mask.count_ones() as usize]).collect()
        })
        .collect();

    let mut by_low_mask = vec![0.0; 1 << low];
    let mut by_high_mask = Vec::with_capacity(values.len() >> low);
    let mut weighted = vec![0.0; 1 << low];
    for (high_mask, chunk) in values.chunks_exact(1 << low).enumerate() {
        let weights = &weights[high_mask.count_ones() as usize];
        for (((sum, weighted), &value), weight) in
            by_low_mask.iter_mut().zip(&mut weighted).zip(chunk).zip(weights)
        {
            *weighted = value.into() * weight;
            *sum += *weighted;
        }
        by_high_mask.push(ndarray::aview1(&weighted).sum());
    }

    let mut shares = sums_by_bit(by_low_mask);
    shares.extend(sums_by_bit(by_high_mask));
    let common = (shares.iter().sum::<f64>() - gain) / players as f64;
    shares.iter().map(|share| share - common).collect()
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
