//! Gradients and weights in fixed point.
//!
//! Sums of whole numbers are exact and the same in any order, so one histogram can be taken from
//! another without leaving dust in its empty bins. And one addition serves both numbers.

use std::iter::Sum;
use std::ops::{AddAssign, Sub};

/// A tree's gradients and weights are scaled so that neither adds up to more than this many bits.
const BITS: i32 = 30;

/// What one row asks of a tree: a value of `gradient / weight`.
#[derive(Clone, Copy)]
pub struct Target {
    pub row: u32,
    pub gradient: f64,
    /// Not negative.
    pub weight: f64,
}

/// A gradient in the high half, and a weight in the low.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Sums(pub i64);

#[derive(Clone, Copy, Default)]
pub(super) struct Case {
    pub row: u32,
    pub sums: Sums,
}

impl Sums {
    pub fn gradient(self) -> i32 {
        (self.0 >> 32) as i32
    }

    pub fn weight(self) -> i32 {
        self.0 as i32
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn value(self) -> f32 {
        self.gradient() as f32 / self.weight().max(1) as f32
    }

    pub fn has_value_of(self, other: Self) -> bool {
        let cross = |a: Self, b: Self| i64::from(a.gradient()) * i64::from(b.weight());
        cross(self, other) == cross(other, self)
    }
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Sum for Sums {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        Self(parts.map(|part| part.0).sum())
    }
}

/// The targets that were drawn, each multiplied by its `draws`, and what a weight of 1 became.
/// That is a power of two, so whole weights stay exact.
pub(super) fn cases(targets: &[Target], draws: &[u32]) -> (Vec<Case>, f64) {
    let drawn = || targets.iter().zip(draws).map(|(target, &draws)| (target, f64::from(draws)));
    let size = |target: &Target| target.gradient.abs().max(target.weight);
    let (_, bits) = libm::frexp(drawn().map(|(target, draws)| size(target) * draws).sum());
    let unit = libm::ldexp(1.0, (BITS - bits).min(f64::MAX_EXP / 2));
    let (mut cases, mut count) = (vec![Case::default(); targets.len()], 0);
    for (target, draws) in drawn() {
        let whole = |part: f64| i64::from((part * draws * unit) as i32);
        let sums = Sums((whole(target.gradient) << 32) + whole(target.weight));
        cases[count] = Case { row: target.row, sums };
        count += usize::from(draws > 0.0);
    }
    cases.truncate(count);
    (cases, unit)
}
