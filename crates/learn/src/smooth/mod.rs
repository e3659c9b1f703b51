//! The smooth fit from which the calculator's EBMs start: an additive logistic model whose shapes
//! are penalised curves (Wood, Generalized Additive Models, 2017).
//!
//! log-odds = intercept + Σ inputs Σ functions β × function(value), with β ~ N(0, the input's variance)
//!
//! For an outcome in time, the same sum is the log of a relative hazard.
//!
//! `basis` gives each input its functions, and `fit` finds the coefficients and the variances.
//! The other modules use a fit: to choose inputs and pairs, to meet constraints, and to say how
//! sure it is.

mod basis;
mod constrain;
mod fit;
mod folds;
mod forward;
mod outcomes;
mod pairs;
mod penalties;
mod products;
mod start;
mod uncertainty;

use ndarray::ArrayView2;
use riskglass_core::Input;
use riskglass_core::math::{locate, mean};
use serde::{Deserialize, Serialize};

use crate::data::constraint::Constraint;
use crate::missing::blanks::Blanks;
pub use basis::Flexibility;
pub use forward::forward_selection;
pub use outcomes::Outcomes;
pub(crate) use penalties::{Block, cross_validated_penalties};
pub use products::Products;
pub use start::{Start, Started, start};
pub use uncertainty::uncertainty;

/// Of the cross-validation that interactions must pass.
const FOLDS: usize = 5;

/// Some inputs, and their values in the training rows.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub inputs: &'a [Input],
    /// A column per input, with its blanks.
    pub rows: ArrayView2<'a, f64>,
    /// The first so many rows are of different patients. Only they place the knots, which are published.
    pub patients: usize,
    /// With none, a blank has its input's average effect.
    pub blanks: Option<&'a Blanks>,
    pub constraints: &'a [Option<Constraint>],
}

impl Inputs<'_> {
    /// The height of one input's `curve` in each row. A blank has the mean over its draws.
    fn effects(&self, input: usize, curve: &Curve) -> Vec<f64> {
        let effect = |&value: &f64| if value.is_nan() { 0.0 } else { curve.at(value) };
        let mut effects: Vec<f64> = self.rows.column(input).iter().map(effect).collect();
        for blank in self.blanks.map_or_default(|blanks| blanks.of(input)) {
            effects[blank.row] = mean(blank.draws.map(|value| curve.at(value)));
        }
        effects
    }
}

/// A function that is straight between its knots, and level beyond them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Curve {
    /// Ascending values of a number, or a category's levels. At least one.
    pub knots: Vec<f64>,
    pub heights: Vec<f64>,
}

impl Curve {
    pub fn at(&self, value: f64) -> f64 {
        height_at(&self.heights, locate(&self.knots, value, false))
    }
}

fn height_at(heights: &[f64], ([below, above], share): ([usize; 2], f64)) -> f64 {
    heights[below] + share * (heights[above] - heights[below])
}

/// log-odds = intercept + a shape for each input. Each shape averages 0 over the training rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Additive {
    pub intercept: f64,
    pub shapes: Vec<Curve>,
}

impl Additive {
    /// For a row with no blank.
    pub fn log_odds(&self, row: impl IntoIterator<Item = f64>) -> f64 {
        self.log_odds_at(row, false)
    }

    fn log_odds_at(&self, row: impl IntoIterator<Item = f64>, extrapolates: bool) -> f64 {
        let effect = |(shape, value): (&Curve, f64)| {
            height_at(&shape.heights, locate(&shape.knots, value, extrapolates))
        };
        self.intercept + self.shapes.iter().zip(row).map(effect).sum::<f64>()
    }
}
