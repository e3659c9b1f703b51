//! XLSX, XLS and ODS.

use std::fmt::Write;
use std::io::{Cursor, Read};

use calamine::{Data, Reader, Sheets, XlsxError};
use csv::StringRecord;
use riskglass_core::math::descending;
use riskglass_core::text::Readings;

use crate::error::list;
use crate::grid::{self, GridRow};
use crate::limits::{MAX_FILE_MB, check_shape};
use crate::{Table, TableError, ods};

/// How ZIP archives, and so XLSX and ODS, and legacy Excel files begin.
const SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"\xD0\xCF\x11\xE0"];
/// A sheet with this share of the fullest one's numbers could be the data too.
const RIVAL_SHARE: f64 = 0.1;

/// A sheet's cells that hold something.
#[derive(Default)]
struct Sheet {
    text: String,
    /// Each cell's row and column, and where it starts and ends in `text`.
    cells: Vec<([u32; 2], [u32; 2])>,
    /// The rows and columns that they reach.
    shape: [usize; 2],
    /// Instructions and dictionaries are mostly words, so a word counts for little.
    data_size: f64,
}

/// Needs only a file's first few bytes.
pub fn is_workbook(bytes: &[u8]) -> bool {
    SIGNATURES.iter().any(|signature| bytes.starts_with(signature))
}

/// With no sheet named, the one that holds the data must be evident.
pub(crate) fn read(bytes: &[u8], sheet: Option<&str>) -> Result<Table, TableError> {
    check_unpacked_size(bytes)?;
    ods::check_extent(bytes)?;
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let all = workbook.sheet_names();
    let is_wanted =
        |name: &&String| sheet.is_none_or(|sheet| name.trim().eq_ignore_ascii_case(sheet.trim()));
    let names: Vec<&String> = all.iter().filter(is_wanted).collect();
    let mut sheets = Vec::new();
    for name in &names {
        sheets.push(Sheet::read(&mut workbook, name)?);
        check_size(sheets.iter().map(|sheet| sheet.text.len() as u64).sum())?;
    }

    let sizes: Vec<f64> = sheets.iter().map(|sheet| sheet.data_size).collect();
    let chosen = match descending(&sizes)[..] {
        [] => {
            return Err(TableError::NoSheet {
                name: sheet.unwrap_or_default().into(),
                present: list(&all),
            });
        }
        [first, second, ..] if sizes[second] > RIVAL_SHARE * sizes[first] => {
            return Err(TableError::UnclearSheet(all));
        }
        [first, ..] => first,
    };
    let sheet = sheets.swap_remove(chosen);
    drop((sheets, workbook));
    check_shape(sheet.shape[0], sheet.shape[1])?;
    let mut table = grid::table(|| sheet.lines(), b',')?;
    if names.len() > 1 {
        table.warnings.push(format!("read the sheet “{}”", names[chosen]));
    }
    table.sheets = Some((all.clone(), names[chosen].clone()));
    Ok(table)
}

fn unreadable(error: impl ToString) -> TableError {
    TableError::Workbook(error.to_string())
}

fn check_size(bytes: u64) -> Result<(), TableError> {
    if bytes > (MAX_FILE_MB << 20) as u64 { Err(TableError::TooLarge) } else { Ok(()) }
}

/// An archive can understate its sizes, so its files are unpacked to be measured.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), TableError> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    let mut total = 0;
    for index in 0..archive.len() {
        let mut file =
            archive.by_index(index).map_err(unreadable)?.take((MAX_FILE_MB << 20) as u64 + 1);
        total += std::io::copy(&mut file, &mut std::io::sink()).map_err(unreadable)?;
        check_size(total)?;
    }
    Ok(())
}

impl Sheet {
    fn read(workbook: &mut Sheets<Cursor<&[u8]>>, name: &str) -> Result<Self, TableError> {
        let mut sheet = Self::default();
        if let Sheets::Xlsx(workbook) = workbook {
            // A range would hold every cell up to the furthest, empty or not, in 64 bytes each.
            let mut cells = match workbook.worksheet_cells_reader(name) {
                Err(XlsxError::NotAWorksheet(_)) => return Ok(sheet),
                cells => cells.map_err(unreadable)?,
            };
            while let Some(cell) = cells.next_cell().map_err(unreadable)? {
                sheet.push(cell.get_position().into(), &cell.get_value().clone().into())?;
            }
            sheet.cells.sort_by_key(|&(place, _)| place);
        } else {
            let range = workbook.worksheet_range(name).map_err(unreadable)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, cell) in range.used_cells() {
                sheet.push([top + row as u32, left + column as u32], cell)?;
            }
        }
        Ok(sheet)
    }

    fn push(&mut self, place: [u32; 2], cell: &Data) -> Result<(), TableError> {
        let start = self.text.len();
        self.data_size += match cell {
            Data::Empty => return Ok(()),
            Data::String(text) if Readings::of(text).is_none() => 0.01,
            _ => 1.0,
        };
        write_cell(&mut self.text, cell).map_err(unreadable)?;
        check_size(self.text.len() as u64)?;
        self.cells.push((place, [start as u32, self.text.len() as u32]));
        self.shape = [0, 1].map(|axis| self.shape[axis].max(place[axis] as usize + 1));
        Ok(())
    }

    /// From the first row and column that hold something.
    fn lines(&self) -> impl Iterator<Item = GridRow> {
        let [top, left] =
            [0, 1].map(|axis| self.cells.iter().map(|(place, _)| place[axis]).min().unwrap_or(0));
        let mut rest = &self.cells[..];
        (top..self.shape[0] as u32).map(move |row| {
            let own;
            (own, rest) =
                rest.split_at(rest.iter().take_while(|(place, _)| place[0] == row).count());
            let mut cells = vec![""; self.shape[1] - left as usize];
            for &([_, column], [start, end]) in own {
                cells[(column - left) as usize] = &self.text[start as usize..end as usize];
            }
            let mut record = StringRecord::with_capacity(8 * cells.len(), cells.len());
            record.extend(cells);
            GridRow { number: u64::from(row) + 1, record, flaw: None }
        })
    }
}

fn write_cell(text: &mut String, cell: &Data) -> std::fmt::Result {
    match cell {
        Data::Float(value) => {
            let start = text.len();
            write!(text, "{value}")?;
            // A fourth decimal keeps a stored 1.234 from ever being read as thousands.
            let is_plain = Readings::of(&text[start..]).and_then(Readings::unambiguous).is_some();
            text.write_str(if is_plain { "" } else { "0" })
        }
        Data::DateTime(time) if time.is_datetime() && time.as_f64() >= 1.0 => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            write!(text, "{year:04}-{month:02}-{day:02}")?;
            match (hour, minute, second) {
                (0, 0, 0) => Ok(()),
                _ => write!(text, " {hour:02}:{minute:02}:{second:02}"),
            }
        }
        // A time of day or a duration, which is stored in days.
        Data::DateTime(time) => {
            let seconds = (time.as_f64().abs() * 86_400.0).round() as u64;
            let sign = if time.as_f64() < 0.0 { "-" } else { "" };
            write!(text, "{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        Data::Error(_) => text.write_str("#N/A"),
        other => write!(text, "{other}"),
    }
}
