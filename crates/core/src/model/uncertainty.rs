//! How far a model's log-odds may be from the truth, because it learnt from only so many patients.
//!
//! The error is a sum over the inputs, and is normal. It is stored as a few independent
//! components, so a row's variance is the sum of their squares (docs/method.md).

use ndarray::aview1;
use serde::{Deserialize, Serialize};

use crate::math::locate;
use crate::predictor::log_odds::is_log_odds;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Uncertainty {
    /// By component: the error for an average patient.
    pub intercept: Vec<f32>,
    /// One per input.
    pub shapes: Vec<ShapeError>,
    /// Whether errors go on growing beyond the outer knots, as a straight line's do.
    pub extrapolates: bool,
    /// Added for every patient: that of pairs, of calibration and of the learner's own noise.
    pub extra_variance: f64,
    /// For hazards, the errors are in the log of the event's, and these are in the competing one's.
    #[serde(default)]
    pub competing: Option<Box<Self>>,
}

/// The error in one input's effect. It is straight between knots, and averages 0 over the cohort.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShapeError {
    /// Ascending values of the input, or a category's levels. At least one.
    pub knots: Vec<f64>,
    /// By knot, then component.
    pub errors: Vec<Vec<f32>>,
}

/// The errors from the values that a row has, which all of its completions share.
pub struct KnownErrors<'a> {
    uncertainty: &'a Uncertainty,
    errors: Vec<f64>,
    blanks: Vec<usize>,
}

impl KnownErrors<'_> {
    /// Of the log-odds of the row, with its blanks `completed`.
    pub fn variance(&self, completed: &[f64]) -> f64 {
        let mut errors = self.errors.clone();
        for &input in &self.blanks {
            self.uncertainty.add_errors(&mut errors, input, completed[input]);
        }
        sum_of_squares(&errors) + self.uncertainty.extra_variance
    }
}

impl Uncertainty {
    pub fn given(&self, row: &[f64]) -> KnownErrors<'_> {
        let mut errors: Vec<f64> = self.intercept.iter().map(|&error| error.into()).collect();
        let mut blanks = Vec::new();
        for (input, &value) in row.iter().enumerate() {
            if value.is_nan() {
                blanks.push(input);
            } else {
                self.add_errors(&mut errors, input, value);
            }
        }
        KnownErrors { uncertainty: self, errors, blanks }
    }

    /// Of one input's effect at `value`, against its mean over the cohort.
    pub fn shape_variance(&self, input: usize, value: f64) -> f64 {
        let mut errors = vec![0.0; self.intercept.len()];
        self.add_errors(&mut errors, input, value);
        sum_of_squares(&errors)
    }

    fn add_errors(&self, totals: &mut [f64], input: usize, value: f64) {
        let ShapeError { knots, errors } = &self.shapes[input];
        let ([below, above], share) = locate(knots, value, self.extrapolates);
        for ((total, &below), &above) in totals.iter_mut().zip(&errors[below]).zip(&errors[above]) {
            *total += f64::from(below) + share * f64::from(above - below);
        }
    }

    /// Whether it can be read for any row of this many inputs.
    pub(crate) fn fits(&self, input_count: usize) -> bool {
        let are_errors = |errors: &Vec<f32>| {
            errors.len() == self.intercept.len()
                && errors.iter().all(|&error| is_log_odds(error.into()))
        };
        let is_sound = |ShapeError { knots, errors }: &ShapeError| {
            !knots.is_empty()
                && knots.iter().all(|knot| knot.is_finite())
                && knots.is_sorted_by(|a, b| a < b)
                && errors.len() == knots.len()
                && errors.iter().all(are_errors)
        };
        self.extra_variance >= 0.0
            && is_log_odds(self.extra_variance)
            && are_errors(&self.intercept)
            && self.shapes.len() == input_count
            && self.shapes.iter().all(is_sound)
            && self.competing.as_ref().is_none_or(|other| other.fits(input_count))
    }
}

fn sum_of_squares(values: &[f64]) -> f64 {
    aview1(values).dot(&aview1(values))
}
