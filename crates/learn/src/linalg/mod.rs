//! The linear algebra that several learners share. It gives the same bits on every target.

pub(crate) mod cholesky;
pub(crate) mod columns;

use ndarray::{Array2, ArrayView1, ArrayView2};

/// Pearson's, between the columns. A constant one has none with any other.
pub fn correlations(rows: ArrayView2<f64>) -> Array2<f64> {
    let standardise = |column: ArrayView1<f64>| {
        let centred = &column - column.sum() / column.len() as f64;
        &centred / centred.dot(&centred).sqrt().max(f64::MIN_POSITIVE)
    };
    let columns: Vec<_> = rows.columns().into_iter().map(standardise).collect();
    let mut matrix = Array2::eye(columns.len());
    for (a, b) in (0..columns.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        matrix[[a, b]] = columns[a].dot(&columns[b]).clamp(-1.0, 1.0);
        matrix[[b, a]] = matrix[[a, b]];
    }
    matrix
}
