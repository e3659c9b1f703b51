//! What kind of thing a column holds, and its numbers or levels.

use std::cmp::Reverse;

use foldhash::HashMap;
use riskglass_core::BLANK;
use riskglass_core::input::{Refusal, level_key};
use riskglass_core::text::{split_unit, unit_key};
use serde::{Deserialize, Serialize};

use crate::notation::{MINUTES, is_titre, minutes};
use crate::numbers::{NumberReader, is_accountants, is_limit, readings_with_unit};
use crate::{CellProblem, Table, TableError, dates, is_blank};

/// Words are free text if there are this many different ones, and most occur once.
const MIN_TEXTS: usize = 10;
/// Cells that are tried as dates, which is slow.
const DATE_SAMPLE: usize = 50;
/// So many different numbers beside so few words are a measurement, however often it was not made.
const MIN_MEASURED: usize = 10;
const MAX_EXCUSES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnKind {
    Number,
    Category,
    Date,
    Text,
}

pub struct Levels {
    /// Each level in its most frequent spelling: numbers ascending, then words alphabetically.
    pub names: Vec<String>,
    /// Each row's index into `names`.
    pub codes: Vec<Option<usize>>,
}

/// A cell that is not what the rest of its column is.
pub struct Unreadable {
    pub row: usize,
    pub problem: CellProblem,
}

impl Levels {
    /// The rows at each level.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.names.len()];
        self.codes.iter().flatten().for_each(|&code| counts[code] += 1);
        counts
    }
}

impl Table {
    /// A column in which most values are numbers is a number column, so that a stray typo is an
    /// error at its cell and not a new category.
    pub fn kind(&self, column: usize) -> ColumnKind {
        let has_number =
            |numbers: &[f64]| self.rows.iter().any(|&record| !numbers[record].is_nan());
        if self.stored(column).numbers().is_some()
            || self.plain_numbers(column).is_some_and(has_number)
        {
            return ColumnKind::Number;
        }
        let values = || self.cells(column).filter(|cell| !is_blank(cell));
        let (mut numbers, mut words) = (0, 0);
        for cell in values() {
            match readings_with_unit(cell) {
                // Limits say nothing either way: `<40` may be a band of ages.
                Some(_) => numbers += usize::from(!is_limit(cell)),
                None if minutes(cell).is_some() && !is_titre(cell) => numbers += 1,
                None => words += usize::from(!is_accountants(cell)),
            }
            if 2 * numbers > self.row_count() {
                break;
            }
        }
        if numbers > words {
            return ColumnKind::Number;
        }
        let dates =
            values().take(DATE_SAMPLE).filter(|cell| dates::readings(cell) != [None; 2]).count();
        if 2 * dates > values().take(DATE_SAMPLE).count() {
            return ColumnKind::Date;
        }
        let levels = self.levels(column);
        let measured =
            levels.names.iter().filter(|name| readings_with_unit(name).is_some()).count();
        if measured >= MIN_MEASURED && levels.names.len() - measured <= MAX_EXCUSES {
            return ColumnKind::Number;
        }
        let counts = levels.counts();
        let once = counts.iter().filter(|&&count| count == 1).count();
        if counts.len() >= MIN_TEXTS && 2 * once > counts.iter().sum() {
            ColumnKind::Text
        } else {
            ColumnKind::Category
        }
    }

    /// Its [`Self::kind`] and, if every cell is a number, its [`Self::numbers`], at the cost of one.
    pub fn kind_and_numbers(&self, column: usize) -> (ColumnKind, Option<Vec<f64>>) {
        let has_number = || self.cells(column).any(|cell| !is_blank(cell) && !is_limit(cell));
        match self.numbers(column) {
            Ok(numbers) if self.stored(column).numbers().is_some() || has_number() => {
                (ColumnKind::Number, Some(numbers))
            }
            _ => (self.kind(column), None),
        }
    }

    /// Blanks are [`BLANK`]. The cells that have a unit must all have the same, and durations are in minutes.
    pub fn numbers(&self, column: usize) -> Result<Vec<f64>, TableError> {
        let (numbers, unreadable) = self.read_numbers(column, 1);
        self.first_error(column, unreadable).map_or(Ok(numbers), Err)
    }

    /// As [`Self::numbers`], with a blank for each cell that cannot be read.
    pub fn readable_numbers(&self, column: usize) -> (Vec<f64>, Vec<Unreadable>) {
        self.read_numbers(column, usize::MAX)
    }

    pub(crate) fn first_error(
        &self,
        column: usize,
        unreadable: Vec<Unreadable>,
    ) -> Option<TableError> {
        let Unreadable { row, problem } = unreadable.into_iter().next()?;
        Some(self.error_at(row, column, problem))
    }

    /// Gives up after the `most` cells that cannot be read.
    fn read_numbers(&self, column: usize, most: usize) -> (Vec<f64>, Vec<Unreadable>) {
        if let Some(stored) = self.ready_numbers(column) {
            let codes = self.missing[column].iter().filter_map(|code| code.parse::<f64>().ok());
            let mut numbers: Vec<f64> = self.rows.iter().map(|&record| stored[record]).collect();
            for code in codes {
                for number in numbers.iter_mut().filter(|number| **number == code) {
                    *number = BLANK;
                }
            }
            return (numbers, Vec::new());
        }
        let (reader, mut numbers) =
            (NumberReader::new(self, column), vec![BLANK; self.row_count()]);
        let (mut first_unit, mut durations, mut unreadable) = (None, Vec::new(), Vec::new());
        for (row, cell) in self.cells(column).enumerate().filter(|(_, cell)| !is_blank(cell)) {
            let problem = match reader.read_with_unit(cell) {
                Ok((number, None)) => {
                    numbers[row] = number;
                    continue;
                }
                Ok((number, Some(unit))) => {
                    let first = *first_unit.get_or_insert(unit);
                    if unit == first || unit_key(unit) == unit_key(first) {
                        numbers[row] = number;
                        continue;
                    }
                    format!("“{cell}” is not in {first}, as earlier rows are").into()
                }
                Err(_) if let Some(minutes) = minutes(cell) => {
                    durations.push((row, minutes));
                    continue;
                }
                Err(refusal) => refusal.into(),
            };
            unreadable.push(Unreadable { row, problem });
            if unreadable.len() == most {
                return (numbers, unreadable);
            }
        }
        if !durations.is_empty() {
            unreadable.extend(self.place_durations(column, &durations, &mut numbers));
            unreadable.sort_by_key(|cell| cell.row);
        }
        (numbers, unreadable)
    }

    /// Beside durations, a plain number could be hours or minutes, so only the commoner form is read.
    fn place_durations(
        &self,
        column: usize,
        durations: &[(usize, f64)],
        numbers: &mut [f64],
    ) -> Vec<Unreadable> {
        let plain: Vec<usize> = (0..numbers.len()).filter(|&row| !numbers[row].is_nan()).collect();
        if durations.len() < plain.len()
            || durations.iter().all(|&(row, _)| is_titre(self.cell(row, column)))
        {
            let refuse = |&(row, _): &(usize, f64)| Unreadable {
                row,
                problem: Refusal::NotANumber(self.cell(row, column).into()).into(),
            };
            return durations.iter().map(refuse).collect();
        }
        numbers.fill(BLANK);
        for &(row, minutes) in durations {
            numbers[row] = minutes;
        }
        let refuse = |row: usize| Unreadable {
            row,
            problem: format!(
                "“{}” is not hours and minutes, as other rows are",
                self.cell(row, column)
            )
            .into(),
        };
        plain.into_iter().map(refuse).collect()
    }

    /// The unit that is written after a column's [`Self::numbers`], if one is.
    pub fn unit(&self, column: usize) -> Option<&str> {
        if self.ready_numbers(column).is_some() {
            return None;
        }
        if self.cells(column).find(|cell| !is_blank(cell)).and_then(minutes).is_some() {
            return Some(MINUTES);
        }
        let worded = self
            .cells(column)
            .filter(|cell| !cell.as_bytes().last().is_none_or(u8::is_ascii_digit));
        worded.filter_map(split_unit).map(|(_, unit)| unit).next()
    }

    /// Each row's number, or why it has none, for a column that holds other things too.
    pub fn mixed_numbers(&self, column: usize) -> Vec<Option<Result<f64, Refusal>>> {
        let reader = NumberReader::new(self, column);
        self.cells(column).map(|cell| (!is_blank(cell)).then(|| reader.read(cell))).collect()
    }

    pub fn levels(&self, column: usize) -> Levels {
        self.levels_without(column, |cell| self.is_blank_in(column, cell))
    }

    /// For a column of ids, which are compared exactly: `007` is not `7`. They come in the order of
    /// their first rows.
    pub fn ids(&self, column: usize) -> Levels {
        self.spellings(column, is_blank)
    }

    /// Each different cell, in the order of its first row.
    fn spellings(&self, column: usize, is_blank: impl Fn(&str) -> bool) -> Levels {
        let (mut names, mut code_of) = (Vec::new(), HashMap::default());
        let code = |cell| {
            *code_of.entry(cell).or_insert_with(|| {
                (!is_blank(cell)).then(|| {
                    names.push(String::from(cell));
                    names.len() - 1
                })
            })
        };
        let codes = self.cells(column).map(code).collect();
        Levels { names, codes }
    }

    /// For a column of names, in which only an empty cell is blank: `Na` is sodium.
    pub fn names_in(&self, column: usize) -> Levels {
        self.levels_without(column, str::is_empty)
    }

    fn levels_without(&self, column: usize, is_blank: impl Fn(&str) -> bool) -> Levels {
        let found = self.spellings(column, is_blank);
        let (counts, keys) = (found.counts(), found.names.iter().map(|name| level_key(name)));
        let keys: Vec<(f64, String)> =
            keys.map(|key| (key.parse().unwrap_or(f64::MAX), key)).collect();
        let mut order: Vec<usize> = (0..keys.len()).collect();
        let rank = |at: usize| (&keys[at].1, Reverse(counts[at]), &found.names[at]);
        order.sort_by(|&a, &b| keys[a].0.total_cmp(&keys[b].0).then_with(|| rank(a).cmp(&rank(b))));

        let (mut names, mut level_of) = (Vec::new(), vec![0; keys.len()]);
        for spellings in order.chunk_by(|&a, &b| keys[a].1 == keys[b].1) {
            for &spelling in spellings {
                level_of[spelling] = names.len();
            }
            names.push(found.names[spellings[0]].clone());
        }
        Levels { names, codes: found.codes.into_iter().map(|code| Some(level_of[code?])).collect() }
    }
}

impl ColumnKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Category => "category",
            Self::Date => "date",
            Self::Text => "text",
        }
    }
}
