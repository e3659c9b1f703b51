//! Divides a table's rows by one column.

use riskglass_core::math::binning::roundest;
use riskglass_core::math::{quantile, sorted};
use riskglass_table::Table;
use serde::{Deserialize, Serialize};

use crate::error::StudyError;
use crate::recipe::Recipe;

/// A category's levels, or a number's bands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grouping {
    pub column: Option<String>,
    /// A value on a cut is in the band above it.
    pub cuts: Vec<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Groups {
    pub column: String,
    pub names: Vec<String>,
    /// `None` for a blank.
    pub of_row: Vec<Option<usize>>,
    pub are_bands: bool,
}

impl Grouping {
    /// Refuses to make more groups than `limit`. With no column, there is one of every row.
    pub(crate) fn of(
        &self,
        table: &Table,
        recipe: &Recipe,
        limit: usize,
    ) -> Result<Groups, StudyError> {
        let Some(name) = &self.column else {
            return Ok(Groups {
                column: String::new(),
                names: vec!["all".into()],
                of_row: vec![Some(0); table.row_count()],
                are_bands: false,
            });
        };
        let (column, mut cuts) = (table.find(name)?, sorted(self.cuts.iter().copied()));
        cuts.dedup();
        let (names, of_row): (Vec<String>, _) = if let Some((first, last)) =
            cuts.first().zip(cuts.last())
        {
            let between = cuts.array_windows().map(|[from, to]| format!("{from} to under {to}"));
            let names = [format!("under {first}")]
                .into_iter()
                .chain(between)
                .chain([format!("{last} and over")]);
            let band =
                |value: f64| (!value.is_nan()).then(|| cuts.partition_point(|&cut| cut <= value));
            (names.collect(), table.numbers(column)?.into_iter().map(band).collect())
        } else {
            let (levels, notes) = (table.levels(column), recipe.notes_on(&table.names()[column]));
            let label = |level: String| {
                notes.and_then(|notes| notes.label_of(&level)).cloned().unwrap_or(level)
            };
            (levels.names.into_iter().map(label).collect(), levels.codes)
        };
        if names.len() > limit {
            return Err(StudyError::TooManyGroups {
                column: name.clone(),
                count: names.len(),
                limit,
            });
        }
        Ok(Groups {
            column: recipe.label_of(&table.names()[column]),
            names,
            of_row,
            are_bands: !cuts.is_empty(),
        })
    }
}

impl Groups {
    /// Each group's rows.
    pub fn rows(&self) -> Vec<Vec<usize>> {
        let mut rows = vec![Vec::new(); self.names.len()];
        for (row, group) in self.of_row.iter().enumerate() {
            if let Some(group) = group {
                rows[*group].push(row);
            }
        }
        rows
    }
}

/// Round cuts that divide `ascending` values into about equal thirds.
pub(crate) fn thirds(ascending: &[f64]) -> [f64; 2] {
    [1.0 / 3.0, 2.0 / 3.0]
        .map(|share| roundest(quantile(ascending, share - 0.08), quantile(ascending, share + 0.08)))
}
