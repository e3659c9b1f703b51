//! A table with results added, on its way to a spreadsheet. No text becomes a formula.

mod workbook;

use std::borrow::Cow;

use csv::ByteRecord;
use riskglass_core::text::Readings;
use serde::{Deserialize, Serialize};

use crate::{Table, is_blank};
pub use workbook::{ScoredWorkbook, Sheet, workbook};

/// Tells Excel that a CSV file is UTF-8.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cell {
    Text(String),
    Number(f64),
    /// A number that is shown with this many decimal places.
    Figure(f64, usize),
    Truth(bool),
    /// As `2024-03-14` or `2024-03-14 08:30:00`.
    Date(String),
}

impl Cell {
    pub const EMPTY: Self = Self::Text(String::new());

    fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) | Self::Date(text) => text.into(),
            Self::Truth(truth) => truth.to_string().into(),
            Self::Number(number) => number.to_string().into(),
            Self::Figure(number, places) => format!("{number:.places$}").into(),
        }
    }
}

/// Text that a spreadsheet would run as a formula gets an apostrophe before it.
pub fn csv_lines(rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>) -> Vec<u8> {
    delimited(b',', rows)
}

/// As [`csv_lines`], for pasting into a spreadsheet.
pub fn tab_separated(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    String::from_utf8_lossy(&delimited(b'\t', rows)).into()
}

fn delimited(
    delimiter: u8,
    rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
) -> Vec<u8> {
    let write = || -> csv::Result<Vec<u8>> {
        let mut writer =
            csv::WriterBuilder::new().delimiter(delimiter).flexible(true).from_writer(Vec::new());
        let mut record = ByteRecord::new();
        for cells in rows {
            record.clear();
            for cell in cells {
                match cell.as_ref() {
                    cell if would_run(cell) => record.push_field(format!("'{cell}").as_bytes()),
                    cell => record.push_field(cell.as_bytes()),
                }
            }
            writer.write_byte_record(&record)?;
        }
        Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
    };
    write().expect("writing to memory cannot fail")
}

#[inline]
fn would_run(cell: &str) -> bool {
    !cell.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric)
        && cell.trim_start().starts_with(['=', '+', '-', '@'])
        && !is_blank(cell)
        && Readings::of(cell).is_none()
}

pub fn csv_file(header: &[String], rows: &[Vec<String>]) -> Vec<u8> {
    [BYTE_ORDER_MARK, &csv_lines([header]), &csv_lines(rows)].concat()
}

impl Table {
    pub fn to_rows(&self) -> Vec<Vec<String>> {
        (0..self.row_count())
            .map(|row| (0..self.names.len()).map(|column| self.cell(row, column).into()).collect())
            .collect()
    }

    /// The rows from `start` on as the file has them, each followed by its `added` cells.
    pub fn csv_rows(&self, start: usize, added: &[Vec<Cell>]) -> Vec<u8> {
        csv_lines((start..).zip(added).map(|(row, added)| {
            let given = (0..self.names.len()).map(move |column| self.cell(row, column).into());
            given.chain(added.iter().map(Cell::text))
        }))
    }
}
