//! XLSX, XLS and ODS.

mod ods;
mod xlsx;
mod xml;

use std::fmt::Write;
use std::io::{Cursor, Read};

use calamine::{Data, Reader, SheetVisible, Sheets, XlsxError};
use csv::StringRecord;
use riskglass_core::input::units::tidy;
use riskglass_core::math::descending;
use riskglass_core::text::{Readings, counted};
use riskglass_dataset::duration_text;
use riskglass_dataset::limits::{MAX_FILE_MB, check_shape};

use crate::error::list;
use crate::grid::{self, GridRow};
use crate::numbers::write_number;
use crate::times::iso_duration;
use crate::{Layout, Table, TableError, file};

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

/// What a sheet shows that its cells' values do not. Places are a row and a column, from 0.
#[derive(Default)]
struct Marks {
    /// The first and last cell of each.
    merged: Vec<[[u32; 2]; 2]>,
    hidden_rows: Vec<u32>,
    /// Ascending. Only for ODS, since calamine gives an XLSX cell's format.
    percentages: Vec<[u32; 2]>,
    formulas_without_value: Vec<[u32; 2]>,
}

/// Needs only a file's first few bytes.
pub(crate) fn is_workbook(bytes: &[u8]) -> bool {
    SIGNATURES.iter().any(|signature| bytes.starts_with(signature))
}

/// With no sheet named, the one that holds the data must be evident.
pub(crate) fn read(bytes: &[u8], layout: &Layout) -> Result<Table, TableError> {
    check_archive(bytes)?;
    let mut ods_marks = ods::marks(bytes)?;
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let (all, sheet) = (workbook.sheet_names(), layout.sheet.as_deref());
    let is_visible = |name: &String| {
        workbook
            .sheets_metadata()
            .iter()
            .any(|it| it.name == *name && it.visible == SheetVisible::Visible)
    };
    let hidden: Vec<String> = all.iter().filter(|name| !is_visible(name)).cloned().collect();
    let is_wanted = |name: &&String| {
        sheet.map_or(!hidden.contains(name), |sheet| name.trim().eq_ignore_ascii_case(sheet.trim()))
    };
    let names: Vec<&String> = all.iter().filter(is_wanted).collect();
    let mut sheets = Vec::new();
    for name in &names {
        let percentages = ods_marks.get(*name).map_or_default(|marks| &marks.percentages[..]);
        sheets.push(Sheet::read(&mut workbook, name, percentages)?);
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
    let marks = match &workbook {
        Sheets::Xlsx(_) => xlsx::marks(bytes, names[chosen]).unwrap_or_default(),
        Sheets::Xls(workbook) => {
            let merged = workbook.merge_cells_by_sheet_name(names[chosen]).unwrap_or_default();
            Marks {
                merged: merged.iter().map(|range| [range.start.into(), range.end.into()]).collect(),
                ..Marks::default()
            }
        }
        _ => ods_marks.remove(names[chosen]).unwrap_or_default(),
    };
    let mut data = sheets.swap_remove(chosen);
    drop((sheets, workbook));
    check_shape(data.shape[0], data.shape[1])?;
    let filled = data.fill_down(&marks.merged);
    let mut table = grid::table(|| data.lines(), |_, _| {}, b',', layout.second_row)?;
    let remarks = marks.remarks(&table, &filled);
    table.warnings.extend(remarks);
    if names.len() > 1 {
        table.warnings.push(format!("read the sheet “{}”", names[chosen]));
    }
    if sheet.is_none() && !hidden.is_empty() {
        table.warnings.push(format!(
            "passed over {}: {}",
            counted(hidden.len(), "hidden sheet"),
            list(&hidden)
        ));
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

/// Refuses an archive that is no workbook, or is too large. It can understate its sizes, so its files
/// are unpacked to be measured.
fn check_archive(bytes: &[u8]) -> Result<(), TableError> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    if ["[Content_Types].xml", "content.xml"]
        .iter()
        .all(|part| archive.index_for_name(part).is_none())
    {
        return Err(file::zip_archive());
    }
    let mut total = 0;
    for index in 0..archive.len() {
        let mut file =
            archive.by_index(index).map_err(unreadable)?.take((MAX_FILE_MB << 20) as u64 + 1);
        total += std::io::copy(&mut file, &mut std::io::sink()).map_err(unreadable)?;
        check_size(total)?;
    }
    Ok(())
}

impl Marks {
    /// `filled` has the row of each cell that was filled from a merged one above.
    fn remarks(&self, table: &Table, filled: &[u32]) -> Vec<String> {
        let lines = &table.records.lines;
        let in_table = |rows: &mut dyn Iterator<Item = u32>| -> Vec<u32> {
            rows.map(|row| row + 1)
                .filter(|&line| lines.binary_search(&line.into()).is_ok())
                .collect()
        };
        let mut remarks = Vec::new();
        if let all @ [_, ..] = &in_table(&mut filled.iter().copied())[..] {
            remarks.push(format!(
                "gave {} the value of the merged cell that they are part of",
                counted(all.len(), "cell")
            ));
        }
        if let all @ [first, ..] = &in_table(&mut self.hidden_rows.iter().copied())[..] {
            remarks.push(format!(
                "included {}, from row {first}; to leave them out, delete them or add a filter",
                counted(all.len(), "hidden row")
            ));
        }
        if let all @ [[row, column], ..] = &self.formulas_without_value[..] {
            remarks.push(format!(
                "took {} with no saved value as blank, from cell {}; open the file in a spreadsheet program and save it again",
                counted(all.len(), "formula"),
                rust_xlsxwriter::utility::row_col_to_cell(*row, *column as u16)
            ));
        }
        remarks
    }
}

impl Sheet {
    fn read(
        workbook: &mut Sheets<Cursor<&[u8]>>,
        name: &str,
        percentages: &[[u32; 2]],
    ) -> Result<Self, TableError> {
        let mut sheet = Self::default();
        if let Sheets::Xlsx(workbook) = workbook {
            // A range would hold every cell up to the furthest, empty or not, in 64 bytes each.
            let mut cells = match workbook.worksheet_cells_reader(name) {
                Err(XlsxError::NotAWorksheet(_)) => return Ok(sheet),
                cells => cells.map_err(unreadable)?,
            };
            let is_percentage: Vec<bool> = cells.styles().iter().map(xlsx::is_percentage).collect();
            while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
                sheet.push(
                    cell.get_position().into(),
                    &cell.get_value().clone().into(),
                    is_percentage.get(style) == Some(&true),
                )?;
            }
            sheet.cells.sort_by_key(|&(place, _)| place);
        } else {
            let range = workbook.worksheet_range(name).map_err(unreadable)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, cell) in range.used_cells() {
                let place = [top + row as u32, left + column as u32];
                sheet.push(place, cell, percentages.binary_search(&place).is_ok())?;
            }
        }
        Ok(sheet)
    }

    fn push(
        &mut self,
        place: [u32; 2],
        cell: &Data,
        is_percentage: bool,
    ) -> Result<(), TableError> {
        let start = self.text.len();
        self.data_size += match cell {
            Data::Empty => return Ok(()),
            Data::String(text) if Readings::of(text).is_none() => 0.01,
            _ => 1.0,
        };
        match cell {
            // As the sheet shows it.
            Data::Float(share) if is_percentage => {
                write_number(&mut self.text, tidy(100.0 * share))
                    .and_then(|()| self.text.write_char('%'))
            }
            _ => write_cell(&mut self.text, cell),
        }
        .map_err(unreadable)?;
        check_size(self.text.len() as u64)?;
        self.cells.push((place, [start as u32, self.text.len() as u32]));
        self.shape = [0, 1].map(|axis| self.shape[axis].max(place[axis] as usize + 1));
        Ok(())
    }

    /// Gives the rows that a merged cell covers its value, and returns the row of each cell so filled.
    fn fill_down(&mut self, merged: &[[[u32; 2]; 2]]) -> Vec<u32> {
        let find = |place: [u32; 2]| self.cells.binary_search_by_key(&place, |&(own, _)| own).ok();
        let mut added = Vec::new();
        for &[[top, column], [bottom, _]] in merged {
            let Some(source) = find([top, column]) else { continue };
            let below = (top + 1..=bottom.min(self.shape[0] as u32 - 1)).map(|row| [row, column]);
            added.extend(
                below
                    .filter(|&place| find(place).is_none())
                    .map(|place| (place, self.cells[source].1)),
            );
            // Only ranges that overlap, in a damaged file, can fill more.
            added.truncate(self.shape[0] * self.shape[1]);
        }
        let rows = added.iter().map(|([row, _], _)| *row).collect();
        self.cells.extend(added);
        self.cells.sort_by_key(|&(place, _)| place);
        rows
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
        Data::Float(value) => write_number(text, *value),
        Data::DateTime(time) if time.is_datetime() && time.as_f64() >= 1.0 => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            write!(text, "{year:04}-{month:02}-{day:02}")?;
            match (hour, minute, second) {
                (0, 0, 0) => Ok(()),
                _ => write!(text, " {hour:02}:{minute:02}:{second:02}"),
            }
        }
        // A time of day or a duration, which is stored in days.
        Data::DateTime(time) => text.write_str(&duration_text(time.as_f64() * 86_400.0)),
        Data::DurationIso(duration) if let Some(seconds) = iso_duration(duration) => {
            text.write_str(&duration_text(seconds))
        }
        Data::Error(_) => text.write_str("#N/A"),
        other => write!(text, "{other}"),
    }
}
