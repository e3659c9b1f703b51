//! Recognises columns that name patients.

use std::collections::HashSet;

use riskglass_core::math::sorted;
use riskglass_core::{Input, Kind};
use riskglass_table::{ColumnKind, Levels, Table, name_key};

/// In a smaller table, a real measurement can pass for a row number.
const MIN_ROWS_TO_JUDGE: usize = 40;
/// Among whole numbers with this many neighbours one apart, chance would have made some equal.
const MIN_NEIGHBOURS: usize = 14;
/// The fewest different values of an id that is known by its name, and by its rows alone.
const MIN_NAMED_IDS: usize = 10;
const MIN_IDS: usize = 30;
const MAX_PAIRS: usize = 500;
const FIRST_ROWS: usize = 100;
/// A column is fixed for a patient if this share of the pairs of their rows agree on it.
const FIXED_SHARE: f64 = 0.98;
/// So many columns must be fixed, though they change freely from one id to the next.
const MIN_FIXED_COLUMNS: usize = 2;

/// Whether a column's name is one that people give to a patient's id.
fn is_id_name(name: &str) -> bool {
    const PERSONS: [&str; 15] = [
        "",
        "patient",
        "pat",
        "pt",
        "p",
        "subject",
        "subj",
        "usubj",
        "record",
        "participant",
        "person",
        "study",
        "case",
        "unique",
        "nhs",
    ];
    const ENDINGS: [&str; 6] = ["id", "no", "nr", "num", "number", "identifier"];
    const WHOLE: [&str; 8] = [
        "mrn",
        "patient",
        "subject",
        "participant",
        "name",
        "patientname",
        "hospitalnumber",
        "medicalrecordnumber",
    ];
    let key = name_key(name);
    let is_made_so = |ending: &&str| {
        key.strip_suffix(ending).is_some_and(|person| {
            PERSONS.contains(&person) && (!person.is_empty() || *ending == "id")
        })
    };
    WHOLE.contains(&key.as_str()) || ENDINGS.iter().any(is_made_so)
}

/// Whether numbers, one for each patient, are record or row numbers: whole, all different, and not
/// so by chance.
fn is_serial_number(name: &str, values: &[f64]) -> bool {
    let known = || values.iter().copied().filter(|value| !value.is_nan());
    // A measurement soon has a fraction or a repeat, and then need not be sorted.
    let mut seen = HashSet::new();
    if !known().all(|value| value.fract() == 0.0 && seen.insert((value + 0.0).to_bits()))
        || seen.len() < MIN_NAMED_IDS
    {
        return false;
    }
    let present = sorted(known());
    let neighbours = present.array_windows().filter(|[a, b]| b - a == 1.0).count();
    let [shortest, longest] =
        [present[0], present[present.len() - 1]].map(|end| end.to_string().len());
    // The table reader names a column that has no name so, and pandas and R in the other ways.
    let is_unnamed = ["column 1", "Unnamed: 0", "X", "...1"].contains(&name);
    let has_pattern = neighbours >= MIN_NEIGHBOURS
        || (shortest == longest && shortest > 6)
        || known().is_sorted();
    is_id_name(name) || is_unnamed || (present.len() >= MIN_ROWS_TO_JUDGE && has_pattern)
}

/// A column, not among the `dismissed`, that seems to give some patient several rows.
pub(crate) fn repeating_id(table: &Table, dismissed: &[usize]) -> Option<usize> {
    let is_named = |column: usize| is_id_name(&table.names()[column]);
    let is_id = |&column: &usize| {
        let Some(groups) = groups(table, column) else { return false };
        groups.iter().any(|rows| rows.len() > 1)
            && if is_named(column) {
                groups.len() >= MIN_NAMED_IDS
            } else {
                groups.len() >= MIN_IDS && fixes_other_columns(table, column, &groups)
            }
    };
    let (named, others): (Vec<usize>, Vec<usize>) = (0..table.names().len())
        .filter(|column| !dismissed.contains(column))
        .partition(|&column| is_named(column));
    // Other columns may only go with a dismissed one, as a hospital's name goes with its number.
    let by_rows = || others.into_iter().find(is_id).filter(|_| !dismissed.iter().any(is_id));
    named.into_iter().find(is_id).or_else(by_rows)
}

/// The rows of each value, by ascending value. `None` for a column with a fraction in it.
fn groups(table: &Table, column: usize) -> Option<Vec<Vec<usize>>> {
    let is_fraction = |cell: &str| {
        cell.contains(['.', ','])
            && cell.replace(',', ".").parse().is_ok_and(|value: f64| value.fract() != 0.0)
    };
    // A measurement with fractions nearly always shows one early, which spares the listing of its values.
    if (0..table.row_count().min(FIRST_ROWS))
        .filter_map(|row| table.text(row, column))
        .any(is_fraction)
    {
        return None;
    }
    let Levels { names, codes } = table.ids(column);
    if names.iter().any(|name| is_fraction(name)) {
        return None;
    }
    let mut groups: Vec<(String, Vec<usize>)> =
        names.into_iter().map(|name| (name, Vec::new())).collect();
    for (row, code) in codes.into_iter().enumerate() {
        if let Some(code) = code {
            groups[code].1.push(row);
        }
    }
    groups.sort_by(|(a, _), (b, _)| (a.len(), a).cmp(&(b.len(), b)));
    Some(groups.into_iter().map(|(_, rows)| rows).collect())
}

/// A patient's height and age stay the same in all of their rows. So does what is computed from a
/// measurement, but that follows the measurement's order.
fn fixes_other_columns(table: &Table, id: usize, groups: &[Vec<usize>]) -> bool {
    let others = || (0..table.names().len()).filter(|&column| column != id);
    let agree = |column: usize, [a, b]: [usize; 2]| table.cell(a, column) == table.cell(b, column);
    // Rows that are copies of each other would make every column seem fixed.
    let pairs: Vec<[usize; 2]> = groups
        .iter()
        .filter(|rows| rows.len() > 1)
        .map(|rows| [rows[0], rows[rows.len() - 1]])
        .filter(|&pair| !others().all(|column| agree(column, pair)))
        .take(MAX_PAIRS)
        .collect();
    let allowed = pairs.len() - (FIXED_SHARE * pairs.len() as f64).ceil() as usize;
    let is_fixed = |&column: &usize| {
        let mut differing = pairs.iter().filter(|&&pair| !agree(column, pair));
        differing.nth(allowed).is_none() && {
            let cells: Vec<&str> = pairs.iter().map(|&[row, _]| table.cell(row, column)).collect();
            let rises: Vec<bool> = cells
                .array_windows()
                .filter(|[a, b]| a != b)
                .map(|[a, b]| is_below(a, b))
                .collect();
            5 * rises.array_windows().filter(|[a, b]| a != b).count() >= pairs.len()
        }
    };
    pairs.len() >= MIN_IDS && others().filter(is_fixed).count() >= MIN_FIXED_COLUMNS
}

fn is_below(a: &str, b: &str) -> bool {
    match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(a), Ok(b)) => a < b,
        _ => a < b,
    }
}

/// Whether a column, which has one of `values` for each patient, holds dates, free text or ids.
pub(crate) fn names_patients(input: &Input, kind: ColumnKind, values: &[f64]) -> bool {
    match input.kind {
        Kind::Category(_) => matches!(kind, ColumnKind::Date | ColumnKind::Text),
        Kind::Number(_) => is_serial_number(&input.name, values),
    }
}
