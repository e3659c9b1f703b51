//! From rows of cells, whatever file they came from, to a table: finds the header, and sets aside
//! what is empty.

use std::collections::HashSet;

use csv::StringRecord;
use riskglass_core::number::Readings;

use crate::{Records, Table, TableError, is_blank};

/// Rows looked at to find the separator and the header.
const PREVIEW: usize = 50;
/// This many words, all different, name patients and not levels.
const MIN_NAMES: usize = 10;

pub(crate) struct Line {
    /// As an editor or a spreadsheet shows it.
    pub number: u64,
    pub record: StringRecord,
    /// Whether it runs to the end of the file inside quotation marks.
    pub unclosed: bool,
}

impl Line {
    fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(|cell| {
            // A space after the separator hides quotation marks from the parser.
            let padded_quote =
                cell.starts_with(' ').then(|| cell.trim().strip_prefix('"')?.strip_suffix('"'));
            padded_quote.flatten().unwrap_or(cell).trim()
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

/// The first lines that hold something.
pub(crate) fn preview(lines: impl Iterator<Item = Line>) -> Vec<Line> {
    lines.filter(|line| line.filled() > 0).take(PREVIEW).collect()
}

/// `lines` starts at the top each time that it is called.
pub(crate) fn table<I: Iterator<Item = Line>>(
    lines: impl Fn() -> I,
    separator: u8,
) -> Result<Table, TableError> {
    let preview = preview(lines());
    let header = &preview[header_index(&preview).ok_or(TableError::Empty)?];
    if header.cells().all(|cell| is_blank(cell) || Readings::of(cell).is_some()) {
        return Err(TableError::NoHeader(header.number));
    }
    let mut records = records(header, lines().skip_while(|line| line.number <= header.number))?;

    let warnings = std::iter::from_fn(|| drop_summary(&mut records)).collect();

    // Dashes under the header are a row of units that has none to give.
    let has_value = |row, field| match records.cell(row, field) {
        cell if row == 0 => !is_blank(cell),
        cell => !cell.is_empty(),
    };
    let rows: Vec<usize> = (0..records.lines.len())
        .filter(|&row| (0..records.width).any(|field| has_value(row, field)))
        .collect();
    let name = |(field, name): (usize, &str)| match name {
        "" => rows
            .iter()
            .any(|&row| has_value(row, field))
            .then(|| (field, format!("column {}", field + 1))),
        name => Some((field, name.to_owned())),
    };
    let (fields, names) = header.cells().enumerate().filter_map(name).unzip();
    Ok(Table {
        names,
        records: records.into(),
        missing: Default::default(),
        rows,
        fields,
        separator,
        sheets: None,
        warnings,
        set_aside: Vec::new(),
    })
}

/// Removes a last row of totals or means, and says so.
fn drop_summary(records: &mut Records) -> Option<String> {
    const LABELS: [&str; 8] =
        ["total", "totals", "grand total", "sum", "mean", "average", "median", "count"];
    let first_cell = |row| {
        (0..records.width)
            .map(|field| (row, field, records.cell(row, field)))
            .find(|(.., cell)| !cell.is_empty())
    };
    let (row, field, label) = (1..records.lines.len()).rev().find_map(first_cell)?;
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
fn header_index(preview: &[Line]) -> Option<usize> {
    let widest = preview.iter().map(Line::filled).max()?;
    let is_words = |line: &Line| line.cells().all(|cell| Readings::of(cell).is_none());
    let is_title = |index: usize| {
        let (line, next) = (&preview[index], preview.get(index + 1));
        2 * line.filled() <= widest && line.extent() < widest
            || next.is_some_and(|next| next.extent() > line.extent() && is_words(next))
    };
    (0..preview.len()).find(|&index| !is_title(index))
}

fn records(header: &Line, lines: impl Iterator<Item = Line>) -> Result<Records, TableError> {
    let (named, width) = (header.extent(), header.record.len());
    let mut records = Records { width, ..Records::default() };
    for line in lines {
        let found = line.record.len();
        if line.unclosed {
            return Err(TableError::OpenQuote(line.number));
        }
        if found < named && line.filled() == 0 {
            continue;
        }
        if found < named || (found > width && line.extent() > width) {
            return Err(TableError::Ragged { line: line.number, found, expected: named });
        }
        records.push(line.number, line.cells());
    }
    if records.lines.is_empty() { Err(TableError::NoRows) } else { Ok(records) }
}
