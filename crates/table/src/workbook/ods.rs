//! What must be known of an OpenDocument spreadsheet beyond what calamine gives.

use std::collections::HashMap;
use std::io::Cursor;

use quick_xml::events::{BytesStart, Event};

use super::Marks;
use super::xml::{attribute, visit};
use crate::TableError;

/// calamine holds every cell up to the furthest, empty or not, in over 50 bytes each.
const MAX_CELLS: usize = 20_000_000;

/// How far the reading of one sheet has come.
#[derive(Default)]
struct Scan {
    marks: Marks,
    /// The rows that the row at hand stands for, since one can be repeated.
    rows: std::ops::Range<u32>,
    is_hidden: bool,
    column: u32,
    /// The most columns up to a value.
    width: u32,
    is_too_large: bool,
}

/// By sheet. It refuses one that would take too much memory to open. Any other kind of file has none.
pub(super) fn marks(bytes: &[u8]) -> Result<HashMap<String, Marks>, TableError> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else {
        return Ok(HashMap::new());
    };
    let mut sheets: Vec<(String, Scan)> = Vec::new();
    // calamine says what is wrong with a damaged file.
    visit(&mut archive, "content.xml", |event| {
        let (Event::Start(tag) | Event::Empty(tag)) = event else { return };
        match (tag.local_name().as_ref(), sheets.last_mut()) {
            ("table", _) => {
                sheets.push((attribute(tag, "name").unwrap_or_default(), Scan::default()))
            }
            ("table-row", Some((_, scan))) => scan.start_row(tag),
            ("table-cell" | "covered-table-cell", Some((_, scan))) => scan.take_cell(tag),
            _ => {}
        }
    });
    if sheets.iter().any(|(_, scan)| scan.is_too_large) {
        return Err(TableError::TooManyCells(MAX_CELLS));
    }
    for (_, scan) in &mut sheets {
        scan.marks.percentages.sort_unstable();
    }
    Ok(sheets.into_iter().map(|(name, scan)| (name, scan.marks)).collect())
}

impl Scan {
    fn start_row(&mut self, tag: &BytesStart) {
        self.rows = self.rows.end..self.rows.end.saturating_add(count(tag, "number-rows-repeated"));
        self.is_hidden =
            attribute(tag, "visibility").is_some_and(|visibility| visibility != "visible");
        self.column = 0;
    }

    fn take_cell(&mut self, tag: &BytesStart) {
        let columns =
            self.column..self.column.saturating_add(count(tag, "number-columns-repeated"));
        self.column = columns.end;
        let Some(value_type) = attribute(tag, "value-type") else { return };
        self.width = self.width.max(columns.end);
        self.is_too_large |= u64::from(self.rows.end) * u64::from(self.width) > MAX_CELLS as u64;
        if self.is_too_large {
            return;
        }
        if std::mem::take(&mut self.is_hidden) {
            self.marks.hidden_rows.extend(self.rows.clone());
        }
        if value_type == "percentage" {
            self.marks.percentages.extend(
                self.rows.clone().flat_map(|row| columns.clone().map(move |column| [row, column])),
            );
        }
        if let spanned @ 2.. = count(tag, "number-rows-spanned") {
            let last_row = self.rows.start.saturating_add(spanned - 1);
            self.marks.merged.push([[self.rows.start, columns.start], [last_row, columns.start]]);
        }
    }
}

fn count(tag: &BytesStart, name: &str) -> u32 {
    attribute(tag, name)
        .and_then(|count| count.parse::<u64>().ok())
        .map_or(1, |count| count.try_into().unwrap_or(u32::MAX))
}
