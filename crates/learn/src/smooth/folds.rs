//! Cross-validation at the cost of one fit. Near a fit the log-likelihood is a quadratic, so a fit
//! without one fold, and its gain in that fold, follow from each fold's sums.

use ndarray::{Array1, Array2, aview1};

use super::fit::information;
use super::{FOLDS, Outcomes};
use crate::linalg::columns::{dot, padded};

/// The log-likelihood's slopes and information in some rows.
pub(super) struct Sums {
    pub slopes: Array1<f64>,
    pub information: Array2<f64>,
}

impl Sums {
    pub fn of_fold(
        columns: &[impl AsRef<[f32]>],
        outcomes: &Outcomes,
        scores: &[f32],
        fold: usize,
    ) -> Self {
        let rows = outcomes.slopes(scores).enumerate();
        let rows: Vec<_> =
            rows.filter(|(row, _)| outcomes.patients[*row] % FOLDS == fold).collect();
        let of_rows = |column: &[f32]| padded(rows.iter().map(|&(row, _)| column[row].into()));
        let columns: Vec<Vec<f32>> =
            columns.iter().map(|column| of_rows(column.as_ref())).collect();
        let [slopes, curvatures] =
            [0, 1].map(|kind| padded(rows.iter().map(|(_, both)| both[kind])));
        Self {
            slopes: columns.iter().map(|column| dot(column, &slopes)).collect(),
            information: information(
                &columns.iter().map(Vec::as_slice).collect::<Vec<_>>(),
                &curvatures,
            ),
        }
    }

    /// Of all the `folds` but one.
    pub fn without(folds: &[Self], left_out: usize) -> Self {
        Self::total(
            folds.iter().enumerate().filter(|(fold, _)| *fold != left_out).map(|(_, sums)| sums),
        )
    }

    /// `parts` is not empty.
    pub fn total<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let parts: Vec<&Self> = parts.collect();
        let size = parts[0].slopes.len();
        let mut total =
            Self { slopes: Array1::zeros(size), information: Array2::zeros((size, size)) };
        for part in parts {
            total.slopes += &part.slopes;
            total.information += &part.information;
        }
        total
    }

    /// What each slope falls by over a step.
    pub fn falls(&self, step: &[f64]) -> Array1<f64> {
        self.information.rows().into_iter().map(|row| row.dot(&aview1(step))).collect()
    }

    pub fn gain(&self, step: &[f64]) -> f64 {
        (&self.slopes - self.falls(step) / 2.0).dot(&aview1(step))
    }
}
