//! A table with results added, on its way to a spreadsheet. No text becomes a formula.

use std::borrow::Cow;

use riskglass_core::number::Readings;
use rust_xlsxwriter::{Format, Workbook, XlsxError};
use serde::{Deserialize, Serialize};

use crate::numbers::{NumberReader, is_limit};
use crate::{ColumnKind, Table, TableError, is_blank};

/// A spreadsheet keeps no more digits than this.
const MAX_DIGITS: usize = 15;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cell {
    Text(String),
    Number(f64),
}

impl Cell {
    pub const EMPTY: Self = Self::Text(String::new());

    fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Number(number) => number.to_string().into(),
        }
    }
}

/// Text that a spreadsheet would run as a formula gets an apostrophe before it.
pub fn csv_line(cells: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(1024).from_writer(Vec::new());
    let write = |cell: &str| {
        let runs = cell.trim_start().starts_with(['=', '+', '-', '@'])
            && !is_blank(cell)
            && Readings::of(cell).is_none();
        if runs { format!("'{cell}").into_bytes() } else { cell.into() }
    };
    let written = writer.write_record(cells.into_iter().map(|cell| write(cell.as_ref())));
    written.ok().and_then(|()| writer.into_inner().ok()).expect("writing to memory cannot fail")
}

impl Table {
    /// A row as the file has it, then `added`.
    pub fn csv_row(&self, row: usize, added: &[Cell]) -> Vec<u8> {
        let given = (0..self.names.len()).map(|column| self.cell(row, column).into());
        csv_line(given.chain(added.iter().map(Cell::text)))
    }

    /// Starts with the byte order mark that tells Excel that it is UTF-8.
    pub fn to_csv(&self, header: &[String], added: &[Vec<Cell>]) -> Vec<u8> {
        let rows = added.iter().enumerate().flat_map(|(row, added)| self.csv_row(row, added));
        "\u{feff}".bytes().chain(csv_line(header)).chain(rows).collect()
    }

    /// `header` names the table's columns and the added ones. `added` has cells for each row.
    pub fn to_xlsx(&self, header: &[String], added: &[Vec<Cell>]) -> Result<Vec<u8>, TableError> {
        let reader = |column| {
            (self.kind(column) == ColumnKind::Number).then(|| NumberReader::new(self, column))
        };
        let readers: Vec<Option<NumberReader>> = (0..self.names.len()).map(reader).collect();
        let given = |row: usize, column: usize| {
            let cell = self.cell(row, column);
            let reader = readers[column].as_ref().filter(|_| !is_limit(cell) && !is_code(cell));
            reader
                .and_then(|reader| reader.read(cell).ok())
                .map_or_else(|| Cell::Text(cell.into()), Cell::Number)
        };
        let write = || -> Result<Vec<u8>, XlsxError> {
            let mut workbook = Workbook::new();
            let sheet = workbook.add_worksheet().set_name("Risks")?.set_freeze_panes(1, 0)?;
            sheet.write_row_with_format(0, 0, header, &Format::new().set_bold())?;
            for (line, (row, added)) in (1..).zip(added.iter().enumerate()) {
                let cells = (0..self.names.len()).map(|column| given(row, column));
                for (column, cell) in (0..).zip(cells.chain(added.iter().cloned())) {
                    match cell {
                        Cell::Text(text) => sheet.write_string(line, column, text)?,
                        Cell::Number(number) => sheet.write_number(line, column, number)?,
                    };
                }
            }
            workbook.save_to_buffer()
        };
        write().map_err(|error| TableError::Unwritable(error.to_string()))
    }
}

/// Digits that would change as a number: `007`, or a long record number.
fn is_code(cell: &str) -> bool {
    cell.bytes().all(|byte| byte.is_ascii_digit())
        && (cell.len() > MAX_DIGITS || cell.len() > 1 && cell.starts_with('0'))
}
