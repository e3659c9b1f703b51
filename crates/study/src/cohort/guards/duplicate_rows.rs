//! Rows that are one patient entered twice.

use std::collections::HashSet;

use ndarray::{Array2, ArrayView1};
use riskglass_core::math::sorted;

/// Only columns with this many different values tell patients apart. Coarse ones go together too
/// often for chance to be worked out.
const MIN_VALUES: usize = 20;
/// The most chance that some other patient would match a row, for its copy to be the same patient.
const MAX_CHANCE: f64 = 0.01;
/// Enough pairs of rows to judge whether two columns go together.
const MAX_TIES: usize = 200;

/// Pairs of `rows` that have the same value.
fn ties(column: ArrayView1<f64>, rows: &[usize]) -> Vec<[usize; 2]> {
    let mut ascending = rows.to_vec();
    ascending.sort_by(|&a, &b| column[a].total_cmp(&column[b]));
    let ties: Vec<[usize; 2]> =
        ascending.array_windows().copied().filter(|&[a, b]| column[a] == column[b]).collect();
    ties.iter().copied().step_by(ties.len().div_ceil(MAX_TIES).max(1)).collect()
}

/// The rows that are not copies of an earlier one, in inputs and outcome.
pub(crate) fn first_copies(rows: &Array2<f64>, events: &[bool]) -> Vec<usize> {
    let mut seen = HashSet::new();
    let is_repeat: Vec<bool> = rows
        .rows()
        .into_iter()
        .zip(events)
        .map(|(row, event)| {
            !seen.insert((row.iter().map(|value| value.to_bits()).collect::<Vec<_>>(), event))
        })
        .collect();
    if seen.len() == rows.nrows() {
        return (0..rows.nrows()).collect();
    }

    let distinct: Vec<usize> = (0..rows.nrows()).filter(|&row| !is_repeat[row]).collect();
    let mut chances = vec![distinct.len() as f64; rows.nrows()];
    let mut counted: Vec<Vec<[usize; 2]>> = Vec::new();
    for column in rows.columns() {
        let present = sorted(distinct.iter().map(|&row| column[row]));
        // A column that mostly agrees where another does, as if computed from it, is no further evidence.
        let follows = |ties: &Vec<[usize; 2]>| {
            2 * ties.iter().filter(|&&[a, b]| column[a] == column[b]).count() > ties.len()
        };
        if present.chunk_by(|a, b| a == b).count() >= MIN_VALUES && !counted.iter().any(follows) {
            counted.push(ties(column, &distinct));
            for (chance, &value) in
                chances.iter_mut().zip(column).filter(|(_, value)| !value.is_nan())
            {
                let equal = present.partition_point(|&it| it <= value)
                    - present.partition_point(|&it| it < value);
                *chance *= equal as f64 / present.len() as f64;
            }
        }
    }
    (0..rows.nrows()).filter(|&row| !is_repeat[row] || chances[row] > MAX_CHANCE).collect()
}
