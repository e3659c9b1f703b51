//! Shapley values from sampled coalitions: Kernel SHAP's weighted least squares, with each
//! coalition paired with its complement (Covert and Lee, AISTATS 2021).
//!
//! Writing φ = gain / n + ψ with Σψ = 0 builds in efficiency. A pair then gives one equation,
//!
//! (v(S) - v(not S) + gain) / 2 - gain |S| / n = Σ ψᵢ (1[i in S] - |S| / n).
//!
//! The n single players are always included, at their exact kernel weight, which keeps the system
//! solvable. Standard errors are the sandwich estimate over the sampled pairs, with each residual
//! corrected for its leverage.

use std::ops::Range;

use linfa_linalg::cholesky::InverseC;
use ndarray::{Array1, Array2, Axis};

use crate::engine::Coalitions;
use crate::math::random::{RngExt, SliceRandom, seeded};

/// With fewer than this many sampled pairs per player, the standard errors are unreliable.
const MIN_PAIRS_PER_PLAYER: usize = 2;

/// Equations that are held in memory at a time.
const CHUNK: usize = 4096;

pub(super) struct Sample {
    /// Each at an even index, followed by its complement. The single players come first.
    pub coalitions: Coalitions,
    inputs: usize,
    players: Vec<usize>,
    /// The kernel's weight on all the coalitions that the drawn ones stand for.
    drawn_mass: f64,
}

/// Whether a budget of `samples` coalitions is enough to evaluate them all.
pub(super) fn covers(samples: usize, players: usize) -> bool {
    players < 4 || (players < 31 && samples >= (1 << players) - 2)
}

fn kernel(size: usize, players: usize) -> f64 {
    1.0 / (size * (players - size)) as f64
}

impl Sample {
    /// Needs at least four `players` among the `inputs`. Each `round` is an independent sample.
    pub fn new(inputs: usize, players: &[usize], samples: usize, round: usize) -> Self {
        let n = players.len();
        let drawn = (samples / 2).saturating_sub(n).max(MIN_PAIRS_PER_PLAYER * n);
        let cumulative: Vec<f64> = (2..=n - 2)
            .scan(0.0, |mass, size| {
                *mass += kernel(size, n);
                Some(*mass)
            })
            .collect();
        let drawn_mass = cumulative[cumulative.len() - 1];

        let mut rng = seeded(0, round);
        let mut coalitions = Coalitions::empty(inputs, 2 * (n + drawn));
        let mut order = players.to_vec();
        for pair in 0..n + drawn {
            let members = if pair < n {
                pair..pair + 1
            } else {
                let mass = rng.random::<f64>() * drawn_mass;
                order.shuffle(&mut rng);
                0..2 + cumulative.partition_point(|&below| below < mass)
            };
            for (place, &input) in order.iter().enumerate() {
                coalitions.add(2 * pair + usize::from(!members.contains(&place)), input);
            }
        }
        Self { coalitions, inputs, players: players.to_vec(), drawn_mass }
    }

    /// Each input's value, and its standard error, from each coalition's `worth`. `gain` is
    /// v(all) - v(none).
    pub fn shapley(&self, worth: &[f64], gain: f64) -> [Vec<f64>; 2] {
        let (players, pairs) = (self.players.len(), self.coalitions.count() / 2);
        let (n, drawn) = (players as f64, (pairs - players) as f64);
        let chunks = |from: usize| {
            (from..pairs)
                .step_by(CHUNK)
                .map(|start| self.equations(start..pairs.min(start + CHUNK), worth, gain))
        };
        // The equations say nothing of Σψ. Adding a constant to every entry pins it at 0.
        let (mut products, mut sums) =
            (Array2::from_elem((players, players), 1.0 / n), Array1::zeros(players));
        for (design, targets) in chunks(0) {
            products += &design.t().dot(&design);
            sums += &targets.dot(&design);
        }
        let inverse =
            products.invc().expect("the single players alone make the matrix positive definite");
        let deviations = inverse.dot(&sums);

        // How far each drawn pair pulls each value.
        let (mut total, mut squares) =
            (Array1::<f64>::zeros(players), Array1::<f64>::zeros(players));
        for (design, targets) in chunks(players) {
            let influence = design.dot(&inverse);
            let leverages = (&influence * &design).sum_axis(Axis(1));
            let residuals = (targets - design.dot(&deviations)) / (1.0 - leverages);
            let pulls = influence * residuals.insert_axis(Axis(1));
            total += &pulls.sum_axis(Axis(0));
            squares += &(&pulls * &pulls).sum_axis(Axis(0));
        }
        let variances = (squares - &total * &total / drawn) * (drawn / (drawn - 1.0));
        [deviations + gain / n, variances.mapv(|variance| variance.max(0.0).sqrt())].map(
            |by_player| {
                let mut by_input = vec![0.0; self.inputs];
                self.players
                    .iter()
                    .zip(by_player)
                    .for_each(|(&input, value)| by_input[input] = value);
                by_input
            },
        )
    }

    /// The two sides of these pairs' equations, each of which carries the root of its weight.
    fn equations(
        &self,
        pairs: Range<usize>,
        worth: &[f64],
        gain: f64,
    ) -> (Array2<f64>, Array1<f64>) {
        let players = self.players.len();
        let (n, drawn) = (players as f64, (self.coalitions.count() / 2 - players) as f64);
        let (mut design, mut targets) = (Array2::zeros((pairs.len(), players)), Vec::new());
        for (pair, mut equation) in pairs.zip(design.rows_mut()) {
            for (cell, &input) in equation.iter_mut().zip(&self.players) {
                *cell = f64::from(self.coalitions.holds(2 * pair, input));
            }
            let weight =
                if pair < players { 2.0 * kernel(1, players) / n } else { self.drawn_mass / drawn };
            let (share, root) = (equation.sum() / n, weight.sqrt());
            targets
                .push(root * ((worth[2 * pair] - worth[2 * pair + 1] + gain) / 2.0 - gain * share));
            equation.mapv_inplace(|is_in| root * (is_in - share));
        }
        (design, targets.into())
    }
}
