//! Whether an import is the model that its library had.

use ndarray::Array2;
use riskglass_core::math::{descending, sigmoid};
use riskglass_core::text::{counted, grouped};
use riskglass_table::Table;
use serde::{Deserialize, Serialize};

use crate::error::StudyError;
use crate::train::assemble::UnfinishedModel;

/// Libraries that add up in `f32` are off by a tenth of this or less.
const TOLERANCE: f64 = 1e-5;
/// Predictions that were rounded to fewer places than this cannot confirm a model.
const MIN_PLACES: i32 = 3;
/// A column is doubted if most of at least this many cuts lie outside its values.
const MIN_CUTS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agreement {
    pub rows: usize,
    /// The largest difference in risk.
    pub within: f64,
}

/// Compares the table's `column` of risks with those of `scores`, one per row.
pub(super) fn agreement(
    table: &Table,
    column: &str,
    scores: &[f64],
) -> Result<Agreement, StudyError> {
    let index = table.find(column)?;
    let theirs = table.numbers(index)?;
    let rows: Vec<usize> = (0..theirs.len()).filter(|&row| !theirs[row].is_nan()).collect();
    let tolerance = TOLERANCE + rounding(rows.iter().map(|&row| theirs[row]));
    let gaps = |sign: f64| -> Vec<f64> {
        rows.iter().map(|&row| (sigmoid(sign * scores[row]) - theirs[row]).abs()).collect()
    };
    let misses = |gaps: &[f64]| gaps.iter().filter(|&&gap| gap > tolerance).count();
    let (gaps, reversed) = (gaps(1.0), gaps(-1.0));
    let problem = match descending(&gaps).first() {
        None => "it is blank".into(),
        Some(&worst) if gaps[worst] <= tolerance => {
            return Ok(Agreement { rows: rows.len(), within: gaps[worst] });
        }
        _ if misses(&reversed) == 0 => {
            "it holds the first class's probability; use the second's".into()
        }
        Some(&worst) => format!(
            "it differs in {} of {}, and most in row {}, where it is {} and the import gives {:.6}",
            grouped(misses(&gaps)),
            counted(rows.len(), "row"),
            table.line(rows[worst]),
            theirs[rows[worst]],
            sigmoid(scores[rows[worst]]),
        ),
    };
    Err(StudyError::Disagreement { column: column.into(), problem })
}

/// The most that rounding, to as many places as any of the values has, can have moved them.
fn rounding(values: impl Iterator<Item = f64>) -> f64 {
    let places =
        |value: f64| value.to_string().split_once('.').map_or(0, |(_, places)| places.len() as i32);
    values
        .map(places)
        .max()
        .filter(|&most| most >= MIN_PLACES)
        .map_or(0.0, |most| 0.5 * libm::exp10(-f64::from(most)))
}

/// Warns of columns that the model cuts where the table has no values, which suggests other units
/// or another column. If the columns' order was only assumed, that is an error.
pub(super) fn columns(
    unfinished: &UnfinishedModel,
    rows: &Array2<f64>,
    assumed_order: bool,
) -> Result<Vec<String>, StudyError> {
    let range = |column: ndarray::ArrayView1<f64>| {
        column.fold([f64::MAX, f64::MIN], |[low, high], &x| [low.min(x), high.max(x)])
    };
    let ranges: Vec<[f64; 2]> = rows.columns().into_iter().map(range).collect();
    // By input, the cuts inside its range and those outside.
    let mut counts = vec![[0, 0]; ranges.len()];
    for member in &unfinished.members {
        member.for_each_cut(|input, cut| {
            let [low, high] = ranges[input];
            // A cut around zero or beyond every value only sets blanks apart.
            if (1e-30..1e20).contains(&cut.abs()) {
                counts[input][usize::from(
                    cut < low - 1e-6 * low.abs() || cut > high + 1e-6 * high.abs(),
                )] += 1;
            }
        });
    }
    let doubted = unfinished
        .inputs
        .iter()
        .zip(counts)
        .filter(|(_, [inside, outside])| outside >= &MIN_CUTS && outside > inside);
    let mut names = doubted.map(|(input, _)| input.name.clone());
    if !assumed_order {
        let warning = |name| {
            format!(
                "the model mostly cuts “{name}” outside the table's values; check that they are in the same units"
            )
        };
        return Ok(names.map(warning).collect());
    }
    match names.next() {
        Some(name) => Err(StudyError::DoubtfulOrder(name)),
        None => Ok(vec!["the model does not name its columns, so they were taken in the table's order; checking it against the library's predictions would confirm that".into()]),
    }
}
