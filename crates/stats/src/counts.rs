//! Tests of independence in a table of counts.

use riskglass_core::math::random::{SliceRandom, seeded};
use serde::{Deserialize, Serialize};

use crate::tails::chi_square_tail;

/// With a smaller expected count, chi-square is not trusted.
const MIN_EXPECTED: f64 = 5.0;
/// Cells tried in listing every table, before it is given up for shuffling.
const MAX_EXACT_WORK: usize = 3_000_000;
/// The listing recurses once for each cell.
const MAX_EXACT_CELLS: usize = 200;
const SHUFFLES: usize = 10_000;
/// Tables within this of the observed one's log-probability count as equally likely.
const TIE: f64 = 1e-7;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CountTest {
    /// Pearson's, with Yates' correction for two by two.
    ChiSquare,
    Fisher,
    /// Fisher's, from random tables with the same margins.
    SimulatedFisher,
}

struct Margins {
    rows: Vec<usize>,
    columns: Vec<usize>,
}

/// `counts` has a row per level and a column per group. Empty ones are ignored. `None` if fewer
/// than two of either are left.
pub fn independence(counts: &[Vec<usize>]) -> Option<(CountTest, f64)> {
    let used: Vec<usize> = (0..counts.first()?.len())
        .filter(|&column| counts.iter().any(|row| row[column] > 0))
        .collect();
    let rows = counts.iter().filter(|row| row.iter().any(|&count| count > 0));
    let counts: Vec<Vec<usize>> =
        rows.map(|row| used.iter().map(|&column| row[column]).collect()).collect();
    let margins = Margins {
        rows: counts.iter().map(|row| row.iter().sum()).collect(),
        columns: (0..used.len()).map(|column| counts.iter().map(|row| row[column]).sum()).collect(),
    };
    let freedom = counts.len().checked_sub(1)? * used.len().checked_sub(1)?;
    if freedom == 0 {
        return None;
    }
    let total: usize = margins.rows.iter().sum();
    let expected = margins.rows.iter().flat_map(|&row| {
        margins.columns.iter().map(move |&column| row as f64 * column as f64 / total as f64)
    });
    let cells: Vec<(f64, f64)> =
        counts.concat().into_iter().map(|count| count as f64).zip(expected).collect();
    if cells.iter().any(|&(_, expected)| expected < MIN_EXPECTED) {
        return Some(fisher(&counts.concat(), margins, total));
    }
    let correction = if freedom == 1 { 0.5 } else { 0.0 };
    let excess = |&(observed, expected): &(f64, f64)| {
        ((observed - expected).abs() - correction).max(0.0).powi(2) / expected
    };
    Some((CountTest::ChiSquare, chi_square_tail(cells.iter().map(excess).sum(), freedom)))
}

/// The chance of a table no likelier than this one, given its margins (Freeman and Halton, 1951).
fn fisher(cells: &[usize], mut margins: Margins, total: usize) -> (CountTest, f64) {
    let log_factorials: Vec<f64> =
        (0..=total).map(|count| libm::lgamma(count as f64 + 1.0)).collect();
    let surprise =
        |counts: &[usize]| counts.iter().map(|&count| log_factorials[count]).sum::<f64>();
    // The largest row and column come last, where the others settle them.
    margins.rows.sort_unstable();
    margins.columns.sort_unstable();
    let mut search = Search {
        log_factorials: &log_factorials,
        constant: surprise(&margins.rows) + surprise(&margins.columns) - log_factorials[total],
        observed: surprise(cells) - TIE,
        work: 0,
        rows: &margins.rows,
    };
    if cells.len() <= MAX_EXACT_CELLS
        && let Some(p) = search.tail(0, 0, margins.rows[0], &mut margins.columns.clone(), 0.0)
    {
        return (CountTest::Fisher, p.min(1.0));
    }
    let mut groups: Vec<usize> = margins
        .columns
        .iter()
        .enumerate()
        .flat_map(|(column, &count)| vec![column; count])
        .collect();
    let (rng, last) = (&mut seeded(0, 0), margins.rows.len() - 1);
    let is_as_surprising = |_: &usize| {
        let (mut drawn, _) = groups.partial_shuffle(rng, total - margins.rows[last]);
        let (mut left, mut sum) = (margins.columns.clone(), 0.0);
        for &size in &margins.rows[..last] {
            let (row, mut counts) =
                (drawn.split_off_mut(..size).unwrap_or_default(), vec![0; left.len()]);
            for &column in row.iter() {
                (counts[column], left[column]) = (counts[column] + 1, left[column] - 1);
            }
            sum += surprise(&counts);
        }
        sum + surprise(&left) >= search.observed
    };
    (
        CountTest::SimulatedFisher,
        (1 + (0..SHUFFLES).filter(is_as_surprising).count()) as f64 / (1 + SHUFFLES) as f64,
    )
}

struct Search<'a> {
    log_factorials: &'a [f64],
    /// A table's log-probability is this less its cells' log-factorials.
    constant: f64,
    observed: f64,
    work: usize,
    rows: &'a [usize],
}

impl Search<'_> {
    /// Over every way to go on from this cell. `None` once the work runs out.
    fn tail(
        &mut self,
        row: usize,
        column: usize,
        in_row: usize,
        left: &mut [usize],
        so_far: f64,
    ) -> Option<f64> {
        self.work = Some(self.work + 1).filter(|&work| work < MAX_EXACT_WORK)?;
        if row + 1 == self.rows.len() {
            let surprise =
                so_far + left.iter().map(|&count| self.log_factorials[count]).sum::<f64>();
            return Some(if surprise >= self.observed {
                libm::exp(self.constant - surprise)
            } else {
                0.0
            });
        }
        if column == left.len() {
            return self.tail(row + 1, 0, self.rows[row + 1], left, so_far);
        }
        let mut sum = 0.0;
        for count in
            in_row.saturating_sub(left[column + 1..].iter().sum())..=in_row.min(left[column])
        {
            left[column] -= count;
            sum += self.tail(
                row,
                column + 1,
                in_row - count,
                left,
                so_far + self.log_factorials[count],
            )?;
            left[column] += count;
        }
        Some(sum)
    }
}
