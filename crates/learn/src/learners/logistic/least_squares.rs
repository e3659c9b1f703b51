//! Roughly minimises ½ |residuals + columns × change|² + the penalty on the coefficients.
//!
//! Coordinate descent finds which coefficients the lasso sets to zero, but crawls where columns
//! are correlated. Conjugate gradients do not crawl, but need the signs fixed. So the two take
//! turns, much as in Moré and Toraldo (SIAM J Optim 1991).

use crate::linalg::columns::{Columns, add_scaled, dot};

const MAX_TURNS: usize = 30;
const MAX_CONJUGATE_STEPS: usize = 100;
/// It stops when a sweep would gain this share of what the first did.
const ROUGHNESS: f64 = 0.01;
/// Or this much, below which it would chase rounding errors.
const NEGLIGIBLE: f64 = 1e-8;

#[derive(Clone, Copy)]
pub(super) struct Penalty {
    pub ridge: f64,
    pub lasso: f64,
}

impl Penalty {
    pub fn of(self, coefficient: f64) -> f64 {
        self.ridge * coefficient * coefficient / 2.0 + self.lasso * coefficient.abs()
    }

    /// Not defined at zero.
    fn slope(self, coefficient: f64) -> f64 {
        self.ridge * coefficient + self.lasso.copysign(coefficient)
    }
}

pub(super) struct LeastSquares<'a> {
    columns: &'a Columns,
    /// In step with the coefficients.
    residuals: Vec<f32>,
    coefficients: Vec<f64>,
    /// The second derivative by each coefficient. It is positive.
    curvatures: Vec<f64>,
    penalty: Penalty,
}

impl<'a> LeastSquares<'a> {
    pub fn new(
        columns: &'a Columns,
        residuals: Vec<f32>,
        coefficients: Vec<f64>,
        penalty: Penalty,
    ) -> Self {
        let curvature = |at| (dot(&columns[at], &columns[at]) + penalty.ridge).max(1e-20);
        let curvatures = (0..coefficients.len()).map(curvature).collect();
        Self { columns, residuals, coefficients, curvatures, penalty }
    }

    pub fn solve(mut self) -> Vec<f64> {
        let enough = (ROUGHNESS * self.sweep()).max(NEGLIGIBLE);
        for _ in 0..MAX_TURNS {
            if self.conjugate_gradients(enough) && self.penalty.lasso == 0.0
                || self.sweep() <= enough
            {
                break;
            }
        }
        self.coefficients
    }

    /// Moves each coefficient in turn to its best value. Returns about twice the gain.
    fn sweep(&mut self) -> f64 {
        let mut gain = 0.0;
        for (at, coefficient) in self.coefficients.iter_mut().enumerate() {
            let (column, curvature) = (&self.columns[at], self.curvatures[at]);
            let pull =
                (curvature - self.penalty.ridge) * *coefficient - dot(column, &self.residuals);
            let best = (pull.abs() - self.penalty.lasso).max(0.0).copysign(pull) / curvature;
            let change = best - std::mem::replace(coefficient, best);
            if change != 0.0 {
                add_scaled(&mut self.residuals, change, column);
                gain += curvature * change * change;
            }
        }
        gain
    }

    /// Moves the coefficients that are not zero, until a sweep would gain under `enough`. Returns
    /// false if it stops sooner, because one has reached the lasso's corner.
    fn conjugate_gradients(&mut self, enough: f64) -> bool {
        let Self { columns, residuals, coefficients, curvatures, penalty } = self;
        let moving: Vec<usize> =
            (0..coefficients.len()).filter(|&at| coefficients[at] != 0.0).collect();
        let (mut downhill, mut direction) = (vec![0.0; moving.len()], vec![0.0; moving.len()]);
        let mut last_promise = f64::INFINITY;
        for _ in 0..MAX_CONJUGATE_STEPS {
            let mut promise = 0.0;
            columns.dots(moving.iter().copied(), residuals, |position, slope| {
                let at = moving[position];
                let slope = slope + penalty.slope(coefficients[at]);
                downhill[position] = -slope / curvatures[at];
                promise -= slope * downhill[position];
            });
            if promise <= enough {
                break;
            }
            let carried = promise / std::mem::replace(&mut last_promise, promise);
            direction.iter_mut().zip(&downhill).for_each(|(old, new)| *old = new + carried * *old);
            let moves = || moving.iter().copied().zip(direction.iter().copied());
            let mut changes = vec![0.0; residuals.len()];
            columns.add_to(&mut changes, moves());
            let squares: f64 = direction.iter().map(|x| x * x).sum();
            let best = promise / (dot(&changes, &changes) + penalty.ridge * squares);

            let to_zero = moves().map(|(at, speed)| (at, -coefficients[at] / speed));
            let corner = to_zero
                .filter(|&(_, length)| penalty.lasso > 0.0 && 0.0 < length && length <= best)
                .min_by(|a, b| a.1.total_cmp(&b.1));
            let length = corner.map_or(best, |(_, length)| length);
            moves().for_each(|(at, speed)| coefficients[at] += length * speed);
            add_scaled(residuals, length, &changes);
            if let Some((at, _)) = corner {
                coefficients[at] = 0.0;
                return false;
            }
        }
        true
    }
}
