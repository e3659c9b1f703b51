//! From rows of cells, whatever file they came from, to a table: finds the header, and sets aside
//! what is empty.

use std::collections::HashSet;

use csv::StringRecord;
use riskglass_core::text::Readings;
use unicode_normalization::UnicodeNormalization;

use crate::limits::check_shape;
use crate::records::Records;
use crate::{Table, TableError, is_blank};

/// Rows looked at to find the separator and the header.
const PREVIEW: usize = 50;
/// This many words, all different, name patients and not levels.
const MIN_NAMES: usize = 10;

pub(crate) struct GridRow {
    /// As an editor or a spreadsheet shows it.
    pub number: u64,
    pub record: StringRecord,
    /// Why it cannot be read, if it cannot.
    pub flaw: Option<TableError>,
}

impl GridRow {
    fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(|cell| match cell.as_bytes() {
            // `csv_lines` writes that apostrophe, to keep a spreadsheet from running the text.
            [b'\'', b'=' | b'+' | b'-' | b'@', ..] => cell[1..].trim_end(),
            [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] | [] => cell,
            _ => unpadded(cell),
        })
    }

    fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that holds something.
    fn extent(&self) -> usize {
        self.cells()
            .enumerate()
            .filter(|(_, cell)| !cell.is_empty())
            .last()
            .map_or(0, |(field, _)| field + 1)
    }
}

#[cold]
fn unpadded(cell: &str) -> &str {
    // A space after the separator hides quotation marks from the parser.
    let padded_quote =
        cell.starts_with(' ').then(|| cell.trim().strip_prefix('"')?.strip_suffix('"'));
    padded_quote.flatten().unwrap_or(cell).trim()
}

/// `lines` starts at the top each time that it is called.
pub(crate) fn table<I: Iterator<Item = GridRow>>(
    lines: impl Fn() -> I,
    separator: u8,
) -> Result<Table, TableError> {
    let header = Header::find(lines())?;
    let records = header.records(lines())?;
    if records.lines.is_empty() {
        Err(TableError::NoRows)
    } else {
        Ok(header.table(records, separator))
    }
}

/// The line that names the columns.
pub(crate) struct Header(GridRow);

impl Header {
    /// The first lines that hold something.
    pub fn preview(lines: impl Iterator<Item = GridRow>) -> impl Iterator<Item = GridRow> {
        let mut is_past_flaw = false;
        let sound = lines
            .take_while(move |line| !std::mem::replace(&mut is_past_flaw, line.flaw.is_some()));
        sound.filter(|line| line.filled() > 0).take(PREVIEW)
    }

    pub fn find(lines: impl Iterator<Item = GridRow>) -> Result<Self, TableError> {
        let mut preview: Vec<GridRow> = Self::preview(lines).collect();
        let mut header = preview.swap_remove(header_index(&preview).ok_or(TableError::Empty)?);
        header.flaw.take().map_or(check_shape(1, header.record.len()), Err)?;
        if header.cells().all(|cell| is_blank(cell) || Readings::of(cell).is_some()) {
            return Err(TableError::NoHeader(header.number));
        }
        Ok(Self(header))
    }

    /// Of those `lines` that come after it.
    pub fn records(&self, lines: impl Iterator<Item = GridRow>) -> Result<Records, TableError> {
        let (named, width) = (self.0.extent(), self.0.record.len());
        let mut records = Records::new(width);
        for mut line in lines.skip_while(|line| line.number <= self.0.number) {
            line.flaw.take().map_or(Ok(()), Err)?;
            let found = line.record.len();
            if found < named && line.filled() == 0 {
                continue;
            }
            if found < named || (found > width && line.extent() > width) {
                return Err(TableError::Ragged { line: line.number, found, expected: named });
            }
            check_shape(records.lines.len() + 1, width)?;
            records.push(line.number, line.cells(), line.record.as_slice().is_ascii());
        }
        Ok(records)
    }

    pub fn table(&self, mut records: Records, separator: u8) -> Table {
        let warnings = std::iter::from_fn(|| drop_summary(&mut records)).collect();
        let name = |(field, name): (usize, &str)| match name {
            "" => records.survey(field).has_value.then(|| (field, format!("column {}", field + 1))),
            name => Some((field, name.nfc().collect())),
        };
        let (fields, names) = self.0.cells().enumerate().filter_map(name).unzip();
        let rows = records.rows_with_values().collect();
        Table { rows, fields, separator, ..Table::of_records(names, records, warnings) }
    }
}

/// Removes a last row of totals or means, and says so.
fn drop_summary(records: &mut Records) -> Option<String> {
    const LABELS: [&str; 8] =
        ["total", "totals", "grand total", "sum", "mean", "average", "median", "count"];
    let first_cell = |row| {
        (0..records.width())
            .map(|field| (row, field, records.cell(row, field)))
            .find(|(.., cell)| !cell.is_empty())
    };
    let (row, field, label) =
        (1..records.lines.len()).rev().filter(|_| records.ends_file).find_map(first_cell)?;
    let is_label = |cell: &str| {
        LABELS.iter().any(|known| known.eq_ignore_ascii_case(cell.trim_end_matches(':')))
    };
    // "Total" can be a level too, as of an operation, so it must stand under numbers or names.
    let above = || {
        (0..row)
            .map(|other| records.cell(other, field))
            .filter(|cell| !is_blank(cell) && !is_label(cell))
    };
    let under_numbers =
        || above().next().is_some() && above().all(|cell| Readings::of(cell).is_some());
    let under_names =
        || above().count() >= MIN_NAMES && above().collect::<HashSet<_>>().len() == above().count();
    if !(is_label(label) && (under_numbers() || under_names())) {
        return None;
    }
    let warning =
        format!("left out row {}, “{label}”, as a summary of the others", records.lines[row]);
    records.lines.truncate(row);
    Some(warning)
}

/// Passes over titles, notes and `sep=` lines: they are much shorter than the table's rows, or
/// shorter than a row of names that follows.
fn header_index(preview: &[GridRow]) -> Option<usize> {
    let widest = preview.iter().map(GridRow::filled).max()?;
    let is_words = |line: &GridRow| line.cells().all(|cell| Readings::of(cell).is_none());
    let is_title = |index: usize| {
        let (line, next) = (&preview[index], preview.get(index + 1));
        2 * line.filled() <= widest && line.extent() < widest
            || next.is_some_and(|next| next.extent() > line.extent() && is_words(next))
    };
    (0..preview.len()).find(|&index| !is_title(index))
}
