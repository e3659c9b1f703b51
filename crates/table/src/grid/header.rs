//! Finds the row that names the columns, and any row of further names, units or labels under it.

use std::collections::HashSet;

use riskglass_core::text::{Readings, counted, is_unit};
use riskglass_dataset::limits::check_shape;
use unicode_normalization::UnicodeNormalization;

use super::GridRow;
use crate::notation::minutes;
use crate::numbers::readings_with_unit;
use crate::{ColumnInfo, SecondRow, TableError, dates, is_blank};

/// Rows looked at to find the separator and the header.
const PREVIEW: usize = 50;

pub(crate) struct Header {
    /// One for each cell of a row. Some may be empty.
    pub(super) names: Vec<String>,
    pub(super) infos: Vec<ColumnInfo>,
    /// The number of cells up to the last that has a name.
    pub(super) named: usize,
    pub(super) last_line: u64,
    pub(super) warnings: Vec<String>,
}

impl Header {
    /// The first lines that hold something.
    pub fn preview(lines: impl Iterator<Item = GridRow>) -> impl Iterator<Item = GridRow> {
        let mut is_past_flaw = false;
        let sound = lines
            .take_while(move |line| !std::mem::replace(&mut is_past_flaw, line.flaw.is_some()));
        sound.filter(|line| line.filled() > 0).take(PREVIEW)
    }

    pub fn find(
        lines: impl Iterator<Item = GridRow>,
        stated: Option<SecondRow>,
    ) -> Result<Self, TableError> {
        let mut preview: Vec<GridRow> = Self::preview(lines).collect();
        let index = header_index(&preview).ok_or(TableError::Empty)?;
        preview[index].flaw.take().map_or(Ok(()), Err)?;
        let (titles, top, below) = (&preview[..index], &preview[index], &preview[index + 1..]);
        check_shape(1, top.record.len())?;
        if top.cells().all(|cell| is_blank(cell) || Readings::of(cell).is_some()) {
            return Err(TableError::NoHeader(top.number));
        }
        let mut header = Self::of(top, lacks_row_names(top, below));
        let passed = titles.iter().filter(|line| !line.record[0].starts_with("sep=")).count();
        if passed > 0 {
            header.warnings.push(format!(
                "passed over {} above the header, which is row {}",
                counted(passed, "row"),
                top.number
            ));
        }
        if let [second, rows @ ..] = below {
            let meaning = stated.map_or_else(|| header.meaning_of(second, rows), Ok)?;
            header.take(second, meaning);
        }
        if let Some(groups) =
            titles.last().filter(|line| line.filled() > 1 && line.number + 1 == top.number)
        {
            header.tell_apart(&groups.cells().map(String::from).collect::<Vec<_>>());
        }
        header.named =
            header.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        Ok(header)
    }

    fn of(line: &GridRow, lacks_row_names: bool) -> Self {
        let mut names: Vec<String> = line.cells().map(|name| name.nfc().collect()).collect();
        if lacks_row_names {
            names.insert(0, String::new());
        }
        let infos = vec![ColumnInfo::default(); names.len()];
        Self { names, infos, named: 0, last_line: line.number, warnings: Vec::new() }
    }

    /// The cells of the `second` row, less any that only repeat the name above, as a merged cell does.
    fn cells_of(&self, second: &GridRow) -> Vec<String> {
        let cells = second.cells().chain(std::iter::repeat(""));
        let own = |(name, cell): (&String, &str)| {
            if cell == name { String::new() } else { cell.nfc().collect() }
        };
        self.names.iter().zip(cells).map(own).collect()
    }

    /// A second header has no value, has words above numbers, and has none that is a level below.
    fn meaning_of(&self, second: &GridRow, rows: &[GridRow]) -> Result<SecondRow, TableError> {
        let cells = self.cells_of(second);
        let words: Vec<(usize, &str)> = cells
            .iter()
            .map(String::as_str)
            .enumerate()
            .filter(|(_, cell)| !is_blank(cell))
            .collect();
        let column = |field: usize| {
            rows.iter().filter_map(move |row| row.cells().nth(field)).filter(|cell| !is_blank(cell))
        };
        let is_above_values = |&&(field, _): &&(usize, &str)| {
            2 * column(field).filter(|cell| is_value(cell)).count() > column(field).count()
        };
        let is_data = second.flaw.is_some()
            || words.iter().any(|(_, cell)| is_value(cell))
            || words
                .iter()
                .any(|&(field, cell)| column(field).any(|other| other.eq_ignore_ascii_case(cell)));
        if is_data {
            return Ok(SecondRow::Data);
        }
        let above_values: Vec<&str> =
            words.iter().filter(is_above_values).map(|&(_, cell)| cell).collect();
        let names_more = words.iter().any(|&(field, _)| {
            self.names[field].is_empty()
                || (field > 0 && self.names[field] == self.names[field - 1])
        });
        let units =
            above_values.iter().filter(|cell| unit_of(cell).is_some() || is_legend(cell)).count();
        if above_values.is_empty() {
            Ok(SecondRow::Data)
        } else if 2 * units >= above_values.len() {
            Ok(SecondRow::Units)
        } else if names_more {
            Ok(SecondRow::Names)
        } else {
            Err(TableError::UnclearSecondRow(second.number))
        }
    }

    fn take(&mut self, second: &GridRow, meaning: SecondRow) {
        let cells = self.cells_of(second);
        let what = match meaning {
            SecondRow::Data => return,
            SecondRow::Names => {
                let groups = self.names.clone();
                for (name, own) in
                    self.names.iter_mut().zip(cells).filter(|(_, own)| !own.is_empty())
                {
                    *name = own;
                }
                self.tell_apart(&groups);
                "names"
            }
            SecondRow::Units => {
                for (info, cell) in self
                    .infos
                    .iter_mut()
                    .zip(&cells)
                    .filter(|(_, cell)| !is_blank(cell) && !is_legend(cell))
                {
                    info.unit = unbracketed(cell).into();
                }
                "units"
            }
            SecondRow::Labels => {
                for (info, cell) in self.infos.iter_mut().zip(cells) {
                    info.label = cell;
                }
                "labels"
            }
        };
        self.last_line = second.number;
        self.warnings.push(format!("read row {} as the columns’ {what}", second.number));
    }

    /// Where a name is repeated, as `before` is under two headings, puts its heading in front of it.
    fn tell_apart(&mut self, groups: &[String]) {
        let (names, mut group) = (self.names.clone(), "");
        for (name, heading) in self
            .names
            .iter_mut()
            .zip(groups.iter().map(String::as_str).chain(std::iter::repeat("")))
        {
            if !heading.is_empty() {
                group = heading;
            }
            let is_repeated = names.iter().filter(|other| *other == name).count() > 1;
            if is_repeated && !name.is_empty() && !group.is_empty() && group != name {
                *name = format!("{group} {name}");
            }
        }
    }
}

fn is_value(cell: &str) -> bool {
    readings_with_unit(cell).is_some()
        || minutes(cell).is_some()
        || dates::readings(cell) != [None; 2]
}

fn unbracketed(cell: &str) -> &str {
    cell.strip_circumfix('(', ')').or(cell.strip_circumfix('[', ']')).unwrap_or(cell).trim()
}

fn unit_of(cell: &str) -> Option<&str> {
    let unit = unbracketed(cell);
    let is_ratio = unit.contains('/') && !unit.contains(' ');
    (unit.len() < cell.len() || is_unit(unit) || is_ratio).then_some(unit)
}

/// What a row of units says of a column that has none: `0/1`, `1 = yes`, `dd/mm/yyyy`.
fn is_legend(cell: &str) -> bool {
    let cell = unbracketed(cell).to_lowercase();
    cell.contains('=')
        || cell.contains("yy")
        || ["y/n", "yes/no", "m/f"].contains(&cell.as_str())
        || !cell.contains(|letter: char| letter.is_alphabetic() || "%°".contains(letter))
}

/// R's `write.table` gives each row a name, and the header no cell for it.
fn lacks_row_names(header: &GridRow, rows: &[GridRow]) -> bool {
    let (width, mut names) = (header.record.len() + 1, HashSet::from([""]));
    rows.len() > 1
        && rows.iter().all(|row| row.record.len() == width && names.insert(&row.record[0]))
        && 2 * rows.iter().filter(|row| row.extent() == width).count() > rows.len()
}

/// Passes over titles, notes and `sep=` lines: they are much shorter than the table's rows, or
/// shorter than a row of names that follows.
fn header_index(preview: &[GridRow]) -> Option<usize> {
    let widest = preview.iter().map(GridRow::filled).max()?;
    let is_words = |line: &GridRow| line.cells().all(|cell| Readings::of(cell).is_none());
    let is_title = |index: usize| {
        let (line, next) = (&preview[index], preview.get(index + 1).filter(|next| is_words(next)));
        // Each row of a two-row header can name columns that the other leaves empty.
        let is_completed = next.is_some_and(|next| {
            let is_only_here = |(own, other): (&str, &str)| !own.is_empty() && other.is_empty();
            line.filled() > 1
                && next.number == line.number + 1
                && line.cells().zip(next.cells()).any(is_only_here)
        });
        let is_short = 2 * line.filled() <= widest && line.extent() < widest;
        !is_completed && (is_short || next.is_some_and(|next| next.extent() > line.extent()))
    };
    (0..preview.len()).find(|&index| !is_title(index))
}
