//! One outer bag's rows, and the loops over them in which training spends its time.
//!
//! Each row keeps the odds against its own class. A step then multiplies the odds, and the
//! gradient needs one division and no `exp`.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};
use riskglass_core::math::random::{Rng, hold_out};

use super::split::{Sums, Update};
use crate::data::Sample;

const LANES: usize = 8;
/// Neighbouring rows add to different copies of a small histogram, so that rows in the same cell
/// do not wait for each other.
const COPIES: usize = 4;
const MAX_COPIED_CELLS: usize = 300;
const ODDS_LIMITS: [i32; 2] = [1e-15_f32.to_bits() as i32, 1e15_f32.to_bits() as i32];
/// So many of the greatest odds can be multiplied in an `f64`.
const PRODUCT: usize = 16;
/// Indexed by a `u16`, so that the loops need no bounds checks.
type Lookup<T> = Box<[T; 1 << 16]>;

pub(super) struct Bag {
    /// Fitted non-events, fitted events, held-out non-events, held-out events. Each part is
    /// padded to whole SIMD vectors with rows of no weight.
    pub rows: Vec<usize>,
    /// Where each of those parts ends.
    ends: [usize; 4],
    /// Their mean is 1, so that limits on sums do not depend on the weights' scale.
    weights: Vec<f32>,
    pub odds: Vec<f32>,
    /// Each fitted row's gradient and curvature, in step with `odds`.
    slopes: Vec<[f32; 2]>,
    pub rng: Rng,
    histogram: Lookup<[f32; 2]>,
    factors: Lookup<f32>,
}

/// Where a bag's rows fall in one term.
pub(super) struct Layout {
    cells: Vec<u16>,
    /// Fitted rows in each cell.
    counts: Vec<f32>,
}

fn lookup<T: Copy + std::fmt::Debug>(value: T) -> Lookup<T> {
    vec![value; 1 << 16].try_into().expect("the lengths are equal")
}

/// One part of a bag, a SIMD vector at a time.
struct Rows<'a> {
    odds: &'a mut [[f32; LANES]],
    weights: &'a [[f32; LANES]],
    /// Held-out rows have none.
    slopes: &'a mut [[f32; 2 * LANES]],
    /// 1 for events, and -1 for the others.
    sign: f32,
}

impl Rows<'_> {
    /// Multiplies each row's odds by its cell's factor, and keeps its slopes in step.
    #[inline(always)]
    fn scale<S: Simd>(
        self,
        simd: S,
        cells: &[[u16; LANES]],
        factors: impl Fn([u16; LANES]) -> f32x8<S>,
    ) {
        let Self { odds, weights, slopes, sign } = self;
        for (at, ((odds, &cells), weights)) in odds.iter_mut().zip(cells).zip(weights).enumerate() {
            // Separable rows would otherwise drift into denormals and infinity. Positive floats
            // sort as their bits do, and wasm compares integers sooner.
            let bits = (f32x8::from_slice(simd, odds) * factors(cells)).bitcast::<i32x8<S>>();
            let new: f32x8<S> = bits.max(ODDS_LIMITS[0]).min(ODDS_LIMITS[1]).bitcast();
            new.store_slice(odds);
            if let Some(slopes) = slopes.get_mut(at) {
                write_slopes(new, weights, sign, slopes);
            }
        }
    }
}

#[inline(always)]
fn write_slopes<S: Simd>(
    odds: f32x8<S>,
    weights: &[f32; LANES],
    sign: f32,
    slopes: &mut [f32; 2 * LANES],
) {
    let right = f32x8::splat(odds.simd, 1.0) / (odds + 1.0);
    let wrong = odds * right * f32x8::from_slice(odds.simd, weights);
    let (first, second) = (wrong * sign).interleave(wrong * right);
    first.store_slice(&mut slopes[..LANES]);
    second.store_slice(&mut slopes[LANES..]);
}

impl Bag {
    pub fn new(sample: Sample, validation_share: f64, mut rng: Rng) -> Self {
        let events: Vec<bool> = sample.rows.iter().map(|&row| sample.events[row]).collect();
        let held = hold_out(&events, validation_share, &mut rng);
        let mean_weight =
            sample.rows.iter().map(|&row| sample.weight(row)).sum::<f64>() / events.len() as f64;
        let (mut rows, mut weights) = (Vec::new(), Vec::new());
        let ends = [(false, false), (false, true), (true, false), (true, true)].map(|part| {
            for at in (0..events.len()).filter(|&at| (held[at], events[at]) == part) {
                rows.push(sample.rows[at]);
                weights.push((sample.weight(sample.rows[at]) / mean_weight) as f32);
            }
            rows.resize(rows.len().next_multiple_of(LANES), sample.rows[0]);
            weights.resize(rows.len(), 0.0);
            rows.len()
        });
        let (odds, slopes) = (vec![1.0; rows.len()], vec![[0.0; 2]; ends[1]]);
        let mut bag = Self {
            rows,
            ends,
            weights,
            odds,
            slopes,
            rng,
            histogram: lookup([0.0; 2]),
            factors: lookup(1.0),
        };

        let [non_events, events] =
            [0, 1].map(|part| bag.weights[bag.part(part)].iter().sum::<f32>().max(1e-6));
        for part in 0..4 {
            let range = bag.part(part);
            bag.odds[range].fill([events / non_events, non_events / events][part % 2]);
        }
        bag.refresh();
        bag
    }

    /// Gives each row its log-odds in `scores`.
    pub fn start_from(&mut self, scores: &[f64]) {
        let [low, high] = ODDS_LIMITS.map(|bits| f32::from_bits(bits as u32));
        for part in 0..4 {
            let sign = if part % 2 == 0 { 1.0 } else { -1.0 };
            for at in self.part(part) {
                self.odds[at] = libm::expf(sign * scores[self.rows[at]] as f32).clamp(low, high);
            }
        }
        self.refresh();
    }

    fn part(&self, part: usize) -> Range<usize> {
        part.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[part]
    }

    /// `cells` has an entry for each of `rows`.
    pub fn layout(&self, cells: Vec<u16>, cell_count: usize) -> Layout {
        let mut counts = vec![0_u32; cell_count];
        for (&cell, &weight) in cells.iter().zip(&self.weights[..self.ends[1]]) {
            counts[usize::from(cell)] += u32::from(weight > 0.0);
        }
        Layout { cells, counts: counts.into_iter().map(|count| count as f32).collect() }
    }

    /// Fills `sums` with the totals of each cell.
    pub fn sum_by_cell(&mut self, layout: &Layout, sums: &mut Vec<Sums>) {
        let cell_count = layout.counts.len();
        let stride = if cell_count <= MAX_COPIED_CELLS { cell_count } else { 0 };
        let histogram = &mut *self.histogram;
        histogram[..cell_count + (COPIES - 1) * stride].fill([0.0; 2]);
        for (cells, slopes) in
            layout.cells.as_chunks::<COPIES>().0.iter().zip(self.slopes.as_chunks::<COPIES>().0)
        {
            for copy in 0..COPIES {
                let total =
                    &mut histogram[usize::from(cells[copy].wrapping_add((copy * stride) as u16))];
                *total = [total[0] + slopes[copy][0], total[1] + slopes[copy][1]];
            }
        }
        let (first, copies) = histogram.split_at_mut(cell_count);
        for copy in copies[..(COPIES - 1) * stride].chunks_exact(cell_count) {
            first
                .as_flattened_mut()
                .iter_mut()
                .zip(copy.as_flattened())
                .for_each(|(total, part)| *total += part);
        }
        sums.clear();
        sums.extend(first.iter().zip(&layout.counts).map(|(&[gradient, curvature], &rows)| Sums {
            gradient,
            curvature,
            rows,
        }));
    }

    /// The totals of the cells below `cut` and of the others, much sooner than each cell's.
    pub fn sum_by_side(&self, layout: &Layout, cut: usize) -> [Sums; 2] {
        let slopes = self.slopes.as_flattened().as_chunks::<{ 2 * LANES }>().0;
        let [left, right]: [[f32; LANES]; 2] = dispatch!(Level::new(), simd => {
            let zero = f32x8::splat(simd, 0.0);
            let (mut left, mut right) = (zero, zero);
            for (cells, slopes) in layout.cells.as_chunks::<LANES>().0.iter().zip(slopes) {
                // All ones for a row on the left, twice over as its slopes are.
                let is_left = (i32x8::from_slice(simd, &cells.map(i32::from)) - cut as i32) >> 31;
                let masks: [i32x8<_>; 2] = is_left.interleave(is_left).into();
                let bits = [0, LANES].map(|at| f32x8::from_slice(simd, &slopes[at..at + LANES]).bitcast::<i32x8<_>>());
                left += (bits[0] & masks[0]).bitcast::<f32x8<_>>() + (bits[1] & masks[1]).bitcast::<f32x8<_>>();
                right += (bits[0] & !masks[0]).bitcast::<f32x8<_>>() + (bits[1] & !masks[1]).bitcast::<f32x8<_>>();
            }
            [left.into(), right.into()]
        });
        let (below, above) = layout.counts.split_at(cut);
        [(left, below), (right, above)].map(|(lanes, counts)| {
            let [gradient, curvature] = [0, 1].map(|first| lanes[first..].iter().step_by(2).sum());
            Sums { gradient, curvature, rows: counts.iter().sum() }
        })
    }

    /// Adds an update to every row's log-odds.
    pub fn apply(&mut self, layout: &Layout, update: &Update) {
        let cut = update.as_cut();
        for (class, sign) in [(0, 1.0), (1, -1.0)] {
            let factor = |step: f32| libm::expf(sign * step);
            if cut.is_none() {
                update.paint(&mut self.factors[..], factor, |factor, value| *factor = value);
            }
            let cut = cut.map(|(cut, steps)| (cut as i32, steps.map(factor)));
            for part in [class, 2 + class] {
                let cells = layout.cells[self.part(part)].as_chunks().0;
                let (rows, factors) = self.rows_of(part);
                dispatch!(Level::new(), simd => match cut {
                    // Comparing is much sooner than looking up.
                    Some((cut, [left, right])) => rows.scale(simd, cells, #[inline(always)] move |cells| {
                        let is_left = i32x8::from_slice(simd, &cells.map(i32::from)).simd_lt(cut);
                        is_left.select(f32x8::splat(simd, left), f32x8::splat(simd, right))
                    }),
                    None => rows.scale(simd, cells, #[inline(always)] move |cells| {
                        f32x8::from_slice(simd, &cells.map(|cell| factors[usize::from(cell)]))
                    }),
                });
            }
        }
    }

    /// Brings `slopes` into step with `odds`.
    pub fn refresh(&mut self) {
        for part in [0, 1] {
            let Rows { odds, weights, slopes, sign } = self.rows_of(part).0;
            dispatch!(Level::new(), simd => for ((odds, weights), slopes) in odds.iter().zip(weights).zip(slopes) {
                write_slopes(f32x8::from_slice(simd, odds), weights, sign, slopes);
            });
        }
    }

    fn rows_of(&mut self, part: usize) -> (Rows<'_>, &[f32; 1 << 16]) {
        let range = self.part(part);
        let slopes = self.slopes.get_mut(range.clone()).unwrap_or_default();
        let rows = Rows {
            odds: self.odds[range.clone()].as_chunks_mut().0,
            weights: self.weights[range].as_chunks().0,
            slopes: slopes.as_flattened_mut().as_chunks_mut().0,
            sign: [-1.0, 1.0][part % 2],
        };
        (rows, &self.factors)
    }

    /// The log loss summed over the held-out rows.
    pub fn held_out_loss(&self) -> f64 {
        let odds = self.odds[self.ends[1]..].chunks(PRODUCT);
        let loss = |(odds, weights): (&[f32], &[f32])| {
            let inverses = odds.iter().map(|&odds| 1.0 + f64::from(odds));
            // Rows of one weight, as most are, share a logarithm.
            if weights.iter().all(|&weight| weight == weights[0]) {
                f64::from(weights[0]) * libm::log(inverses.product())
            } else {
                inverses.zip(weights).map(|(x, &by)| f64::from(by * libm::logf(x as f32))).sum()
            }
        };
        odds.zip(self.weights[self.ends[1]..].chunks(PRODUCT)).map(loss).sum()
    }
}

#[cfg(test)]
mod tests {
    use riskglass_core::math::random::seeded;

    use super::*;

    #[test]
    fn the_shortcuts_match_sums_taken_row_by_row() {
        let rows: Vec<usize> = (0..500).collect();
        let events: Vec<bool> = rows.iter().map(|row| row % 3 == 0).collect();
        let weights: Vec<f64> =
            rows.iter().map(|row| if row % 40 == 0 { 2.5 } else { 1.0 }).collect();
        let sample = Sample { rows: &rows, events: &events, weights: Some(&weights) };
        let mut bag = Bag::new(sample, 0.5, seeded(0, 0));
        bag.odds = bag.rows.iter().map(|&row| (1 + row % 11) as f32 / 4.0).collect();
        bag.refresh();
        let layout = bag.layout(bag.rows.iter().map(|&row| (row % 7) as u16).collect(), 7);

        let mut sides = [[0.0; 3]; 2];
        let mut loss = 0.0;
        for (at, &row) in bag.rows.iter().enumerate().filter(|&(at, _)| bag.weights[at] > 0.0) {
            let (weight, wrong) = (bag.weights[at], bag.odds[at] / (1.0 + bag.odds[at]));
            if at >= bag.ends[1] {
                loss -= f64::from(weight * libm::logf(1.0 - wrong));
                continue;
            }
            let [gradient, curvature, count] = &mut sides[usize::from(row % 7 >= 3)];
            *gradient += weight * if events[row] { wrong } else { -wrong };
            *curvature += weight * wrong * (1.0 - wrong);
            *count += 1.0;
        }
        assert!((bag.held_out_loss() - loss).abs() < 1e-3);
        let found = bag.sum_by_side(&layout, 3).map(|it| [it.gradient, it.curvature, it.rows]);
        for (found, expected) in found.as_flattened().iter().zip(sides.as_flattened()) {
            assert!((found - expected).abs() < 1e-3, "{found}, not {expected}");
        }
    }
}
