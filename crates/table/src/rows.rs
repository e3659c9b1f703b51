//! A table's rows as a model's inputs.

use std::collections::HashSet;

use riskglass_core::input::Refusal;
use riskglass_core::predictor::formula::{Formula, check_defined};
use riskglass_core::{BLANK, Input, Kind, Model};

use crate::column_reader::ColumnReader;
use crate::mapping::{Mapping, Place};
use crate::numbers::is_limit;
use crate::{Table, TableError, is_blank};

pub struct RowReader<'a> {
    table: Table,
    inputs: &'a [Input],
    /// Each input's column, or `None` for one that is to be left blank.
    columns: Vec<Option<ColumnReader>>,
    /// By input, then record, where its cells need not be read one by one.
    numbers: Vec<Option<Vec<f64>>>,
    formulas: Vec<Formula>,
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
    pub fn keep_blank_patients(&mut self, inputs: &[Input], mapping: &Mapping) {
        let record_count = self.records.lines.len();
        let is_identifier = |column: usize| {
            let mut seen = HashSet::from([""]);
            inputs
                .iter()
                .all(|input| mapping.source(&input.name).column(self, input) != Ok(Some(column)))
                && self.cells(column).all(|cell| seen.insert(cell))
        };
        if self.rows.len() < record_count
            && (self.rows.is_empty() || !(0..self.names.len()).any(is_identifier))
        {
            let end = self.rows.last().map_or(0, |last| last + 1);
            let keeps_all = end + 1 == record_count || !self.records.ends_file;
            self.rows = (0..if keeps_all { record_count } else { end }).collect();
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
    /// Every input needs a column of its own name, except those named in `may_be_absent`.
    pub fn new(
        table: &Table,
        inputs: &'a [Input],
        may_be_absent: &[String],
    ) -> Result<Self, TableError> {
        Self::mapped(table, inputs, &Mapping::allowing_absent(table, may_be_absent))
    }

    pub fn mapped(
        table: &Table,
        inputs: &'a [Input],
        mapping: &Mapping,
    ) -> Result<Self, TableError> {
        mapping.check(inputs)?;
        let mut table = table.clone();
        let (mut columns, mut absent) = (Vec::new(), Vec::new());
        for input in inputs {
            let source = mapping.source(&input.name);
            columns.push(match ColumnReader::new(&mut table, input, &source) {
                Err(TableError::NoColumn { .. }) if source.place == Place::OwnName => {
                    absent.push(input.name.clone());
                    None
                }
                reader => reader?,
            });
        }
        if absent.is_empty() {
            let numbers = plain_numbers(&table, &columns);
            Ok(Self { table, inputs, columns, numbers, formulas: Vec::new() })
        } else {
            Err(TableError::AbsentInputs(absent))
        }
    }

    /// Also refuses a row for which one of a model's formulas has no risk.
    pub fn defined_for(self, model: &Model) -> Self {
        Self { formulas: model.formulas(), ..self }
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Goes on to another of the [`crate::TableParts`] that its table is one of.
    pub fn go_on(&mut self, part: Table) {
        self.table = Table { missing: std::mem::take(&mut self.table.missing), ..part };
        self.numbers = plain_numbers(&self.table, &self.columns);
    }

    pub fn read(&self, row: usize) -> Row {
        let mut notes = Vec::new();
        let record = self.table.rows[row];
        let read = |(at, input): (usize, &Input)| {
            if let (Some(numbers), Some(number)) = (&self.numbers[at], input.as_number())
                && (numbers[record].is_nan()
                    || number.seen.contains(numbers[record]) && number.is_possible(numbers[record]))
            {
                return numbers[record];
            }
            let Some(reader) = &self.columns[at] else { return BLANK };
            let (value, reading) =
                match read_cell(input, reader, self.table.value(row, reader.column)) {
                    Ok((value, remark)) => (value, remark.map(Reading::Qualified)),
                    Err(refusal) => (BLANK, Some(Reading::Refused(refusal))),
                };
            notes.extend(reading.map(|reading| Note { column: reader.column, reading }));
            value
        };
        let values: Vec<f64> = self.inputs.iter().enumerate().map(read).collect();
        if let (Err(refusal), Some(first)) = (
            check_defined(&self.formulas, self.inputs, &values),
            self.columns.iter().flatten().next(),
        ) {
            notes.push(Note { column: first.column, reading: Reading::Refused(refusal) });
        }
        Row { values, notes }
    }

    /// Why row `index` cannot be scored, if it cannot.
    pub fn refusal(&self, index: usize, row: &Row) -> Option<TableError> {
        row.refusals()
            .next()
            .map(|(column, refusal)| self.table.error_at(index, column, refusal.clone()))
    }

    /// What there is to say about a row's cells.
    pub fn notes(&self, row: &Row) -> Vec<String> {
        row.notes
            .iter()
            .map(|note| format!("{}: {}", self.table.names()[note.column], note.reading))
            .collect()
    }

    /// Every row's values, or the first refusal.
    pub fn read_all(&self) -> Result<Vec<Vec<f64>>, TableError> {
        let read = |index| {
            let row = self.read(index);
            self.refusal(index, &row).map_or(Ok(row.values), Err)
        };
        (0..self.table.row_count()).map(read).collect()
    }
}

fn plain_numbers(table: &Table, columns: &[Option<ColumnReader>]) -> Vec<Option<Vec<f64>>> {
    columns.iter().map(|reader| reader.as_ref()?.plain_numbers(table)).collect()
}

fn read_cell(
    input: &Input,
    reader: &ColumnReader,
    cell: &str,
) -> Result<(f64, Option<String>), Refusal> {
    match &input.kind {
        Kind::Number(_) if is_blank(cell) => Ok((BLANK, None)),
        Kind::Number(number) => {
            let value = number.check(reader.number(input, cell)?)?;
            let limit = is_limit(cell).then(|| format!("“{cell}” was read as {value}"));
            let caution = input.caution(value).map(|caution| format!("{value} is {caution}"));
            Ok((value, limit.into_iter().chain(caution).reduce(|a, b| format!("{a}, and {b}"))))
        }
        Kind::Category(category) => match (reader.level(category, cell), category.pooled) {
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
