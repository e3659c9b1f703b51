//! How far a fitted model's log-odds may be from the truth.
//!
//! The smooth fit's Bayesian covariance allows for the bias of its penalty as well as for noise
//! (Marra and Wood, Scand J Stat 2012). Another model of the same rows is further off, on average
//! by the square of its distance from the smooth fit.

use riskglass_core::math::random::{RngExt, seeded};
use riskglass_core::model::uncertainty::{ShapeError, Uncertainty};

use super::basis::Flexibility;
use super::constrain::constrained;
use super::fit::Fit;
use super::{Additive, Inputs, Outcomes};
use crate::linalg::cholesky::dot;

/// With more coefficients than this, they share components under random signs. That keeps each
/// variance right on average, and the file small.
const MAX_COMPONENTS: usize = 64;
/// Errors are rounded to multiples of this, which compress well.
const ERROR_STEP: f64 = 1.0 / 2048.0;

/// With this much, a range already runs from 0 to 1.
const MAX_EXTRA_VARIANCE: f64 = 1e4;

/// `scores` has the model's calibrated log-odds for each row, without its pairs, and with each
/// blank at its first draw. `pair_freedom` is the degrees of freedom that its pairs use.
pub fn uncertainty(
    inputs: Inputs,
    outcomes: &Outcomes,
    flexibility: Flexibility,
    scores: &[f64],
    pair_freedom: f64,
) -> Uncertainty {
    let bases = inputs.bases(flexibility);
    let mut fit = Fit::new(bases.iter().collect(), outcomes);
    fit.update_information(outcomes);
    let (precision, size, rng) = (fit.precision(), fit.coefficients.len(), &mut seeded(0, 0));
    let component = |index: usize| {
        let mut signs = vec![0.0; size];
        for sign in signs.iter_mut().skip(index).step_by(MAX_COMPONENTS) {
            *sign = if rng.random() { 1.0 } else { -1.0 };
        }
        fit.additive(&precision.solve_upper(signs))
    };
    let components: Vec<Additive> = (0..size.min(MAX_COMPONENTS)).map(component).collect();
    let errors = |error: &dyn Fn(&Additive) -> f64| -> Vec<f32> {
        components.iter().map(|it| ((error(it) / ERROR_STEP).round() * ERROR_STEP) as f32).collect()
    };
    let shape = |input: usize| {
        let knots = bases[input].knots.clone();
        let at = |knot: usize| errors(&|component| component.shapes[input].heights[knot]);
        ShapeError { errors: (0..knots.len()).map(at).collect(), knots }
    };

    let smooth = fit.additive(&constrained(&fit, inputs.constraints).0);
    let extrapolates = flexibility == Flexibility::Straight;
    let rows = inputs.blanks.map_or_else(|| inputs.rows.to_owned(), |it| it.completed(inputs.rows));
    let gap = |(row, score): (ndarray::ArrayView1<f64>, &f64)| {
        score - smooth.log_odds_at(row.iter().copied(), extrapolates)
    };
    let gaps: Vec<f64> = rows.rows().into_iter().zip(scores).map(gap).collect();
    // Weighted by curvature, since a gap between two risks near 0 or 1 matters to no one.
    let curvatures: Vec<f64> =
        outcomes.slopes(&fit.scores).map(|[_, curvature]| curvature).collect();
    let information: f64 = curvatures.iter().sum();
    // A baseline hazard takes up any gap that all rows share.
    let shared = outcomes.risk_sets().map_or(0.0, |_| dot(&gaps, &curvatures) / information);
    let squares: Vec<f64> = gaps.iter().map(|gap| (gap - shared) * (gap - shared)).collect();
    let extra_variance = (dot(&squares, &curvatures) + pair_freedom) / information;
    Uncertainty {
        intercept: errors(&|component| component.intercept),
        shapes: (0..bases.len()).map(shape).collect(),
        extrapolates,
        extra_variance: extra_variance.min(MAX_EXTRA_VARIANCE),
        competing: None,
    }
}
