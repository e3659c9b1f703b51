//! Isotonic calibration (Zadrozny and Elkan, KDD 2002): the rising step function that is nearest
//! to the outcomes in weighted least squares, found by pooling adjacent violators.
//!
//! Unlike scikit-learn's, it steps between pools instead of interpolating, no step describes fewer
//! than [`MIN_PATIENTS`] rows, and no risk is 0 or 1.

use riskglass_core::math::binning::cut_between;
use riskglass_core::predictor::ebm::{Axis, Bins, Ebm, Term};
use riskglass_core::predictor::stack::Stack;
use riskglass_core::{MIN_PATIENTS, Predictor};

use super::platt::Scored;

/// Scores this close differ only by rounding, so no cut may part them.
const TIE: f64 = 1e-9;

/// Rows of neighbouring scores that get the same risk.
#[derive(Clone, Copy)]
struct Pool {
    lowest: f64,
    highest: f64,
    rows: usize,
    /// Without the event, and with it.
    weights: [f64; 2],
}

impl Pool {
    fn of(&Scored { score, event, weight }: &Scored) -> Self {
        let score = Stack::feature(score);
        let weights = if event { [0.0, weight] } else { [weight, 0.0] };
        Self { lowest: score, highest: score, rows: 1, weights }
    }

    fn and(self, above: Self) -> Self {
        let weights = [0, 1].map(|class| self.weights[class] + above.weights[class]);
        Self { highest: above.highest, rows: self.rows + above.rows, weights, ..self }
    }

    fn risk(&self) -> f64 {
        self.weights[1] / (self.weights[0] + self.weights[1])
    }

    /// Gives an outcome that no row has the weight of half a row.
    fn tempered(self) -> Self {
        let half_row = (self.weights[0] + self.weights[1]) / self.rows as f64 / 2.0;
        let weights = self.weights.map(|weight| if weight > 0.0 { weight } else { half_row });
        Self { weights, ..self }
    }
}

/// The combiner of a [`Stack`] whose one base gave the scores. With no rows, its risk is a half.
pub fn fit(scored: &[Scored]) -> Predictor {
    let mut rows: Vec<Pool> = scored.iter().filter(|row| row.weight > 0.0).map(Pool::of).collect();
    rows.sort_by(|a, b| a.lowest.total_cmp(&b.lowest));
    let ties = (rows.chunk_by(|a, b| b.lowest - a.lowest < TIE))
        .filter_map(|tied| tied.iter().copied().reduce(Pool::and));
    let pools = rising(large_enough(rising(ties)).into_iter().map(Pool::tempered));

    let cuts = pools.windows(2).map(|pair| cut_between(pair[0].highest, pair[1].lowest)).collect();
    let log_odds = |pool: &Pool| libm::log(pool.weights[1]) - libm::log(pool.weights[0]);
    let mut scores: Vec<f64> = pools.iter().map(log_odds).collect();
    scores.resize(pools.len().max(1), 0.0);
    let axes = vec![Axis { input: 0, bins: Bins::Cuts(cuts), blank_bin: false }];
    Predictor::Ebm(Ebm { intercept: 0.0, terms: vec![Term { axes, scores: scores.into() }] })
}

/// Joins neighbours until each has a higher risk than the last.
fn rising(pools: impl Iterator<Item = Pool>) -> Vec<Pool> {
    let mut risen: Vec<Pool> = Vec::new();
    for mut pool in pools {
        while let Some(below) = risen.pop_if(|below| below.risk() >= pool.risk()) {
            pool = below.and(pool);
        }
        risen.push(pool);
    }
    risen
}

/// Joins each small pool to the neighbour whose risk is nearer, which keeps the risks rising.
fn large_enough(mut pools: Vec<Pool>) -> Vec<Pool> {
    while pools.len() > 1
        && let Some(small) = pools.iter().position(|pool| pool.rows < MIN_PATIENTS)
    {
        let rise_to = |upper: usize| pools[upper].risk() - pools[upper - 1].risk();
        let joins_next =
            small == 0 || (small + 1 < pools.len() && rise_to(small + 1) < rise_to(small));
        let upper = small + usize::from(joins_next);
        let above = pools.remove(upper);
        pools[upper - 1] = pools[upper - 1].and(above);
    }
    pools
}
