//! What one column holds, as `riskglass describe` and Studio show it.

use riskglass_core::math::mean;
use riskglass_table::{ColumnKind, Table, TableError};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnProfile {
    pub kind: ColumnKind,
    pub blanks: usize,
    pub contents: Contents,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// Takes the column for what its cells look like.
    pub fn of(table: &Table, column: usize) -> Result<Self, TableError> {
        let (kind, numbers) = table.typed(column)?;
        let contents = match kind {
            ColumnKind::Number => return Ok(Self::of_numbers(&numbers)),
            ColumnKind::Category => return Ok(Self::of_levels(table, column, kind)),
            ColumnKind::Date => {
                let dates = table.dates(column)?;
                match dates.iter().flatten().min().zip(dates.iter().flatten().max()) {
                    Some((first, last)) => {
                        Contents::Dates { first: first.to_string(), last: last.to_string() }
                    }
                    None => Contents::Unlisted,
                }
            }
            ColumnKind::Text => Contents::Unlisted,
        };
        Ok(Self { kind, blanks: table.blank_count(column), contents })
    }

    pub(super) fn of_numbers(values: &[f64]) -> Self {
        let present = || values.iter().copied().filter(|value| !value.is_nan());
        let contents = match present().reduce(f64::min).zip(present().reduce(f64::max)) {
            Some((min, max)) => Contents::Numbers { min, mean: mean(present()), max },
            None => Contents::Unlisted,
        };
        Self { kind: ColumnKind::Number, blanks: values.len() - present().count(), contents }
    }

    pub(super) fn of_levels(table: &Table, column: usize, kind: ColumnKind) -> Self {
        let levels = table.levels(column);
        let counts = levels.counts();
        let blanks = table.row_count() - counts.iter().sum::<usize>();
        Self {
            kind,
            blanks,
            contents: Contents::Levels(levels.names.into_iter().zip(counts).collect()),
        }
    }

    pub fn levels(&self) -> &[(String, usize)] {
        match &self.contents {
            Contents::Levels(levels) => levels,
            _ => &[],
        }
    }
}
