//! The cells of a column that cannot be read, or that may be mistakes, for the user to decide on.

use std::collections::HashMap;

use riskglass_core::input::level_key;
use riskglass_core::text::{counted, grouped};
use riskglass_table::{Levels, Table, Unreadable};
use serde::{Deserialize, Serialize};

use super::guards::odd_values::{likely_code, lone_values};

/// Of different cells in a column, and of rows for each.
const MAX_LISTED: usize = 20;
/// A column with more levels is not searched for typing errors.
const MAX_COMPARED_LEVELS: usize = 200;
/// In a shorter word one letter makes another word, as in `Type A` and `Type B`.
const MIN_LETTERS: usize = 4;
/// The right spelling is at least this many times as common as a mistyped one.
const MIN_RATIO: usize = 5;

/// One text, in all the rows that have it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OddCell {
    pub cell: String,
    pub count: usize,
    /// The first few, as a spreadsheet numbers them.
    pub rows: Vec<u64>,
    pub oddity: Oddity,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Oddity {
    /// With why, in words that quote the cell.
    Unreadable(String),
    LikelyCode,
    LoneValue,
    /// With the commoner level that it is one letter from.
    Typo(String),
}

impl OddCell {
    fn new(table: &Table, cell: &str, rows: &[usize], oddity: Oddity) -> Self {
        let lines = rows.iter().take(MAX_LISTED).map(|&row| table.line(row)).collect();
        Self { cell: cell.into(), count: rows.len(), rows: lines, oddity }
    }

    pub fn is_unreadable(&self) -> bool {
        matches!(self.oddity, Oddity::Unreadable(_))
    }

    /// `“pending” is not a number`.
    pub fn problem(&self) -> String {
        let cell = &self.cell;
        match &self.oddity {
            Oddity::Unreadable(problem) => problem.clone(),
            Oddity::LikelyCode => format!("{cell} may be a code for a missing value"),
            Oddity::LoneValue => format!("{cell} is far from the other values"),
            Oddity::Typo(level) => format!("“{cell}” may be a typing error for “{level}”"),
        }
    }

    /// `row 7`, or `3 cells: rows 7, 9, 30`.
    pub fn place(&self) -> String {
        const MAX_SHOWN: usize = 8;
        let rows: Vec<String> = self.rows.iter().take(MAX_SHOWN).map(u64::to_string).collect();
        match self.count {
            1 => format!("row {}", rows[0]),
            ..=MAX_SHOWN => format!("{}: rows {}", counted(self.count, "cell"), rows.join(", ")),
            count => format!(
                "{}: rows {} and {} more",
                counted(count, "cell"),
                rows.join(", "),
                grouped(count - MAX_SHOWN)
            ),
        }
    }
}

/// The commonest first.
pub(super) fn unreadable(table: &Table, column: usize, cells: &[Unreadable]) -> Vec<OddCell> {
    let mut by_text: HashMap<&str, Vec<&Unreadable>> = HashMap::new();
    for cell in cells {
        by_text.entry(table.cell(cell.row, column)).or_default().push(cell);
    }
    let mut groups: Vec<_> = by_text.into_iter().collect();
    groups.sort_by_key(|(_, same)| (std::cmp::Reverse(same.len()), same[0].row));
    let odd = |(text, same): (&str, Vec<&Unreadable>)| {
        let rows: Vec<usize> = same.iter().map(|cell| cell.row).collect();
        OddCell::new(table, text, &rows, Oddity::Unreadable(same[0].problem.to_string()))
    };
    groups.into_iter().take(MAX_LISTED).map(odd).collect()
}

/// `values` has one for each row.
pub(super) fn among_numbers(table: &Table, column: usize, values: &[f64]) -> Vec<OddCell> {
    let code = likely_code(values).map(|(code, _)| code);
    let mut lone = match code {
        None => lone_values(values),
        Some(code) => {
            lone_values(&values.iter().copied().filter(|&value| value != code).collect::<Vec<_>>())
        }
    }
    .concat();
    lone.dedup();
    let odd = |(value, oddity): (f64, Oddity)| {
        let rows: Vec<usize> = (0..values.len()).filter(|&row| values[row] == value).collect();
        OddCell::new(table, table.cell(rows[0], column), &rows, oddity)
    };
    let code = code.map(|code| (code, Oddity::LikelyCode));
    code.into_iter()
        .chain(lone.into_iter().map(|value| (value, Oddity::LoneValue)))
        .map(odd)
        .collect()
}

pub(super) fn among_levels(table: &Table, levels: &Levels, counts: &[usize]) -> Vec<OddCell> {
    if counts.len() > MAX_COMPARED_LEVELS {
        return Vec::new();
    }
    let keys: Vec<String> = levels.names.iter().map(|name| level_key(name)).collect();
    let odd = |level: usize| {
        let is_right = |&other: &usize| {
            counts[other] >= MIN_RATIO * counts[level] && is_typo(&keys[level], &keys[other])
        };
        let right = (0..keys.len()).filter(is_right).max_by_key(|&other| counts[other])?;
        let rows: Vec<usize> =
            (0..levels.codes.len()).filter(|&row| levels.codes[row] == Some(level)).collect();
        Some(OddCell::new(
            table,
            &levels.names[level],
            &rows,
            Oddity::Typo(levels.names[right].clone()),
        ))
    };
    (0..keys.len()).filter_map(odd).take(MAX_LISTED).collect()
}

/// Whether they differ by one letter that is added, dropped or changed, or by two that are swapped.
fn is_typo(wrong: &str, right: &str) -> bool {
    if strsim::osa_distance(wrong, right) != 1 {
        return false;
    }
    let letters = |text: &str| text.replace([' ', '-', '_', '.'], "");
    let is_word = |word: &str| {
        word.chars().all(char::is_alphabetic) && !word.chars().all(|letter| "ivx".contains(letter))
    };
    let differing = wrong.split(' ').zip(right.split(' ')).find(|(wrong, right)| wrong != right);
    let is_swap = |[wrong, right]: [&str; 2]| {
        wrong.len() == right.len() && strsim::levenshtein(wrong, right) == 2
    };
    letters(wrong) == letters(right)
        && right.chars().all(|letter| !letter.is_ascii_digit())
        && right.len() >= MIN_LETTERS
        || differing.is_some_and(|(wrong, right)| {
            is_word(wrong)
                && is_word(right)
                && (right.chars().count() >= MIN_LETTERS || is_swap([wrong, right]))
        })
}
