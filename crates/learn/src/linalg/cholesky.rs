//! The Cholesky factor of a positive definite matrix, and what follows from it.
//!
//! Every inner loop is a dot product of two rows, which is several times faster than
//! linfa-linalg's cell-by-cell loops, and gives the same bits on every target.

use ndarray::{Array2, aview1};

/// Rounding can leave a pivot of a nearly singular matrix below this share of its diagonal cell.
const MIN_PIVOT: f64 = 1e-9;

/// L, where the matrix is L Lᵀ. Each row ends at the diagonal.
pub(crate) struct Cholesky(Vec<Vec<f64>>);

/// Over the length of the shorter.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    aview1(&a[..length]).dot(&aview1(&b[..length]))
}

impl Cholesky {
    /// `cell` is asked only for the diagonal, which must be positive, and for what is below it.
    pub fn new(size: usize, cell: impl Fn(usize, usize) -> f64) -> Self {
        let mut rows: Vec<Vec<f64>> = Vec::with_capacity(size);
        for index in 0..size {
            let mut row = Vec::with_capacity(index + 1);
            for (column, above) in rows.iter().enumerate() {
                row.push((cell(index, column) - dot(&row, above)) / above[column]);
            }
            let whole = cell(index, index);
            row.push((whole - dot(&row, &row)).max(MIN_PIVOT * whole).sqrt());
            rows.push(row);
        }
        Self(rows)
    }

    /// L⁻¹ `right`.
    pub fn solve_lower(&self, right: &[f64]) -> Vec<f64> {
        let mut solution = Vec::with_capacity(right.len());
        for (index, (row, value)) in self.0.iter().zip(right).enumerate() {
            solution.push((value - dot(&solution, row)) / row[index]);
        }
        solution
    }

    /// L⁻ᵀ `right`. Of independent standard normals, that has the matrix's inverse as its covariance.
    pub fn solve_upper(&self, mut right: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.0.iter().enumerate().rev() {
            let value = right[index] / row[index];
            right[index] = value;
            for (earlier, cell) in right[..index].iter_mut().zip(row) {
                *earlier -= value * cell;
            }
        }
        right
    }

    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        self.solve_upper(self.solve_lower(right))
    }

    /// One cell on the diagonal of the matrix's inverse.
    pub fn inverse_at(&self, index: usize) -> f64 {
        // That column of L⁻¹, which is 0 above the diagonal.
        let mut column = vec![1.0 / self.0[index][index]];
        for (at, row) in self.0.iter().enumerate().skip(index + 1) {
            column.push(-dot(&column, &row[index..]) / row[at]);
        }
        dot(&column, &column)
    }

    pub fn inverse(&self) -> Array2<f64> {
        let size = self.0.len();
        let mut inverse = Array2::eye(size);
        for mut row in inverse.rows_mut() {
            let solution = self.solve(&row.to_vec());
            row.assign(&aview1(&solution));
        }
        inverse
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inverse_of_a_known_matrix() {
        // The inverse of min(i, j) is tridiagonal: 2 between two -1s, and 1 in the last corner.
        let factor = Cholesky::new(12, |row, column| (1 + row.min(column)) as f64);
        for ((row, column), found) in factor.inverse().indexed_iter() {
            let expected = match row.abs_diff(column) {
                0 if row == 11 => 1.0,
                0 => 2.0,
                1 => -1.0,
                _ => 0.0,
            };
            assert!((found - expected).abs() < 1e-12);
            assert!(row != column || (factor.inverse_at(row) - expected).abs() < 1e-12);
        }
    }
}
