//! XLSX files: a few small tables, or one scored table of any length that a sheet can hold.

use std::io::Write;
use std::sync::mpsc::{Receiver, Sender, channel};

use riskglass_core::text::{Readings, grouped};
use rust_xlsxwriter::{ExcelDateTime, Format, FormatAlign, Shape, Workbook, Worksheet, XlsxError};

use super::Cell;
use crate::numbers::{NumberReader, is_limit};
use crate::{ColumnKind, Table, TableError};

/// Excel's limit, less the header.
const MAX_SHEET_ROWS: usize = 1_048_575;
/// A spreadsheet keeps no more digits than this.
const MAX_DIGITS: usize = 15;
/// The rows by which a scored table's columns are given their widths.
const MEASURED_ROWS: usize = 200;
/// In characters.
const WIDTHS: [usize; 2] = [10, 50];

/// A table on its way into a workbook, with cells added to each row. Rows are compressed as they come.
pub struct ScoredWorkbook {
    table: Table,
    /// For each of its columns that holds numbers.
    readers: Vec<Option<NumberReader>>,
    written: usize,
    workbook: Workbook,
    file: Receiver<Vec<u8>>,
}

/// The workbook owns its writer, so this is how the bytes come back.
struct Outlet(Sender<Vec<u8>>);

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.send(bytes.into()).map(|()| bytes.len()).map_err(std::io::Error::other)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Table {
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
}

impl ScoredWorkbook {
    /// `header` names the table's columns and the added ones.
    pub fn new(table: &Table, header: &[String]) -> Result<Self, TableError> {
        table.check_fits_sheet()?;
        let reader = |column| {
            (table.kind(column) == ColumnKind::Number).then(|| NumberReader::new(table, column))
        };
        let readers: Vec<_> = (0..table.names().len()).map(reader).collect();
        let width = |(column, name): (usize, &String)| {
            let rows =
                if column < readers.len() { table.row_count().min(MEASURED_ROWS) } else { 0 };
            let longest =
                (0..rows).map(|row| table.cell(row, column).len()).fold(name.len(), usize::max);
            (longest + 2).clamp(WIDTHS[0], WIDTHS[1]) as f64
        };
        let (mut workbook, (outlet, file)) = (Workbook::new(), channel());
        let mut start = || {
            workbook.save_to_writer_start(Outlet(outlet.clone()))?;
            let sheet = workbook.add_worksheet_with_streaming()?.set_name("Risks")?;
            for (column, width) in (0..).zip(header.iter().enumerate().map(width)) {
                sheet.set_column_width(column, width)?;
            }
            write_header(sheet, header, &Format::new())
        };
        start().map_err(unwritable)?;
        Ok(Self { table: table.clone(), readers, written: 0, workbook, file })
    }

    /// Writes the table's next rows, each followed by its `added` cells.
    pub fn push(&mut self, added: Vec<Vec<Cell>>) -> Result<(), TableError> {
        let (sheet, plain) =
            (self.workbook.worksheet_from_index(0).map_err(unwritable)?, Format::new());
        for added in added {
            let given = self.readers.iter().enumerate().map(|(column, reader)| {
                let cell = self.table.cell(self.written, column);
                let reader = reader.as_ref().filter(|_| !is_limit(cell) && !is_code(cell));
                reader
                    .and_then(|reader| reader.read(cell).ok())
                    .map_or_else(|| of_words(cell), Cell::Number)
            });
            write_row(sheet, self.written as u32 + 1, given.chain(added), &plain)
                .map_err(unwritable)?;
            self.written += 1;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<u8>, TableError> {
        self.workbook.save_to_writer_finish().map_err(unwritable)?;
        Ok(self.file.try_iter().flatten().collect())
    }
}

/// A workbook's dates and truth values are read as such text, and go back as what they were.
fn of_words(text: &str) -> Cell {
    match text.to_lowercase().parse() {
        Ok(truth) => Cell::Truth(truth),
        Err(_) if iso_date(text).is_some() => Cell::Date(text.into()),
        Err(_) => Cell::Text(text.into()),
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
            let sheet = workbook.add_worksheet().set_name(name)?;
            // A table with a note is for reading, so it is laid out as on a page.
            let is_for_reading = !note.is_empty();
            let aligned = if is_for_reading {
                Format::new().set_align(FormatAlign::Right)
            } else {
                Format::new()
            };
            for column in 1..header.len() as u16 {
                sheet.set_column_format(column, &aligned)?;
            }
            write_header(sheet, header, &aligned)?;
            let mut last_line = 0;
            for cells in rows {
                last_line += 1;
                write_row(sheet, last_line, cells.into_iter(), &aligned)?;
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
    write().map_err(unwritable)
}

fn unwritable(error: XlsxError) -> TableError {
    TableError::Unwritable(error.to_string())
}

/// `aligned` is the format of every column but the first.
fn write_header(
    sheet: &mut Worksheet,
    header: &[String],
    aligned: &Format,
) -> Result<(), XlsxError> {
    sheet.set_freeze_panes(1, 0)?;
    for (column, name) in (0..).zip(header) {
        let format = if column == 0 { Format::new() } else { aligned.clone() };
        sheet.write_string_with_format(0, column, name, &format.set_bold())?;
    }
    Ok(())
}

fn write_row(
    sheet: &mut Worksheet,
    line: u32,
    cells: impl Iterator<Item = Cell>,
    aligned: &Format,
) -> Result<(), XlsxError> {
    for (column, cell) in (0..).zip(cells) {
        match cell {
            Cell::Text(text) => sheet.write_string(line, column, text)?,
            Cell::Number(number) => sheet.write_number(line, column, number)?,
            Cell::Figure(number, places) => {
                let format = aligned.clone().set_num_format(format!("{:.places$}", 0.0));
                sheet.write_number_with_format(line, column, number, &format)?
            }
            Cell::Truth(truth) => sheet.write_boolean(line, column, truth)?,
            Cell::Date(text) => match iso_date(&text) {
                Some((date, format)) => {
                    let format = Format::new().set_num_format(format);
                    sheet.write_datetime_with_format(line, column, date, &format)?
                }
                None => sheet.write_string(line, column, text)?,
            },
        };
    }
    Ok(())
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
