//! Tables as people save them: bytes to cells, and cells to typed columns or a model's rows.

mod column;
mod column_reader;
mod dates;
mod delimited;
mod edit;
mod error;
mod file;
mod grid;
mod info;
mod mapping;
mod notation;
mod numbers;
mod outcome;
mod parts;
mod records;
mod redcap;
mod rows;
mod times;
mod workbook;
mod write;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use riskglass_core::input::level_key;
use riskglass_core::model::card::Flow;

pub use column::{ColumnKind, Levels, Unreadable};
pub use dates::unambiguous_date;
pub use delimited::decode;
pub use error::{CellProblem, TableError};
pub use file::{Layout, SecondRow, TELLING_BYTES, is_plain_text};
pub use info::ColumnInfo;
pub use mapping::{Mapping, Place, Source, StatedUnit};
pub use notation::PRESSURE_PARTS;
pub use outcome::{Coding, Events, is_evident_non_event};
pub use parts::TableParts;
use records::{Cells, Records, Survey};
pub use redcap::{checkbox_label, is_dictionary};
pub use riskglass_dataset::limits::MAX_FILE_MB;
pub use rows::{Note, Reading, Row, RowReader};
pub use times::Hours;
pub use write::{
    BYTE_ORDER_MARK, Cell, ScoredWorkbook, Sheet, csv_file, csv_lines, tab_separated, workbook,
};

const DASHES: [&str; 3] = ["-", "–", "−"];

/// Named columns of text cells, each trimmed.
#[derive(Clone)]
pub struct Table {
    names: Vec<String>,
    records: Arc<Records>,
    /// By column, the level keys of the codes that mean a blank.
    missing: Vec<Vec<String>>,
    infos: Arc<Vec<ColumnInfo>>,
    /// The records that count as rows.
    rows: Vec<usize>,
    columns: Vec<StoredColumn>,
    /// Names that the header gave to more than one column. The later ones end in `(2)`, and so on.
    repeated: Vec<String>,
    separator: u8,
    /// The workbook's sheets, and which of them this is.
    sheets: Option<(Vec<String>, String)>,
    warnings: Vec<String>,
    /// Rows that were set aside after reading: why, and how many.
    set_aside: Vec<(String, usize)>,
}

/// Where a column's cells are: among the file's records, or in those of an edit.
#[derive(Clone)]
struct StoredColumn {
    records: Arc<Records>,
    field: usize,
    /// Whether a dash has been stated to be a level.
    has_dash_level: bool,
}

impl StoredColumn {
    fn survey(&self) -> Survey {
        self.records.survey(self.field)
    }
}

impl Table {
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
        let fields = (0..names.len()).collect();
        Self::of_fields(names, fields, records, warnings)
    }

    /// `fields` says where each named column lies within a record.
    fn of_fields(
        mut names: Vec<String>,
        fields: Vec<usize>,
        records: Records,
        mut warnings: Vec<String>,
    ) -> Self {
        let repeated = number_repeats(&mut names);
        for name in &repeated {
            warnings.push(format!(
                "more than one column is named “{name}”, so the second is called “{name} (2)”"
            ));
        }
        let records = Arc::new(records);
        let stored =
            |field| StoredColumn { records: records.clone(), field, has_dash_level: false };
        Self {
            missing: vec![Vec::new(); names.len()],
            infos: vec![ColumnInfo::default(); names.len()].into(),
            rows: (0..records.lines.len()).collect(),
            columns: fields.into_iter().map(stored).collect(),
            names,
            repeated,
            records,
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

    /// Adds to the [`Self::warnings`].
    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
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
                && (self.columns[column].has_dash_level || self.columns[column].survey().has_plus)
        };
        is_blank(cell) && !is_level()
    }

    /// States some of a column's levels. A dash among them is then no blank.
    pub fn set_levels<'a>(&mut self, column: usize, mut levels: impl Iterator<Item = &'a String>) {
        if levels.any(|level| DASHES.contains(&level.as_str())) {
            self.columns[column].has_dash_level = true;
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
        self.stored(column).get(self.rows[row])
    }

    #[inline(always)]
    fn stored(&self, column: usize) -> &Cells {
        let StoredColumn { records, field, .. } = &self.columns[column];
        records.column(*field)
    }

    /// The row's number as an editor or a spreadsheet shows it.
    pub fn line(&self, row: usize) -> u64 {
        self.records.lines[self.rows[row]]
    }

    /// Refuses a name that the header gave to several columns, where taking the first would be a guess.
    pub fn find_only(&self, name: &str) -> Result<usize, TableError> {
        let column = self.find(name)?;
        match self
            .repeated
            .iter()
            .find(|repeated| repeated.to_lowercase() == name.trim().to_lowercase())
        {
            Some(repeated) => Err(TableError::RepeatedColumn(repeated.clone())),
            None => Ok(column),
        }
    }

    /// The present names of the later columns to which the header gave this `name`.
    pub fn repeats_of(&self, name: &str) -> Vec<String> {
        let is_repeated = self.find_only(name).is_err();
        let numbered = (2..)
            .map(|number| self.find(&format!("{name} ({number})")).ok().filter(|_| is_repeated));
        numbered.map_while(|column| Some(self.names[column?].clone())).collect()
    }

    /// Finds a column by its exact name, or else in any letter case.
    pub fn find(&self, name: &str) -> Result<usize, TableError> {
        let matching = |is_match: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.names.len()).filter(|&column| is_match(&self.names[column])).collect()
        };
        let first_repeat =
            name.strip_suffix(" (1)").filter(|name| self.repeated.iter().any(|it| it == name));
        let mut found = matching(&|other| other == first_repeat.unwrap_or(name));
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
        let (cells, codes) = (self.stored(column).texts(), &self.missing[column][..]);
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

/// Makes each name different from those before it, and returns those that were not.
fn number_repeats(names: &mut [String]) -> Vec<String> {
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let (mut counts, mut repeated) = (HashMap::new(), Vec::new());
    for name in names {
        let count = counts.entry(name.clone()).or_insert(0);
        *count += 1;
        if *count == 2 {
            repeated.push(name.clone());
        }
        if *count > 1 {
            let mut numbered = (*count..).map(|number| format!("{name} ({number})"));
            *name = numbered.find(|numbered| taken.insert(numbered.clone())).unwrap_or_default();
        }
    }
    repeated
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
