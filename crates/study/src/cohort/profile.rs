//! What one column holds, and what is wrong with it, as `riskglass describe` and Studio show it.

use riskglass_core::BLANK;
use riskglass_table::{ColumnKind, Table, Unreadable};

use super::odd_cells::{self, OddCell};
use crate::recipe::InputNotes;

pub struct ColumnProfile {
    pub kind: ColumnKind,
    /// The cells that cannot be read are among these.
    pub blanks: usize,
    pub unreadable: usize,
    pub contents: Contents,
    /// Those that cannot be read come first.
    pub odd_cells: Vec<OddCell>,
}

pub enum Contents {
    Numbers {
        min: f64,
        mean: f64,
        max: f64,
    },
    /// In ISO form.
    Dates {
        first: String,
        last: String,
    },
    /// Each level, and the rows that have it.
    Levels(Vec<(String, usize)>),
    /// Free text, or nothing but blanks.
    Unlisted,
}

impl ColumnProfile {
    /// `notes` have been applied to the table.
    pub fn of(table: &Table, column: usize, notes: &InputNotes) -> Self {
        let (kind, numbers) = if notes.describes_category() || notes.describes_number() {
            (notes.kind_of(table, column), None)
        } else {
            table.kind_and_numbers(column)
        };
        match kind {
            ColumnKind::Number => {
                let (values, unreadable) = numbers.map_or_else(
                    || table.readable_numbers(column),
                    |numbers| (numbers, Vec::new()),
                );
                Self::of_numbers(table, column, (values, &unreadable), notes.possible)
            }
            ColumnKind::Date => Self::of_dates(table, column),
            ColumnKind::Category => Self::of_levels(table, column),
            ColumnKind::Text => Self::new(kind, table.blank_count(column), Contents::Unlisted),
        }
    }

    fn new(kind: ColumnKind, blanks: usize, contents: Contents) -> Self {
        Self { kind, blanks, unreadable: 0, contents, odd_cells: Vec::new() }
    }

    fn with_unreadable(self, table: &Table, column: usize, cells: &[Unreadable]) -> Self {
        Self {
            unreadable: cells.len(),
            odd_cells: odd_cells::unreadable(table, column, cells),
            ..self
        }
    }

    fn of_numbers(
        table: &Table,
        column: usize,
        (mut values, unreadable): (Vec<f64>, &[Unreadable]),
        possible: Option<[f64; 2]>,
    ) -> Self {
        let (mut min, mut max, mut sum, mut count) = (f64::INFINITY, f64::NEG_INFINITY, 0.0, 0);
        for &value in values.iter().filter(|value| !value.is_nan()) {
            (min, max, sum, count) = (min.min(value), max.max(value), sum + value, count + 1);
        }
        let contents = if count > 0 {
            Contents::Numbers { min, mean: sum / count as f64, max }
        } else {
            Contents::Unlisted
        };
        let mut profile = Self::new(ColumnKind::Number, values.len() - count, contents)
            .with_unreadable(table, column, unreadable);
        // A stated range has already decided on the values outside it.
        if let Some([low, high]) = possible {
            for value in values.iter_mut().filter(|value| !(low..=high).contains(*value)) {
                *value = BLANK;
            }
        }
        profile.odd_cells.extend(odd_cells::among_numbers(table, column, &values));
        profile
    }

    fn of_dates(table: &Table, column: usize) -> Self {
        let (dates, unreadable) = table.readable_dates(column);
        let present = || dates.iter().flatten();
        let contents = match present().min().zip(present().max()) {
            Some((first, last)) => {
                Contents::Dates { first: first.to_string(), last: last.to_string() }
            }
            None => Contents::Unlisted,
        };
        Self::new(ColumnKind::Date, dates.len() - present().count(), contents).with_unreadable(
            table,
            column,
            &unreadable,
        )
    }

    /// Takes any column as a category.
    pub(super) fn of_levels(table: &Table, column: usize) -> Self {
        let levels = table.levels(column);
        let counts = levels.counts();
        let odd_cells = odd_cells::among_levels(table, &levels, &counts);
        let blanks = table.row_count() - counts.iter().sum::<usize>();
        let contents = Contents::Levels(levels.names.into_iter().zip(counts).collect());
        Self { odd_cells, ..Self::new(ColumnKind::Category, blanks, contents) }
    }

    pub fn levels(&self) -> &[(String, usize)] {
        match &self.contents {
            Contents::Levels(levels) => levels,
            _ => &[],
        }
    }
}
