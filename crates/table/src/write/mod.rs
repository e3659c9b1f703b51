//! A table with results added, on its way to a spreadsheet. No text becomes a formula.

use std::borrow::Cow;

use riskglass_core::text::{Readings, grouped};
use rust_xlsxwriter::{ExcelDateTime, Format, FormatAlign, Shape, Workbook, XlsxError};
use serde::{Deserialize, Serialize};

use crate::numbers::{NumberReader, is_limit};
use crate::{ColumnKind, Table, TableError, is_blank};

/// Tells Excel that a CSV file is UTF-8.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// Excel's limit, less the header.
const MAX_SHEET_ROWS: usize = 1_048_575;
/// A spreadsheet keeps no more digits than this.
const MAX_DIGITS: usize = 15;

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

    /// A workbook's dates and truth values are read as such text, and go back as what they were.
    fn of_words(text: &str) -> Self {
        match text.to_lowercase().parse() {
            Ok(truth) => Self::Truth(truth),
            Err(_) if iso_date(text).is_some() => Self::Date(text.into()),
            Err(_) => Self::Text(text.into()),
        }
    }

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
        for cells in rows {
            for cell in cells {
                let cell = cell.as_ref();
                let runs = cell.trim_start().starts_with(['=', '+', '-', '@'])
                    && !is_blank(cell)
                    && Readings::of(cell).is_none();
                if runs {
                    writer.write_field(format!("'{cell}"))
                } else {
                    writer.write_field(cell)
                }?;
            }
            writer.write_record(None::<&str>)?;
        }
        Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
    };
    write().expect("writing to memory cannot fail")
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

    pub fn to_csv(&self, header: &[String], added: &[Vec<Cell>]) -> Vec<u8> {
        [csv_file(header, &[]), self.csv_rows(0, added)].concat()
    }

    /// Lets a long job be refused before it starts.
    pub fn check_fits_sheet(&self) -> Result<(), TableError> {
        if self.row_count() > MAX_SHEET_ROWS {
            let problem = format!(
                "a sheet holds at most {} rows; write CSV instead",
                grouped(MAX_SHEET_ROWS)
            );
            return Err(TableError::Unwritable(problem));
        }
        Ok(())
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
                .map_or_else(|| Cell::of_words(cell), Cell::Number)
        };
        let row = |(row, added): (usize, &Vec<Cell>)| {
            (0..self.names.len())
                .map(|column| given(row, column))
                .chain(added.iter().cloned())
                .collect()
        };
        workbook([Sheet {
            name: "Risks",
            header,
            rows: Box::new(added.iter().enumerate().map(row)),
            note: "",
        }])
    }
}

pub struct Sheet<'a> {
    pub name: &'a str,
    pub header: &'a [String],
    pub rows: Box<dyn Iterator<Item = Vec<Cell>> + 'a>,
    /// Shown in a box under the table, where it is not among the cells. May be empty.
    pub note: &'a str,
}

impl<'a> Sheet<'a> {
    /// Text that is plainly a number becomes one.
    pub fn of_text(name: &'a str, header: &'a [String], rows: &'a [Vec<String>]) -> Self {
        let cell = |text: &String| {
            let number = Readings::of(text).and_then(|both| both.point).filter(|_| !is_code(text));
            let decimals = text.split_once('.').map(|(_, decimals)| decimals);
            match (number, decimals.filter(|it| it.bytes().all(|byte| byte.is_ascii_digit()))) {
                (Some(number), Some(decimals)) => Cell::Figure(number, decimals.len()),
                (Some(number), None) => Cell::Number(number),
                (None, _) => Cell::Text(text.clone()),
            }
        };
        Self {
            name,
            header,
            rows: Box::new(rows.iter().map(move |row| row.iter().map(cell).collect())),
            note: "",
        }
    }
}

/// An XLSX file. The sheets' names differ.
pub fn workbook<'a>(sheets: impl IntoIterator<Item = Sheet<'a>>) -> Result<Vec<u8>, TableError> {
    let write = || -> Result<Vec<u8>, XlsxError> {
        let mut workbook = Workbook::new();
        for Sheet { name, header, rows, note } in sheets {
            let sheet = workbook.add_worksheet().set_name(name)?.set_freeze_panes(1, 0)?;
            // A table with a note is for reading, so it is laid out as on a page.
            let is_for_reading = !note.is_empty();
            let aligned = if is_for_reading {
                Format::new().set_align(FormatAlign::Right)
            } else {
                Format::new()
            };
            for (column, name) in (0..).zip(header) {
                let format = if column == 0 { Format::new() } else { aligned.clone() };
                sheet.set_column_format(column, &format)?;
                sheet.write_string_with_format(0, column, name, &format.set_bold())?;
            }
            let mut last_line = 0;
            for (line, cells) in (1..).zip(rows) {
                last_line = line;
                for (column, cell) in (0..).zip(cells) {
                    match cell {
                        Cell::Text(text) => sheet.write_string(line, column, text)?,
                        Cell::Number(number) => sheet.write_number(line, column, number)?,
                        Cell::Figure(number, places) => {
                            let format =
                                aligned.clone().set_num_format(format!("{:.places$}", 0.0));
                            sheet.write_number_with_format(line, column, number, &format)?
                        }
                        Cell::Truth(truth) => sheet.write_boolean(line, column, truth)?,
                        Cell::Date(text) => match iso_date(&text) {
                            Some((date, format)) => sheet.write_datetime_with_format(
                                line,
                                column,
                                date,
                                &Format::new().set_num_format(format),
                            )?,
                            None => sheet.write_string(line, column, text)?,
                        },
                    };
                }
            }
            sheet.autofit();
            if is_for_reading {
                sheet.set_print_fit_to_pages(1, 0).insert_shape(
                    last_line + 2,
                    0,
                    &Shape::textbox().set_text(note).set_width(640).set_height(90),
                )?;
            }
        }
        workbook.save_to_buffer()
    };
    write().map_err(|error| TableError::Unwritable(error.to_string()))
}

/// The date, and the format that shows it as it is written.
fn iso_date(text: &str) -> Option<(ExcelDateTime, &'static str)> {
    let shape = text.replace(|letter: char| letter.is_ascii_digit(), "0").replace('T', " ");
    let format = match shape.as_str() {
        "0000-00-00" => "yyyy-mm-dd",
        "0000-00-00 00:00" => "yyyy-mm-dd hh:mm",
        "0000-00-00 00:00:00" => "yyyy-mm-dd hh:mm:ss",
        _ => return None,
    };
    Some((ExcelDateTime::parse_from_str(text).ok()?, format))
}

/// Digits that would change as a number: `007`, or a long record number.
fn is_code(cell: &str) -> bool {
    cell.bytes().all(|byte| byte.is_ascii_digit())
        && (cell.len() > MAX_DIGITS || cell.len() > 1 && cell.starts_with('0'))
}
