//! Tables as people save them: bytes to cells, and cells to typed columns or a model's rows.

mod column;
mod column_reader;
mod dates;
mod delimited;
mod error;
mod grid;
mod limits;
mod mapping;
mod numbers;
mod ods;
mod outcome;
mod parts;
mod records;
mod rows;
mod times;
mod workbook;
mod write;

use std::sync::Arc;

use riskglass_core::input::level_key;
use riskglass_core::model::card::Flow;

pub use column::{ColumnKind, Levels};
pub use delimited::decode;
pub use error::{CellProblem, TableError};
pub use limits::MAX_FILE_MB;
pub use mapping::{Mapping, Place, Source, StatedUnit};
pub use outcome::{Coding, Events, is_evident_non_event};
pub use parts::TableParts;
use records::Records;
pub use rows::{Note, Reading, Row, RowReader};
pub use times::Hours;
pub use workbook::is_workbook;
pub use write::{BYTE_ORDER_MARK, Cell, Sheet, csv_file, csv_lines, workbook};

const DASHES: [&str; 3] = ["-", "–", "−"];

/// Named columns of text cells, each trimmed.
#[derive(Clone)]
pub struct Table {
    names: Vec<String>,
    records: Arc<Records>,
    /// By column, the level keys of the codes that mean a blank.
    missing: Vec<Vec<String>>,
    /// The columns in which a dash has been stated to be a level.
    dash_levels: Vec<usize>,
    /// The records that count as rows.
    rows: Vec<usize>,
    /// Where each column lies within a record.
    fields: Vec<usize>,
    separator: u8,
    /// The workbook's sheets, and which of them this is.
    sheets: Option<(Vec<String>, String)>,
    warnings: Vec<String>,
    /// Rows that were set aside after reading: why, and how many.
    set_aside: Vec<(String, usize)>,
}

impl Table {
    /// Tells a workbook from text by its content.
    pub fn read(bytes: &[u8]) -> Result<Self, TableError> {
        Self::read_sheet(bytes, None)
    }

    /// A workbook's sheet need not be named where only one can be the data.
    pub fn read_sheet(bytes: &[u8], sheet: Option<&str>) -> Result<Self, TableError> {
        if bytes.len() > MAX_FILE_MB << 20 {
            Err(TableError::TooLarge)
        } else if is_workbook(bytes) {
            workbook::read(bytes, sheet)
        } else {
            delimited::read(bytes)
        }
    }

    /// A table that was computed. Each row has a cell for each name.
    pub fn from_rows(
        names: Vec<String>,
        rows: impl IntoIterator<Item = Vec<String>>,
        warnings: Vec<String>,
    ) -> Self {
        let mut records = Records::new(names.len());
        for (line, cells) in (2..).zip(rows) {
            records.push(line, cells.iter().map(String::as_str), false);
        }
        Self::of_records(names, records, warnings)
    }

    fn of_records(names: Vec<String>, records: Records, warnings: Vec<String>) -> Self {
        let (rows, fields) = ((0..records.lines.len()).collect(), (0..names.len()).collect());
        Self {
            missing: vec![Vec::new(); names.len()],
            dash_levels: Vec::new(),
            names,
            records: records.into(),
            rows,
            fields,
            separator: b',',
            sheets: None,
            warnings,
            set_aside: Vec::new(),
        }
    }

    /// Leaves out the rows for which `applies` holds, and counts them. `reason` completes "rows …".
    pub fn set_aside(&mut self, reason: &str, applies: impl Fn(usize) -> bool) {
        let kept: Vec<usize> = (0..self.rows.len()).filter(|&row| !applies(row)).collect();
        self.keep(&kept, reason);
    }

    /// Leaves out the rows that are blank in the column of this name, and counts them.
    pub fn set_aside_blanks(&mut self, name: &str) -> Result<(), TableError> {
        let column = self.find(name)?;
        let kept: Vec<usize> =
            (0..self.row_count()).filter(|&row| self.text(row, column).is_some()).collect();
        self.keep(&kept, &blank_in(&self.names[column]));
        Ok(())
    }

    /// Keeps only these `rows`, in this order, and counts the others as [`Self::set_aside`] does.
    pub fn keep(&mut self, rows: &[usize], reason: &str) {
        if rows.len() < self.rows.len() {
            self.set_aside.push((reason.into(), self.rows.len() - rows.len()));
        }
        self.rows = rows.iter().map(|&row| self.rows[row]).collect();
    }

    pub fn flow(&self) -> Flow {
        let rows = self.rows.len() + self.set_aside.iter().map(|(_, count)| count).sum::<usize>();
        Flow { rows, left_out: self.set_aside.clone() }
    }

    /// The cell, unless it says that the value is not known.
    pub fn text(&self, row: usize, column: usize) -> Option<&str> {
        Some(self.value(row, column)).filter(|cell| !self.is_blank_in(column, cell))
    }

    /// Choices made in reading the file that the user should hear of.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// All the sheets of its workbook, and the one that it is.
    pub fn sheets(&self) -> Option<&(Vec<String>, String)> {
        self.sheets.as_ref()
    }

    pub fn blank_count(&self, column: usize) -> usize {
        self.cells(column).filter(|cell| self.is_blank_in(column, cell)).count()
    }

    /// A dash is a blank, unless its column has plus signs too, as a dipstick's does.
    #[inline(always)]
    fn is_blank_in(&self, column: usize, cell: &str) -> bool {
        let is_level = || {
            DASHES.contains(&cell)
                && (self.dash_levels.contains(&column)
                    || self.records.survey(self.fields[column]).has_plus)
        };
        is_blank(cell) && !is_level()
    }

    /// States some of a column's levels. A dash among them is then no blank.
    pub fn set_levels<'a>(&mut self, column: usize, mut levels: impl Iterator<Item = &'a String>) {
        if levels.any(|level| DASHES.contains(&level.as_str())) {
            self.dash_levels.push(column);
        }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// Reads `codes` too as blanks in that column. Clones of a table share its cells.
    pub fn set_missing(&mut self, column: usize, codes: &[String]) {
        for key in codes.iter().map(|code| level_key(code)) {
            if !self.missing[column].contains(&key) {
                self.missing[column].push(key);
            }
        }
    }

    /// The cell, or nothing if it is a code for a blank.
    #[inline(always)]
    fn value(&self, row: usize, column: usize) -> &str {
        unless_code(self.cell(row, column), &self.missing[column])
    }

    /// As the file has it.
    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.records.cell(self.rows[row], self.fields[column])
    }

    /// The row's number as an editor or a spreadsheet shows it.
    pub fn line(&self, row: usize) -> u64 {
        self.records.lines[self.rows[row]]
    }

    /// Finds a column by its exact name, or else in any letter case.
    pub fn find(&self, name: &str) -> Result<usize, TableError> {
        let matching = |is_match: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.names.len()).filter(|&column| is_match(&self.names[column])).collect()
        };
        let mut found = matching(&|other| other == name);
        if found.is_empty() {
            found = matching(&|other| other.to_lowercase() == name.trim().to_lowercase());
        }
        match found[..] {
            [column] => Ok(column),
            [] => {
                Err(TableError::NoColumn { name: name.into(), present: error::list(&self.names) })
            }
            _ => Err(TableError::RepeatedColumn(name.into())),
        }
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        let (cells, codes) = (self.records.column(self.fields[column]), &self.missing[column][..]);
        self.rows.iter().map(
            #[inline(always)]
            move |&row| unless_code(cells.get(row), codes),
        )
    }

    /// Places a problem at a cell.
    pub fn error_at(
        &self,
        row: usize,
        column: usize,
        problem: impl Into<CellProblem>,
    ) -> TableError {
        TableError::Cell {
            line: self.line(row),
            column: self.names[column].clone(),
            problem: Box::new(problem.into()),
        }
    }
}

/// The reason to give for rows that are set aside because this column is blank.
pub fn blank_in(column: &str) -> String {
    format!("in which “{column}” is blank")
}

#[inline(always)]
fn unless_code<'a>(cell: &'a str, codes: &[String]) -> &'a str {
    if !codes.is_empty() && is_listed(cell, codes) { "" } else { cell }
}

#[inline(never)]
fn is_listed(cell: &str, codes: &[String]) -> bool {
    codes.contains(&level_key(cell))
}

/// Whether a cell says that the value is not known. "None" does not: it is often a level.
#[inline(always)]
fn is_blank(cell: &str) -> bool {
    !cell.as_bytes().last().is_some_and(u8::is_ascii_digit) && is_mark(cell)
}

fn is_mark(cell: &str) -> bool {
    const MARKS: [&str; 9] = ["", "NA", "N/A", "N.A.", "NaN", "NULL", "<NA>", "?", "."];
    MARKS.iter().chain(&DASHES).any(|mark| mark.eq_ignore_ascii_case(cell))
        || is_spreadsheet_error(cell)
}

/// In any of Excel's languages, most end as `#REF!` or `#NAME?` does.
fn is_spreadsheet_error(cell: &str) -> bool {
    const OTHERS: [&str; 12] = [
        "N/A",
        "NV",
        "N/D",
        "N/B",
        "I/T",
        "YOK",
        "Н/Д",
        "Δ/Υ",
        "HIÁNYZIK",
        "NENÍ_K_DISPOZICI",
        "NEDOSTUPNÝ",
        "GETTING_DATA",
    ];
    cell.strip_prefix('#').is_some_and(|name| {
        (name.ends_with(['!', '?']) && !name.contains(char::is_lowercase)) || OTHERS.contains(&name)
    })
}

/// What the spellings of a column's name share: `Patient_ID` and `patient id`.
pub fn name_key(name: &str) -> String {
    name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}
