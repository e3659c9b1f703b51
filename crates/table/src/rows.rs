//! A table's rows as a model's inputs.

use std::collections::HashSet;

use riskglass_core::input::Refusal;
use riskglass_core::{BLANK, Input, Kind};

use crate::numbers::{NumberReader, is_limit};
use crate::{Table, TableError, is_blank};

pub struct RowReader<'a> {
    table: &'a Table,
    inputs: &'a [Input],
    /// Each input's column, or `None` for one that is to be left blank.
    columns: Vec<Option<(usize, NumberReader)>>,
}

pub struct Row {
    /// One per input. A refused cell is [`BLANK`] here, and must not be scored as one unawares.
    pub values: Vec<f64>,
    pub notes: Vec<Note>,
}

pub struct Note {
    pub column: usize,
    pub reading: Reading,
}

/// What became of a cell that was not read plainly.
pub enum Reading {
    Refused(Refusal),
    /// It has a value, and this must be said of it.
    Qualified(String),
}

impl Table {
    /// For scoring, counts a row of nothing but separators as a patient of whom nothing is known,
    /// so that results line up with the file. Such rows are still only spacing in a table that
    /// identifies its patients, and where several end the file.
    pub fn keep_blank_patients(&mut self, inputs: &[Input]) {
        let record_count = self.records.lines.len();
        let is_identifier = |column: usize| {
            let mut seen = HashSet::from([""]);
            inputs.iter().all(|input| self.find(&input.name) != Ok(column))
                && self.cells(column).all(|cell| seen.insert(cell))
        };
        if self.rows.len() < record_count
            && (self.rows.is_empty() || !(0..self.names.len()).any(is_identifier))
        {
            let end = self.rows.last().map_or(0, |last| last + 1);
            self.rows = (0..if end + 1 == record_count { record_count } else { end }).collect();
        }
    }
}

impl Row {
    /// Each refused cell's column, and why.
    pub fn refusals(&self) -> impl Iterator<Item = (usize, &Refusal)> {
        self.notes.iter().filter_map(|note| match &note.reading {
            Reading::Refused(refusal) => Some((note.column, refusal)),
            Reading::Qualified(_) => None,
        })
    }
}

impl<'a> RowReader<'a> {
    /// Every input needs a column, except those named in `may_be_absent`.
    pub fn new(
        table: &'a Table,
        inputs: &'a [Input],
        may_be_absent: &[String],
    ) -> Result<Self, TableError> {
        let (mut columns, mut absent) = (Vec::new(), Vec::new());
        for input in inputs {
            columns.push(match table.find(&input.name) {
                Ok(column) => Some((column, NumberReader::new(table, column))),
                Err(TableError::NoColumn { .. }) => {
                    absent
                        .extend((!may_be_absent.contains(&input.name)).then(|| input.name.clone()));
                    None
                }
                Err(error) => return Err(error),
            });
        }
        if absent.is_empty() {
            Ok(Self { table, inputs, columns })
        } else {
            Err(TableError::AbsentInputs(absent))
        }
    }

    pub fn read(&self, row: usize) -> Row {
        let mut notes = Vec::new();
        let read = |(input, source): (&Input, &Option<(usize, NumberReader)>)| {
            let Some((column, numbers)) = source else { return BLANK };
            let (value, reading) = match read_cell(input, numbers, self.table.cell(row, *column)) {
                Ok((value, remark)) => (value, remark.map(Reading::Qualified)),
                Err(refusal) => (BLANK, Some(Reading::Refused(refusal))),
            };
            notes.extend(reading.map(|reading| Note { column: *column, reading }));
            value
        };
        let values = self.inputs.iter().zip(&self.columns).map(read).collect();
        Row { values, notes }
    }

    /// Every row's values, or the first refusal.
    pub fn read_all(&self) -> Result<Vec<Vec<f64>>, TableError> {
        let read = |index| {
            let row = self.read(index);
            let error = row
                .refusals()
                .next()
                .map(|(column, refusal)| self.table.error_at(index, column, refusal));
            error.map_or(Ok(row.values), Err)
        };
        (0..self.table.row_count()).map(read).collect()
    }
}

fn read_cell(
    input: &Input,
    numbers: &NumberReader,
    cell: &str,
) -> Result<(f64, Option<String>), Refusal> {
    match &input.kind {
        Kind::Number(_) if is_blank(cell) => Ok((BLANK, None)),
        Kind::Number(number) => {
            let value = number.check(numbers.read(cell)?)?;
            let limit = is_limit(cell).then(|| format!("“{cell}” was read as {value}"));
            let caution = input.caution(value).map(|caution| format!("{value} is {caution}"));
            Ok((value, limit.into_iter().chain(caution).reduce(|a, b| format!("{a}, and {b}"))))
        }
        Kind::Category(category) => match (category.read(cell), category.pooled) {
            (Ok(level), _) => Ok((level as f64, None)),
            _ if is_blank(cell) => Ok((BLANK, None)),
            (Err(_), Some(pooled)) => Ok((
                pooled as f64,
                Some(format!("“{cell}” is not a known level, and was scored with the rare ones")),
            )),
            (Err(refusal), None) => Err(refusal),
        },
    }
}

impl std::fmt::Display for Reading {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Refused(refusal) => refusal.fmt(formatter),
            Self::Qualified(remark) => remark.fmt(formatter),
        }
    }
}
