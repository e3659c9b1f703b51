//! Predictors that are a function of a few sums: hazards, and formulas. The sums are scored as any
//! member is, and then combined here.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

use crate::math::simd::{LANES, exp, limited};
use crate::predictor::Predictor;
use crate::predictor::formula::Formula;
use crate::predictor::hazards::{LIMIT, chances};

pub(super) enum Composition {
    /// With the pieces up to the horizon.
    Hazards(Vec<[f64; 2]>),
    Formula(Formula),
}

impl Composition {
    /// With its sums. `None` for a predictor of another family.
    pub fn of(predictor: &Predictor) -> Option<(Self, Vec<Predictor>)> {
        match predictor {
            Predictor::Hazards(hazards) => Some((
                Self::Hazards(hazards.pieces()),
                predictor.readers().into_iter().cloned().collect(),
            )),
            Predictor::Formula(formula) => Some((
                Self::Formula(formula.clone()),
                formula.sums.iter().cloned().map(Predictor::Linear).collect(),
            )),
            _ => None,
        }
    }

    /// The log-odds of each row, given each sum's values.
    pub fn scores(&self, by_sum: &[Vec<f64>]) -> Vec<f64> {
        let rows = 0..by_sum[0].len();
        match self {
            Self::Hazards(pieces) => {
                let scores = |row: usize| [by_sum[0][row], by_sum[by_sum.len() - 1][row]];
                rows.map(|row| chances(pieces, scores(row)).log_odds()).collect()
            }
            Self::Formula(formula) => {
                let mut values = Vec::new();
                rows.map(|row| formula.log_odds_from(|sum| by_sum[sum][row], &mut values)).collect()
            }
        }
    }

    /// The same to the precision of an `f32`, which is enough for coalitions and much quicker.
    pub fn coalition_scores(&self, by_sum: &[Vec<f64>]) -> Vec<f64> {
        let Self::Hazards(pieces) = self else { return self.scores(by_sum) };
        let count = by_sum[0].len();
        let [mut own, other] = [0, by_sum.len() - 1].map(|sum| {
            let mut scores: Vec<f32> = by_sum[sum].iter().map(|&score| score as f32).collect();
            scores.resize(count.next_multiple_of(LANES), 0.0);
            scores
        });
        let pieces: Vec<[f32; 2]> =
            pieces.iter().map(|piece| piece.map(|hazard| hazard as f32)).collect();
        dispatch!(Level::new(), simd => {
            for (own, other) in own.as_chunks_mut::<LANES>().0.iter_mut().zip(other.as_chunks::<LANES>().0) {
                odds(simd, &pieces, [f32x8::from_slice(simd, own), f32x8::from_slice(simd, other)]).store_slice(own);
            }
        });
        own[..count].iter().map(|&odds| f64::from(libm::logf(odds)).clamp(-LIMIT, LIMIT)).collect()
    }
}

/// As [`chances`] gives them, for eight pairs of scores.
#[inline(always)]
fn odds<S: Simd>(simd: S, pieces: &[[f32; 2]], [own, other]: [f32x8<S>; 2]) -> f32x8<S> {
    /// Below this hazard, 1 − exp(−hazard) loses too many digits, and its series is used.
    const SMALL: f32 = 0.06;
    let (own, other) = (exp(limited(own, LIMIT as f32)), exp(limited(other, LIMIT as f32)));
    let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
    let (mut event, mut competing, mut neither) = (zero, zero, one);
    for piece in pieces {
        let (a, b) = (own * piece[0], other * piece[1]);
        let hazard = a + b;
        let staying = exp(zero - hazard);
        let series = ((hazard * (-1.0 / 24.0) + 1.0 / 6.0) * hazard - 0.5) * hazard + 1.0;
        let leaving = neither * hazard.simd_lt(SMALL).select(series, (one - staying) / hazard);
        event += a * leaving;
        competing += b * leaving;
        neither *= staying;
    }
    event / (competing + neither)
}
