//! A ridge penalty for a regression with other functions than the smooth fit's own.
//!
//! The smooth fit says how much to shrink each block against the others, and cross-validation says
//! how much to shrink them all.

use riskglass_core::math::descending;

use super::basis::Basis;
use super::fit::Fit;
use super::folds::Sums;
use super::{FOLDS, Outcomes};
use crate::linalg::cholesky::Cholesky;

/// What the penalties may be multiplied by. Among equals, the first is taken.
const STRENGTHS: [f64; 7] = [1.0, 2.0, 0.5, 4.0, 0.25, 8.0, 16.0];

/// The functions of one term.
pub(crate) struct Block {
    /// Centred, each scaled to the effect that is expected of it, and padded to whole chunks.
    pub columns: Vec<Vec<f32>>,
    /// How many of them, at the end, are bends.
    pub bends: usize,
}

/// One for each column.
pub(crate) fn cross_validated_penalties(blocks: Vec<Block>, outcomes: &Outcomes) -> Vec<f64> {
    let basis = |Block { columns, bends }| Basis {
        knots: Vec::new(),
        functions: Vec::new(),
        columns,
        bends,
    };
    let bases: Vec<Basis> = blocks.into_iter().map(basis).collect();
    let fit = Fit::new(bases.iter().collect(), outcomes);
    let (penalties, columns) = (fit.penalties(), fit.columns().collect::<Vec<_>>());
    let folds: Vec<Sums> =
        (0..FOLDS).map(|fold| Sums::of_fold(&columns, outcomes, &fit.scores, fold)).collect();

    let mut gains = [0.0; STRENGTHS.len()];
    for (fold, held_out) in folds.iter().enumerate() {
        let others = Sums::without(&folds, fold);
        for (gain, strength) in gains.iter_mut().zip(STRENGTHS) {
            let penalty = |at: usize| strength * penalties[at];
            let precision = Cholesky::new(penalties.len(), |a, b| {
                others.information[[a, b]] + if a == b { penalty(a) } else { 0.0 }
            });
            let downhill: Vec<f64> = (0..penalties.len())
                .map(|at| others.slopes[at] - penalty(at) * fit.coefficients[at])
                .collect();
            *gain += held_out.gain(&precision.solve(&downhill));
        }
    }
    let best = STRENGTHS[descending(&gains)[0]];
    penalties[1..].iter().map(|penalty| best * penalty).collect()
}
