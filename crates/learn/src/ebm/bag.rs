//! One outer bag's rows, and the two loops over them in which training spends its time.
//!
//! Each row keeps the odds against its own class. A step then multiplies the odds, and the
//! gradient needs one division and no `exp`.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use riskglass_core::random::{Rng, hold_out};

use super::Sample;
use super::split::{Sums, Update};

const LANES: usize = 8;
/// Neighbouring rows add to different copies of a small histogram, so that rows in the same cell
/// do not wait for each other.
const COPIES: usize = 4;
const MAX_COPIED_CELLS: usize = 300;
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
            layout.cells.chunks_exact(COPIES).zip(self.slopes.chunks_exact(COPIES))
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

    /// Adds an update to every row's log-odds.
    pub fn apply(&mut self, layout: &Layout, update: &Update) {
        for (class, sign) in [(0, 1.0), (1, -1.0)] {
            update.paint(
                &mut self.factors[..],
                |step| libm::expf(sign * step),
                |factor, value| *factor = value,
            );
            for range in [self.part(class), self.part(2 + class)] {
                let factors = &*self.factors;
                let rows = self.odds[range.clone()]
                    .chunks_exact_mut(LANES)
                    .zip(layout.cells[range].chunks_exact(LANES));
                dispatch!(Level::new(), simd => for (odds, cells) in rows {
                    let factors = f32x8::from_fn(simd, |lane| factors[usize::from(cells[lane])]);
                    // Separable rows would otherwise drift into denormals and infinity.
                    (f32x8::from_slice(simd, odds) * factors).max(1e-15).min(1e15).store_slice(odds);
                });
            }
        }
        self.refresh();
    }

    /// Brings `slopes` into step with `odds`.
    pub fn refresh(&mut self) {
        for (class, sign) in [(0, -1.0), (1, 1.0)] {
            let range = self.part(class);
            let rows = self.odds[range.clone()]
                .chunks_exact(LANES)
                .zip(self.weights[range.clone()].chunks_exact(LANES));
            let slopes = self.slopes[range].as_flattened_mut().chunks_exact_mut(2 * LANES);
            dispatch!(Level::new(), simd => for ((odds, weights), slopes) in rows.zip(slopes) {
                let odds = f32x8::from_slice(simd, odds);
                let right = f32x8::splat(simd, 1.0) / (odds + 1.0);
                let wrong = odds * right * f32x8::from_slice(simd, weights);
                let (first, second) = (wrong * sign).interleave(wrong * right);
                first.store_slice(&mut slopes[..LANES]);
                second.store_slice(&mut slopes[LANES..]);
            });
        }
    }

    /// The log loss summed over the held-out rows.
    pub fn held_out_loss(&self) -> f64 {
        let held = self.ends[1]..;
        let loss = |(odds, weight): (&f32, &f32)| f64::from(weight * libm::logf(1.0 + odds));
        self.odds[held.clone()].iter().zip(&self.weights[held]).map(loss).sum()
    }
}
