//! Proximal Newton steps (Friedman, Hastie and Tibshirani, J Stat Softw 2010): the log loss is
//! replaced by a weighted sum of squares, which is minimised roughly, and the step is halved until
//! it helps. No matrix of features by features is formed, so time and memory are linear in both.

use super::Fit;
use super::least_squares::{LeastSquares, Penalty};
use crate::linalg::columns::{Columns, add_scaled, dot};

const MAX_STEPS: usize = 100;
const MAX_HALVINGS: i32 = 40;
/// A step that promises less log-likelihood than this is the last.
const TOLERANCE: f64 = 1e-6;
/// Keeps a row that is fitted with certainty from being divided by zero.
const MIN_CURVATURE: f32 = 1e-10;

/// Where the sum of squares has its minimum.
struct Step {
    /// The new slopes.
    slopes: Vec<f64>,
    /// What is added to the intercept, and to each row's log-odds.
    shift: f64,
    changes: Vec<f32>,
}

impl Fit {
    /// Goes on from the present coefficients. Returns a doubt if it does not converge.
    pub(super) fn minimise(&mut self, penalty: Penalty) -> Option<String> {
        let mut scratch = Columns::default();
        for _ in 0..MAX_STEPS {
            let step = self.step(penalty, &mut scratch);
            let promise = -self.slope_along(&step, 0.0) - self.penalty_rise(&step, 1.0, penalty);
            // The loss is convex, so its slope at the end of each half bounds its rise there.
            // Slopes keep their precision near the minimum, where differences of losses do not.
            let helps = |&share: &f64| {
                let slopes = self.slope_along(&step, share / 2.0) + self.slope_along(&step, share);
                slopes * share / 2.0 + self.penalty_rise(&step, share, penalty) <= 0.0
            };
            // If no share helps, all that is left is rounding error.
            let share = (0..MAX_HALVINGS).map(|times| libm::scalbn(1.0, -times)).find(helps)?;
            self.slopes = self.slopes_at(&step, share).collect();
            self.intercept += share * step.shift;
            add_scaled(&mut self.scores, share, &step.changes);
            if promise < TOLERANCE {
                return None;
            }
        }
        Some(format!("did not converge in {MAX_STEPS} steps"))
    }

    fn step(&self, penalty: Penalty, columns: &mut Columns) -> Step {
        let (rows, features) = (&self.rows, &self.rows.features);
        let misses = rows.misses(&self.scores);
        let slopes = rows.slopes(&misses);
        let curvature =
            |(miss, weight): (&f32, &f32)| (miss * (1.0 - miss)).max(MIN_CURVATURE) * weight;
        let roots: Vec<f32> =
            misses.iter().zip(&rows.weights).map(curvature).map(f32::sqrt).collect();
        let curvatures: Vec<f32> = roots.iter().map(|root| root * root).collect();
        let total = dot(&roots, &roots);
        let mut residuals: Vec<f32> = slopes
            .iter()
            .zip(&roots)
            .map(|(slope, root)| slope / root.max(f32::MIN_POSITIVE))
            .collect();
        let mut shift = -dot(&residuals, &roots) / total;
        add_scaled(&mut residuals, shift, &roots);

        // The lasso holds a feature at zero until the loss pulls on it harder than the penalty.
        let is_free = |&feature: &usize| {
            self.slopes[feature] != 0.0 || dot(&features[feature], &slopes).abs() > penalty.lasso
        };
        let free: Vec<usize> = (0..features.count()).filter(is_free).collect();
        // Centring by the curvatures takes the intercept out of the problem.
        let centres: Vec<f64> =
            free.iter().map(|&f| dot(&features[f], &curvatures) / total).collect();
        columns.reset(free.len(), rows.height());
        for (column, (&feature, &centre)) in free.iter().zip(&centres).enumerate() {
            for (value, (x, root)) in
                columns[column].iter_mut().zip(features[feature].iter().zip(&roots))
            {
                *value = (x - centre as f32) * root;
            }
        }
        let start = free.iter().map(|&feature| self.slopes[feature]).collect();
        let solution = LeastSquares::new(columns, residuals, start, penalty).solve();

        let (mut slopes, mut changes) = (self.slopes.clone(), vec![0.0; rows.height()]);
        for ((&feature, centre), slope) in free.iter().zip(centres).zip(solution) {
            let change = slope - std::mem::replace(&mut slopes[feature], slope);
            add_scaled(&mut changes, change, &features[feature]);
            shift -= change * centre;
        }
        changes.iter_mut().for_each(|change| *change += shift as f32);
        Step { slopes, shift, changes }
    }

    fn slopes_at(&self, step: &Step, share: f64) -> impl Iterator<Item = f64> {
        self.slopes.iter().zip(&step.slopes).map(move |(old, new)| old + share * (new - old))
    }

    /// The derivative of the loss along a step, after a share of it.
    fn slope_along(&self, step: &Step, share: f64) -> f64 {
        let mut scores = self.scores.clone();
        add_scaled(&mut scores, share, &step.changes);
        dot(&self.rows.slopes(&self.rows.misses(&scores)), &step.changes)
    }

    fn penalty_rise(&self, step: &Step, share: f64, penalty: Penalty) -> f64 {
        let rise = |(new, &old)| penalty.of(new) - penalty.of(old);
        self.slopes_at(step, share).zip(&self.slopes).map(rise).sum()
    }
}
