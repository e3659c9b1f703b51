//! A linear machine, by Newton's method on a hinge whose corner is rounded over a narrow band of
//! margins (Chapelle, Neural Computation 2007). Only the rows in the band bend the objective, so
//! conjugate gradients find each step from those few, and time grows in step with the rows.
//!
//! The band is narrowed in stages. Its last width leaves decisions within about that much of the
//! exact machine's. Where that has w = 0, as it often does for rare events, this one still ranks.

use ndarray::{Array1, ArrayView2, Zip, aview1};
use riskglass_core::math::mean;
use riskglass_core::predictor::instances::coordinate;

use super::Machine;
use crate::linalg::columns::{CHUNK, Columns, add_scaled, dot};

/// Each stage's width, and the share of it by which Newton's step may move a margin at the end.
const STAGES: [(f64, f64); 5] =
    [(1.0, 0.5), (1.0 / 4.0, 0.5), (1.0 / 16.0, 0.5), (1.0 / 64.0, 0.5), (1.0 / 256.0, 0.05)];
/// For each stage.
const MAX_ITERATIONS: usize = 300;
const MAX_CONJUGATE_STEPS: usize = 200;
/// The share of the gradient that Newton's equations may leave unsolved.
const RESIDUAL: f64 = 0.05;
/// A line search ends when the slope is this share of what it was.
const FLAT: f64 = 0.05;
const MAX_TRIALS: usize = 100;

pub(super) struct Problem {
    signs: Array1<f64>,
    /// A column for each row: a 1 for the bias and then its features, all times its sign.
    rows: Columns,
    features: usize,
}

/// A fit under way. Its sums are in `f64`, so that rounding in the steps does not build up.
struct Fit<'a> {
    rows: &'a Columns,
    costs: &'a [f64],
    /// The bias, then the features' coefficients, then zeros to fill a column.
    weights: Array1<f64>,
    /// Each row's y f.
    margins: Array1<f64>,
    /// How hard each row pulls on the weights, up to its cost.
    pulls: Vec<f64>,
    /// Σ pull × row, which the coefficients equal at the optimum.
    pulled: Array1<f64>,
}

impl Problem {
    pub fn new(values: ArrayView2<f64>, signs: Vec<f64>) -> Self {
        let (count, features) = values.dim();
        let mut rows = Columns::zeros(count, (1 + features).next_multiple_of(CHUNK));
        for (row, (values, sign)) in values.outer_iter().zip(&signs).enumerate() {
            let values = [&1.0].into_iter().chain(values);
            rows[row].iter_mut().zip(values).for_each(|(cell, x)| *cell = coordinate(sign * x));
        }
        Self { signs: signs.into(), rows, features }
    }

    /// The machine, and its decision for every row.
    pub fn solve(&self, costs: &[f64]) -> (Machine, Vec<f64>) {
        let (count, height) = (costs.len(), self.rows[0].len());
        let mut fit = Fit {
            rows: &self.rows,
            costs,
            weights: Array1::zeros(height),
            margins: Array1::zeros(count),
            pulls: vec![0.0; count],
            pulled: Array1::zeros(height),
        };
        let [.., has_converged] = STAGES.map(|(width, tolerance)| {
            (0..MAX_ITERATIONS).any(|_| fit.step(width) < tolerance * width)
        });
        let machine = Machine {
            coefficients: fit.weights.iter().copied().skip(1).take(self.features).collect(),
            bias: fit.weights[0],
            stopped_at: (!has_converged).then_some(MAX_ITERATIONS),
        };
        (machine, (fit.margins * &self.signs).to_vec())
    }
}

/// The share of its cost with which a row pulls: 1 below the band, and 0 above it.
fn share(margin: f64, width: f64) -> f64 {
    (0.5 + (1.0 - margin) / width).clamp(0.0, 1.0)
}

/// The weights that are penalised, with 0 for the bias.
fn penalised(weights: &Array1<f64>) -> Array1<f64> {
    let mut penalised = weights.clone();
    penalised[0] = 0.0;
    penalised
}

impl Fit<'_> {
    /// Takes one step, and gives the most that Newton's would have moved a margin.
    fn step(&mut self, width: f64) -> f64 {
        let mut band = Vec::new();
        for (row, (pull, &cost)) in self.pulls.iter_mut().zip(self.costs).enumerate() {
            let new = cost * share(self.margins[row], width);
            if new != *pull {
                let more = new - std::mem::replace(pull, new);
                self.pulled
                    .zip_mut_with(&aview1(&self.rows[row]), |sum, &x| *sum += more * f64::from(x));
            }
            if new > 0.0 && new < cost {
                band.push(row);
            }
        }
        let single = self.newton(&self.pulled - penalised(&self.weights), &band, width);
        let mut changes = Array1::zeros(self.costs.len());
        self.rows.dots(0..self.costs.len(), &single, |row, change| changes[row] = change);
        let direction = aview1(&single).mapv(f64::from);
        let length = self.search(&direction, &changes, width);
        self.weights.scaled_add(length, &direction);
        self.margins.scaled_add(length, &changes);
        changes.fold(0.0, |most, change| change.abs().max(most))
    }

    /// Solves Hessian × direction = `descent`, by conjugate gradients.
    fn newton(&self, descent: Array1<f64>, band: &[usize], width: f64) -> Vec<f32> {
        // With no row in the band, nothing else would bend the objective along the bias.
        let damping = mean(self.costs.iter().copied()) as f32;
        let times_hessian = |vector: &[f32]| {
            let (mut product, mut terms) = (vector.to_vec(), Vec::with_capacity(band.len()));
            product[0] *= damping;
            self.rows.dots(band.iter().copied(), vector, |at, along| {
                terms.push((band[at], self.costs[band[at]] / width * along));
            });
            self.rows.add_to(&mut product, terms.into_iter());
            product
        };
        let mut residual: Vec<f32> = descent.iter().map(|&x| x as f32).collect();
        let (mut direction, mut conjugate) = (vec![0.0; residual.len()], residual.clone());
        let mut size = dot(&residual, &residual);
        let enough = size * RESIDUAL * RESIDUAL;
        for _ in 0..MAX_CONJUGATE_STEPS {
            let product = times_hessian(&conjugate);
            let bend = dot(&conjugate, &product);
            if size <= enough || bend <= 0.0 {
                break;
            }
            add_scaled(&mut direction, size / bend, &conjugate);
            add_scaled(&mut residual, -size / bend, &product);
            let before = std::mem::replace(&mut size, dot(&residual, &residual));
            let kept = (size / before) as f32;
            conjugate.iter_mut().zip(&residual).for_each(|(x, residual)| *x = residual + kept * *x);
        }
        direction
    }

    /// How far to go along `direction`, which changes the margins by `changes`.
    fn search(&self, direction: &Array1<f64>, changes: &Array1<f64>, width: f64) -> f64 {
        let own = penalised(direction);
        let (start, bend) = (own.dot(&self.weights), own.dot(&own));
        let slope = |length: f64| {
            Zip::from(&self.margins).and(changes).and(aview1(self.costs)).fold(
                start + length * bend,
                |slope, margin, change, cost| {
                    slope - cost * change * share(margin + length * change, width)
                },
            )
        };
        let flat = FLAT * slope(0.0).abs();
        let (mut short, mut long, mut length) = (0.0, f64::INFINITY, 1.0);
        for _ in 0..MAX_TRIALS {
            match slope(length) {
                slope if slope < -flat => short = length,
                slope if slope > flat => long = length,
                _ => return length,
            }
            length = (2.0 * length).min((short + long) / 2.0);
        }
        short
    }
}
