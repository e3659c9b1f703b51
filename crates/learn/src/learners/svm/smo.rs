//! Sequential minimal optimisation, with each pair chosen by second-order information (Fan, Chen
//! and Lin, JMLR 2005). With each row's coefficient β between 0 and y × its cost, it maximises
//!
//! Σ yᵢ βᵢ - ½ Σ βᵢ βⱼ Kᵢⱼ, where Σ β = 0.
//!
//! Unlike LIBSVM, it keeps the gradient in `f32` SIMD lanes and never shrinks the problem. So rows
//! that are left out get their decisions for nothing.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

use super::Machine;
use super::cache::Cache;

const LANES: usize = 8;
/// It stops when no pair's gradients differ by this much, as LIBSVM does.
const TOLERANCE: f32 = 1e-3;
const MAX_ITERATIONS: usize = 200_000;
/// For a pair of equal rows, along which the objective is straight.
const MIN_CURVATURE: f32 = 1e-12;
/// Added to a gradient, this keeps its row from being chosen.
const BARRED: f32 = f32::NEG_INFINITY;

/// The `f32` lists are filled to whole vectors with barred rows.
struct Dual {
    coefficients: Vec<f64>,
    bounds: Vec<[f64; 2]>,
    /// yᵢ - Σ βⱼ Kᵢⱼ.
    gradient: Vec<f32>,
    /// For falling and for rising: 0 where a coefficient has room to, and otherwise [`BARRED`].
    bars: [Vec<f32>; 2],
    diagonal: Vec<f32>,
}

/// The machine, and its decision for every row.
pub(super) fn solve(cache: &mut Cache, signs: &[f64], costs: &[f64]) -> (Machine, Vec<f64>) {
    let mut dual = Dual::new(signs, costs, &cache.diagonal);
    let has_converged = (0..MAX_ITERATIONS).any(|_| dual.step(cache).is_none());
    let bias = dual.bias();
    let decisions = signs.iter().zip(&dual.gradient).map(|(y, &g)| y - f64::from(g) + bias);
    let stopped_at = (!has_converged).then_some(MAX_ITERATIONS);
    (Machine { coefficients: dual.coefficients, bias, stopped_at }, decisions.collect())
}

impl Dual {
    fn new(signs: &[f64], costs: &[f64], diagonal: &[f32]) -> Self {
        let filled = |mut values: Vec<f32>, filling| {
            values.resize(signs.len().next_multiple_of(LANES), filling);
            values
        };
        let bounds = |(sign, cost): (&f64, &f64)| [(sign * cost).min(0.0), (sign * cost).max(0.0)];
        let mut dual = Self {
            coefficients: vec![0.0; signs.len()],
            bounds: signs.iter().zip(costs).map(bounds).collect(),
            gradient: filled(signs.iter().map(|&sign| sign as f32).collect(), 0.0),
            bars: [(); 2].map(|()| filled(Vec::new(), BARRED)),
            diagonal: filled(diagonal.to_vec(), 0.0),
        };
        (0..signs.len()).for_each(|row| dual.set(row, 0.0));
        dual
    }

    fn set(&mut self, row: usize, coefficient: f64) {
        self.coefficients[row] = coefficient;
        for (bars, bound) in self.bars.iter_mut().zip(self.bounds[row]) {
            bars[row] = if coefficient == bound { BARRED } else { 0.0 };
        }
    }

    /// Raises one coefficient and lowers another by as much, unless no pair is worth it.
    fn step(&mut self, cache: &mut Cache) -> Option<()> {
        let rising = self.steepest_riser()?;
        let with_rising = cache.row(rising);
        let falling = self.best_partner(rising, &with_rising)?;
        let with_falling = cache.row(falling);

        let curvature = self.diagonal[rising] + self.diagonal[falling] - 2.0 * with_rising[falling];
        let best = (self.gradient[rising] - self.gradient[falling]) / curvature.max(MIN_CURVATURE);
        let moves = [(rising, self.bounds[rising][1]), (falling, self.bounds[falling][0])];
        let rooms = moves.map(|(row, bound)| bound - self.coefficients[row]);
        let step = f64::from(best).min(rooms[0]).min(-rooms[1]);
        for ((row, bound), room) in moves.into_iter().zip(rooms) {
            // A coefficient must meet its bound exactly, to be barred there.
            let moved = self.coefficients[row] + step.copysign(room);
            self.set(row, if step < room.abs() { moved } else { bound });
        }
        let changes = with_rising.iter().zip(with_falling.iter());
        dispatch!(Level::new(), _simd => {
            for (gradient, (up, down)) in self.gradient.iter_mut().zip(changes) {
                *gradient -= step as f32 * (up - down);
            }
        });
        Some(())
    }

    /// Of the rows that can rise, the one with the highest gradient.
    fn steepest_riser(&self) -> Option<usize> {
        dispatch!(Level::new(), simd => {
            let mut leaders = Leaders::new(simd);
            for (gradient, bars) in vectors(&self.gradient).zip(vectors(&self.bars[1])) {
                leaders.enter(f32x8::from_slice(simd, gradient) + f32x8::from_slice(simd, bars));
            }
            leaders.winner()
        })
    }

    /// The row whose fall would gain the most, if any falls short by the tolerance.
    fn best_partner(&self, rising: usize, kernel: &[f32]) -> Option<usize> {
        let (own_gradient, own_diagonal) = (self.gradient[rising], self.diagonal[rising]);
        dispatch!(Level::new(), simd => {
            let (mut leaders, mut widest) = (Leaders::new(simd), f32x8::splat(simd, 0.0));
            let least = f32x8::splat(simd, MIN_CURVATURE);
            let slopes = vectors(&self.gradient).zip(vectors(&self.bars[0]));
            let bends = vectors(&self.diagonal).zip(vectors(kernel));
            for ((gradient, bars), (diagonal, kernel)) in slopes.zip(bends) {
                let gap = f32x8::from_slice(simd, bars) + own_gradient - f32x8::from_slice(simd, gradient);
                let curvature = f32x8::from_slice(simd, diagonal) + own_diagonal - f32x8::from_slice(simd, kernel) * 2.0;
                widest = larger(gap, widest);
                leaders.enter(gap * gap.abs() / larger(curvature, least));
            }
            leaders.winner().filter(|_| widest.reduce_max() >= TOLERANCE)
        })
    }

    /// At the optimum, no gradient of a row that can rise is above it, and none of a row that can
    /// fall is below it.
    fn bias(&self) -> f64 {
        let gradients = |way: usize| {
            let free = self.gradient.iter().zip(&self.bars[way]).filter(|(_, bar)| **bar == 0.0);
            free.map(|(&gradient, _)| f64::from(gradient))
        };
        let limits = [gradients(0).reduce(f64::min), gradients(1).reduce(f64::max)];
        riskglass_core::math::mean(limits.into_iter().flatten())
    }
}

#[inline(always)]
fn vectors(values: &[f32]) -> std::slice::Iter<'_, [f32; LANES]> {
    values.as_chunks::<LANES>().0.iter()
}

/// Unlike `max`, this treats NaN alike on every target, and is quick in wasm.
#[inline(always)]
fn larger<S: Simd>(a: f32x8<S>, otherwise: f32x8<S>) -> f32x8<S> {
    a.simd_gt(otherwise).select(a, otherwise)
}

/// The highest value so far in each lane, and which vector it came in.
struct Leaders<S: Simd> {
    values: f32x8<S>,
    vectors: f32x8<S>,
    entered: f32x8<S>,
}

impl<S: Simd> Leaders<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        Self { values: f32x8::splat(simd, BARRED), vectors: zero, entered: zero }
    }

    #[inline(always)]
    fn enter(&mut self, values: f32x8<S>) {
        self.vectors = values.simd_gt(self.values).select(self.entered, self.vectors);
        self.values = larger(values, self.values);
        self.entered += 1.0;
    }

    /// The index of the highest value, unless all were barred.
    #[inline(always)]
    fn winner(&self) -> Option<usize> {
        let top = self.values.reduce_max();
        let lane = self.values.as_slice().iter().position(|&value| value == top && top > BARRED)?;
        Some(self.vectors.as_slice()[lane] as usize * LANES + lane)
    }
}
