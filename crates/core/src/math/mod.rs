//! Arithmetic that knows nothing of models, and gives the same bits on every target: scalar functions
//! and quantiles here, with binning, seeded random numbers and SIMD functions beside them.

pub mod binning;
pub(crate) mod normal_table;
pub mod random;
pub(crate) mod simd;

use std::f64::consts::{PI, SQRT_2};

use serde::{Deserialize, Serialize};

/// 90% of a normal distribution lies within this many standard deviations of its mean.
pub const Z_90: f64 = 1.644_853_626_951_472_2;

pub fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-log_odds))
}

pub fn logit(probability: f64) -> f64 {
    libm::log(probability / (1.0 - probability))
}

pub fn normal_density(z: f64) -> f64 {
    libm::exp(-0.5 * z * z) / (2.0 * PI).sqrt()
}

pub fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / SQRT_2)
}

pub fn normal_quantile(probability: f64) -> f64 {
    -SQRT_2 * statrs::function::erf::erfc_inv(2.0 * probability)
}

/// NaN for no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, n), x| (sum + x, n + 1.0));
    sum / count
}

/// The values that are not blank, in ascending order.
pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let known = values.into_iter().filter(|x| !x.is_nan());
    let mut keys: Vec<i64> = known.map(|x| in_order(x.to_bits() as i64)).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| f64::from_bits(in_order(key) as u64)).collect()
}

/// From a float's bits to a whole number that sorts as [`f64::total_cmp`] has it, and back. Whole
/// numbers sort in half the time.
#[inline]
fn in_order(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

/// Each of the indexes once, in ascending order.
pub fn distinct(indexes: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut indexes: Vec<usize> = indexes.into_iter().collect();
    indexes.sort_unstable();
    indexes.dedup();
    indexes
}

/// The indexes of `keys`, smallest key first. Ties keep their order.
pub fn ascending(keys: &[f64]) -> Vec<usize> {
    let key = |key: &f64| in_order(key.to_bits() as i64);
    let mut order: Vec<(i64, usize)> = keys.iter().map(key).zip(0..).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, index)| index).collect()
}

/// The indexes of `keys`, largest key first. Ties keep their order.
pub fn descending(keys: &[f64]) -> Vec<usize> {
    ascending(&keys.iter().map(|key| -key).collect::<Vec<_>>())
}

/// The indexes of `values`, furthest from zero first. Ties keep their order.
pub fn by_magnitude(values: &[f64]) -> Vec<usize> {
    descending(&values.iter().map(|value| value.abs()).collect::<Vec<_>>())
}

/// The one of the `sorted` values (not empty) that has `share` of the others below it.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[((share * sorted.len() as f64) as usize).min(sorted.len() - 1)]
}

/// The same interpolated between two values, as R and numpy report it.
pub fn interpolated_quantile(sorted: &[f64], share: f64) -> f64 {
    let position = share * (sorted.len() - 1) as f64;
    let [below, above] = [position.floor(), position.ceil()]
        .map(|index| sorted[(index as usize).min(sorted.len() - 1)]);
    if below == above { below } else { below + position.fract() * (above - below) }
}

/// The indexes of the two neighbouring `knots` (ascending, not empty) around `value`, and its share
/// of the way between them. Beyond the outer knots the share stops at 0 or 1, unless it `extrapolates`.
pub fn locate(knots: &[f64], value: f64, extrapolates: bool) -> ([usize; 2], f64) {
    // Far enough for any real value, and small enough that nothing overflows.
    const MAX_REACH: f64 = 1e6;
    if knots.len() == 1 {
        return ([0, 0], 0.0);
    }
    let above = knots.partition_point(|&knot| knot <= value).clamp(1, knots.len() - 1);
    let [low, high, value] = [knots[above - 1], knots[above], value].map(|x| x / 2.0);
    let share = (value - low) / (high - low).max(f64::MIN_POSITIVE);
    let reach = if extrapolates { MAX_REACH } else { 0.0 };
    ([above - 1, above], share.clamp(-reach, 1.0 + reach))
}

/// The least of 1, 2 or 5 times a power of ten that is at least `least`, which is positive.
pub fn round_step(least: f64) -> f64 {
    let power = libm::exp10(libm::log10(least).floor());
    [1.0, 2.0, 5.0]
        .map(|digit| digit * power)
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

/// Includes both ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

impl Range {
    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}
