//! Finds rows of totals, means and the like, which are not patients.

use std::collections::HashSet;

use riskglass_core::text::Readings;

use crate::is_blank;
use crate::records::Records;

/// These can also stand between the patients, after each group.
const TOTALS: [&str; 6] = ["total", "totals", "subtotal", "sub-total", "grand total", "sum"];
const STATISTICS: [&str; 17] = [
    "mean",
    "average",
    "median",
    "count",
    "sd",
    "s.d.",
    "std",
    "stdev",
    "std dev",
    "standard deviation",
    "sem",
    "iqr",
    "minimum",
    "maximum",
    "variance",
    "mean ± sd",
    "mean (sd)",
];
/// These can be a patient's name or initials too, so they count only after an empty row or a summary.
const SHORT_STATISTICS: [&str; 6] = ["min", "max", "n", "se", "avg", "range"];
/// This many words, all different, name patients and not levels.
const MIN_NAMES: usize = 10;
/// Summaries are looked for among this many last rows.
const MAX_FOOTER: usize = 15;
/// The fewest rows whose sum or mean can be told from a patient's value.
const MIN_SUMMED: usize = 5;

/// Removes them, and says so.
pub(super) fn remove(records: &mut Records) -> Vec<String> {
    let mut found = totals_between(records);
    if records.ends_file {
        let footer = (1..records.lines.len())
            .rev()
            .filter(|&row| first_cell(records, row).is_some())
            .take(MAX_FOOTER);
        found.extend(
            footer.take_while(|&row| is_labelled(records, row) || repeats_the_rest(records, row)),
        );
    }
    found.sort_unstable();
    found.dedup();
    let warning = |&row: &usize| match first_cell(records, row) {
        Some((_, label)) if number(label).is_none() => {
            format!("left out row {}, “{label}”, as a summary of the others", records.lines[row])
        }
        _ => format!("left out row {} as a summary of the others", records.lines[row]),
    };
    let warnings = found.iter().map(warning).collect();
    if !found.is_empty() {
        records.remove(&found);
    }
    warnings
}

fn first_cell(records: &Records, row: usize) -> Option<(usize, &str)> {
    (0..records.width())
        .map(|field| (field, records.cell(row, field)))
        .find(|(_, cell)| !cell.is_empty())
}

fn number(cell: &str) -> Option<f64> {
    Readings::of(cell).and_then(|both| both.point.or(both.comma))
}

fn is_among(cell: &str, labels: &[&str]) -> bool {
    labels.iter().any(|label| label.eq_ignore_ascii_case(cell.trim_end_matches(':')))
}

fn is_label(cell: &str) -> bool {
    is_among(cell, &TOTALS) || is_among(cell, &STATISTICS) || is_among(cell, &SHORT_STATISTICS)
}

fn follows_gap(records: &Records, row: usize) -> bool {
    records.lines[row] > records.lines[row - 1] + 1 || first_cell(records, row - 1).is_none()
}

/// "Total" can be a level too, as of an operation, so it must stand among numbers or names.
fn holds_no_levels(records: &Records, field: usize, end: usize) -> bool {
    let cells = || {
        (0..end)
            .map(|row| records.cell(row, field))
            .filter(|cell| !is_blank(cell) && !is_label(cell))
    };
    let are_numbers = cells().next().is_some() && cells().all(|cell| Readings::of(cell).is_some());
    are_numbers
        || cells().count() >= MIN_NAMES && cells().collect::<HashSet<_>>().len() == cells().count()
}

fn totals_between(records: &Records) -> Vec<usize> {
    let rows = records.lines.len();
    let totals: Vec<usize> =
        (1..rows).filter(|&row| is_among(records.cell(row, 0), &TOTALS)).collect();
    if !totals.is_empty() && holds_no_levels(records, 0, rows) { totals } else { Vec::new() }
}

fn is_labelled(records: &Records, row: usize) -> bool {
    let Some((field, label)) = first_cell(records, row).filter(|(_, cell)| is_label(cell)) else {
        return false;
    };
    let is_apart = follows_gap(records, row) || is_label(records.cell(row - 1, field));
    let occurs_above =
        || (0..row.saturating_sub(MAX_FOOTER)).any(|other| records.cell(other, field) == label);
    if is_among(label, &SHORT_STATISTICS) {
        is_apart && holds_no_levels(records, field, row)
    } else {
        holds_no_levels(records, field, row) || (is_apart && row > MAX_FOOTER && !occurs_above())
    }
}

/// Whether each of a row's numbers is the sum of those above it or, after an empty row, their mean or SD.
fn repeats_the_rest(records: &Records, row: usize) -> bool {
    let gap =
        (row.saturating_sub(MAX_FOOTER).max(1)..=row).rev().find(|&row| follows_gap(records, row));
    let cells = (0..records.width()).map(|field| (field, records.cell(row, field)));
    let (mut matched, mut is_beyond_all) = (0, false);
    for (field, cell, value) in cells.filter_map(|(field, cell)| Some((field, cell, number(cell)?)))
    {
        let above: Vec<f64> =
            (0..gap.unwrap_or(row)).filter_map(|row| number(records.cell(row, field))).collect();
        let (count, sum) = (above.len() as f64, above.iter().sum::<f64>());
        let squares: f64 =
            above.iter().map(|other| (other - sum / count) * (other - sum / count)).sum();
        // To as many decimals as the cell shows.
        let decimals = cell.rfind(['.', ',']).map_or(0, |mark| cell.len() - mark - 1);
        let tolerance =
            (0..decimals).fold(0.501, |tolerance, _| tolerance / 10.0) + 1e-9 * value.abs();
        let is_near = |statistic: f64| (statistic - value).abs() <= tolerance;
        let is_spread =
            gap.is_some() && (is_near(sum / count) || is_near((squares / (count - 1.0)).sqrt()));
        if above.len() < MIN_SUMMED || !(is_near(sum) || is_spread) {
            return false;
        }
        matched += 1;
        is_beyond_all |= above.iter().all(|&other| other < value);
    }
    (is_beyond_all && (matched > 1 || gap.is_some())) || (matched > 1 && gap.is_some())
}
