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

use linfa_linalg::cholesky::InverseC;
use ndarray::{Array1, Array2, Axis, s};

use crate::random::{RngExt, SliceRandom, seeded};

/// With fewer than this many sampled pairs per player, the standard errors are unreliable.
const MIN_PAIRS_PER_PLAYER: usize = 2;

pub(super) struct Estimate {
    pub values: Vec<f64>,
    pub standard_errors: Vec<f64>,
}

/// Whether a budget of `samples` coalitions is enough to evaluate them all.
pub(super) fn covers(samples: usize, players: usize) -> bool {
    players < 4 || (players < 31 && samples >= (1 << players) - 2)
}

/// `gain` is v(all) - v(none). Needs at least four players.
pub(super) fn shapley(
    players: usize,
    mut value: impl FnMut(&[bool]) -> f64,
    gain: f64,
    samples: usize,
) -> Estimate {
    let n = players as f64;
    let pairs = (samples / 2).saturating_sub(players).max(MIN_PAIRS_PER_PLAYER * players);
    let kernel = |size: usize| 1.0 / (size * (players - size)) as f64;
    let cumulative: Vec<f64> = (2..=players - 2)
        .scan(0.0, |mass, size| {
            *mass += kernel(size);
            Some(*mass)
        })
        .collect();
    let sampled_mass = cumulative[cumulative.len() - 1];

    let mut rng = seeded(0, 0);
    let mut shuffled: Vec<usize> = (0..players).collect();
    // Both sides of each equation carry the root of its weight.
    let mut design = Array2::zeros((players + pairs, players));
    let mut targets = Array1::zeros(players + pairs);
    for (index, mut equation) in design.rows_mut().into_iter().enumerate() {
        let (members, weight) = if index < players {
            (&[index][..], 2.0 * kernel(1) / n)
        } else {
            let mass = rng.random::<f64>() * sampled_mass;
            let size = 2 + cumulative.partition_point(|&below| below < mass);
            shuffled.shuffle(&mut rng);
            (&shuffled[..size], sampled_mass / pairs as f64)
        };
        let mut coalition = vec![false; players];
        members.iter().for_each(|&player| coalition[player] = true);
        let complement: Vec<bool> = coalition.iter().map(|is_in| !is_in).collect();
        let (share, root) = (members.len() as f64 / n, weight.sqrt());
        targets[index] =
            root * ((value(&coalition) - value(&complement) + gain) / 2.0 - gain * share);
        equation.assign(
            &coalition
                .iter()
                .map(|&is_in| root * (f64::from(is_in) - share))
                .collect::<Array1<_>>(),
        );
    }

    // The equations say nothing of Σψ. Adding a constant to every entry pins it at 0.
    let inverse = (design.t().dot(&design) + 1.0 / n).invc();
    let inverse = inverse.expect("the single players alone make the matrix positive definite");
    let influence = design.dot(&inverse);
    let deviations = influence.t().dot(&targets);
    let leverages = (&influence * &design).sum_axis(Axis(1));
    let residuals = (targets - design.dot(&deviations)) / (1.0 - leverages);
    let pulls = (influence * residuals.insert_axis(Axis(1))).slice_move(s![players.., ..]);
    Estimate {
        values: deviations.iter().map(|deviation| gain / n + deviation).collect(),
        standard_errors: pulls
            .std_axis(Axis(0), 1.0)
            .iter()
            .map(|sd| sd * (pairs as f64).sqrt())
            .collect(),
    }
}
