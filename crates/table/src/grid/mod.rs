//! From rows of cells, whatever file they came from, to a table: finds the `header`, and sets aside
//! what is empty, the `summaries` and the notes under the table.

mod header;
mod summaries;

use csv::StringRecord;
use riskglass_core::text::{Readings, counted};
use riskglass_dataset::limits::check_shape;

use crate::records::Records;
use crate::{SecondRow, Table, TableError};
pub(crate) use header::Header;

pub(crate) struct GridRow {
    /// As an editor or a spreadsheet shows it.
    pub number: u64,
    pub record: StringRecord,
    /// Why it cannot be read, if it cannot.
    pub flaw: Option<TableError>,
}

impl GridRow {
    fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(cleaned)
    }

    /// Whether it reads as a remark: a phrase in the first cell, and no number beside it.
    fn is_note(&self, width: usize) -> bool {
        let first = self.cells().next().unwrap_or_default();
        let stands_alone = || self.record.len() < width || self.filled() == 1;
        let is_phrase = || {
            first.split(' ').count() >= 3
                || first.starts_with(['*', '†', '‡', '#'])
                || first.contains([':', '='])
        };
        width > 1
            && !first.starts_with(|letter: char| letter.is_ascii_digit())
            && is_phrase()
            && stands_alone()
            && self.cells().all(|cell| Readings::of(cell).is_none())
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

/// Whether a cell surely has nothing around its text.
#[inline(always)]
pub(crate) fn is_clean(cell: &str) -> bool {
    let is_text = |byte: u8| matches!(byte, b'('..=b'~');
    cell.bytes().next().zip(cell.bytes().last()).is_none_or(|(a, b)| is_text(a) & is_text(b))
}

#[inline(always)]
pub(crate) fn cleaned(cell: &str) -> &str {
    match cell.as_bytes() {
        _ if is_clean(cell) => cell,
        // `csv_lines` writes that apostrophe, to keep a spreadsheet from running the text.
        [b'\'', b'=' | b'+' | b'-' | b'@', ..] => cell[1..].trim_end(),
        _ => unpadded(cell),
    }
}

fn unpadded(cell: &str) -> &str {
    // A space after the separator hides quotation marks from the parser.
    let padded_quote =
        cell.starts_with(' ').then(|| cell.trim().strip_prefix('"')?.strip_suffix('"'));
    padded_quote.flatten().unwrap_or(cell).trim()
}

/// `lines` starts at the top each time that it is called. `shortcut` is as for [`Header::records`].
pub(crate) fn table<I: Iterator<Item = GridRow>>(
    lines: impl Fn() -> I,
    shortcut: impl Fn(&mut I, &mut Records),
    separator: u8,
    second_row: Option<SecondRow>,
) -> Result<Table, TableError> {
    let header = Header::find(lines(), second_row)?;
    let records = header.records(&mut lines(), shortcut, true)?;
    if records.lines.is_empty() {
        Err(TableError::NoRows)
    } else {
        Ok(header.table(records, separator))
    }
}

impl Header {
    /// Of those `lines` that come after it. `are_last` says whether they end the file. After each
    /// row, `shortcut` may add any further ones that are whole and are no notes.
    pub fn records<I: Iterator<Item = GridRow>>(
        &self,
        lines: &mut I,
        shortcut: impl Fn(&mut I, &mut Records),
        are_last: bool,
    ) -> Result<Records, TableError> {
        let mut records = Records::new(self.names.len());
        // Lines that are notes, unless a row turns out to follow them.
        let mut waiting: Vec<GridRow> = Vec::new();
        while let Some(mut line) = lines.find(|line| line.number > self.last_line) {
            line.flaw.take().map_or(Ok(()), Err)?;
            if line.is_note(self.named) || (!waiting.is_empty() && line.filled() == 0) {
                waiting.push(line);
                continue;
            }
            for earlier in waiting.drain(..) {
                self.push(&mut records, &earlier)?;
            }
            self.push(&mut records, &line)?;
            shortcut(lines, &mut records);
        }
        for line in waiting {
            if !are_last || records.lines.is_empty() {
                self.push(&mut records, &line)?;
            } else if line.filled() > 0 {
                records.notes.push(line.number);
            }
        }
        Ok(records)
    }

    fn push(&self, records: &mut Records, line: &GridRow) -> Result<(), TableError> {
        let (found, width) = (line.record.len(), self.names.len());
        if found < self.named && line.filled() == 0 {
            return Ok(());
        }
        if found < self.named || (found > width && line.extent() > width) {
            return Err(TableError::Ragged { line: line.number, found, expected: self.named });
        }
        check_shape(records.lines.len() + 1, width)?;
        records.push(line.number, line.cells(), line.record.as_slice().is_ascii());
        Ok(())
    }

    pub fn table(&self, mut records: Records, separator: u8) -> Table {
        let mut warnings = self.warnings.clone();
        warnings.retain(|_| records.starts_file);
        warnings.extend(summaries::remove(&mut records));
        if let Some(first) = records.notes.first() {
            warnings.push(format!(
                "left out {} under the table, from row {first}",
                counted(records.notes.len(), "note")
            ));
        }
        let name = |(field, name): (usize, &String)| match name.as_str() {
            "" => records.survey(field).has_value.then(|| (field, format!("column {}", field + 1))),
            name => Some((field, name.into())),
        };
        let (fields, names): (Vec<usize>, _) =
            self.names.iter().enumerate().filter_map(name).unzip();
        let infos: Vec<_> = fields.iter().map(|&field| self.infos[field].clone()).collect();
        let rows = records.rows_with_values().collect();
        Table {
            rows,
            separator,
            infos: infos.into(),
            ..Table::of_fields(names, fields, records, warnings)
        }
    }
}
