//! Which of a table's rows belong to one patient.
//!
//! One row, picked at random, stands for each patient. Everything that counts, splits, measures or
//! describes patients is given only those rows, so none of it can take two rows for two patients.
//! Only the smooth fit also learns from the others, through [`FurtherRows`].

mod further;

use riskglass_core::math::random::{RngExt, seeded};
use riskglass_table::Table;

use super::filters::rows_with_outcome;
use super::guards::identifiers::repeating_id;
use crate::error::StudyError;
use crate::recipe::{Columns, Recipe};
pub(crate) use further::FurtherRows;

pub(crate) struct Patients {
    /// Each patient's rows. The first stands for them.
    pub rows: Vec<Vec<usize>>,
}

impl Patients {
    /// Stops if no column is named as the patient's id, and one seems to be.
    pub fn of(table: &Table, columns: &Columns) -> Result<Self, StudyError> {
        let Some(name) = &columns.patient else {
            let dismissed =
                columns.not_patient.iter().chain(&columns.allow).map(|name| table.find(name));
            return match repeating_id(table, &dismissed.collect::<Result<Vec<_>, _>>()?) {
                Some(column) => Err(StudyError::RepeatingId(table.names()[column].clone())),
                None => Ok(Self { rows: (0..table.row_count()).map(|row| vec![row]).collect() }),
            };
        };
        let column = table.find(name)?;
        let ids = table.ids(column);
        let mut rows = vec![Vec::new(); ids.names.len()];
        for (row, id) in ids.codes.into_iter().enumerate() {
            let id =
                id.ok_or_else(|| table.error_at(row, column, "every row must name its patient"))?;
            rows[id].push(row);
        }
        // Not the first or the last, since either can say something of the outcome.
        let rng = &mut seeded(0, 0);
        for own in &mut rows {
            let picked = (rng.random::<f64>() * own.len() as f64) as usize;
            own.swap(0, picked);
        }
        Ok(Self { rows })
    }

    /// The row that stands for each.
    pub fn own_rows(&self) -> Vec<usize> {
        self.rows.iter().map(|rows| rows[0]).collect()
    }

    /// `table` with only those rows.
    pub fn table(&self, table: &Table) -> Table {
        let mut table = table.clone();
        table.keep(&self.own_rows(), "beyond the one that stands for each patient");
        table
    }

    /// How many have some row for which `holds` is true.
    pub fn count(&self, holds: impl Fn(usize) -> bool) -> usize {
        self.rows.iter().filter(|rows| rows.iter().any(|&row| holds(row))).count()
    }
}

/// One of the rows that have an outcome, for each patient.
pub(crate) fn with_outcome(table: &Table, recipe: &Recipe) -> Result<Table, StudyError> {
    let table = rows_with_outcome(table, recipe)?;
    Ok(Patients::of(&table, &recipe.columns)?.table(&table))
}
