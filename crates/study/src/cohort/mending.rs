//! Cells that a recipe changes: how such a decision is recorded, and how it is carried out.
//!
//! A recipe is published with its model, so it quotes a cell only if enough patients have it.
//! Any other is recorded by its row.

use std::collections::{HashMap, HashSet};

use riskglass_core::MIN_PATIENTS;
use riskglass_core::input::level_key;
use riskglass_table::{ColumnKind, Table, TableError};

use super::guards::identifiers::repeating_id;
use super::guards::odd_values::is_usual_code;
use crate::recipe::{Correction, InputNotes, Recipe};

/// Has the recipe change each `cell` of a column to `to`, or to a blank if that is empty.
pub fn mend(
    table: &Table,
    recipe: &mut Recipe,
    column: &str,
    cell: &str,
    to: &str,
) -> Result<(), TableError> {
    let column = table.find(column)?;
    let mut mended = table.clone();
    recipe.notes_mut(&table.names()[column]).apply(&mut mended, column)?;
    record(table, recipe, column, &rows_with(&mended, column, cell), (cell, to));
    Ok(())
}

/// Records each of a recipe's own replacements as [`mend`] would, so that none quotes a rare cell.
pub(super) fn unquote_rare_cells(table: &Table, recipe: &mut Recipe) -> Result<(), TableError> {
    let mut replacements = Vec::new();
    for (name, notes) in &mut recipe.inputs {
        replacements.extend(
            std::mem::take(&mut notes.replace).into_iter().map(|pair| (name.clone(), pair)),
        );
    }
    for (name, (cell, to)) in replacements {
        let column = table.find(&name)?;
        record(table, recipe, column, &rows_with(table, column, &cell), (&cell, &to));
    }
    Ok(())
}

fn rows_with(table: &Table, column: usize, cell: &str) -> Vec<usize> {
    let key = level_key(cell);
    (0..table.row_count()).filter(|&row| level_key(table.cell(row, column)) == key).collect()
}

/// `rows` are those that hold `cell`, in the file or after an earlier change.
fn record(
    table: &Table,
    recipe: &mut Recipe,
    column: usize,
    rows: &[usize],
    (cell, to): (&str, &str),
) {
    let is_quotable = is_usual_code(cell) || patient_count(table, recipe, rows) >= MIN_PATIENTS;
    let is_in_file = rows == rows_with(table, column, cell);
    let notes = recipe.notes_mut(&table.names()[column]);
    if !(is_quotable && is_in_file) {
        for &row in rows {
            let line = table.line(row);
            notes.corrections.retain(|earlier| earlier.row != line);
            notes.corrections.push(Correction {
                row: line,
                check: table.row_check(row),
                to: Some(to.into()),
            });
        }
    } else if to.is_empty() {
        notes.missing.push(cell.into());
    } else {
        notes.replace.insert(cell.into(), to.into());
    }
}

fn patient_count(table: &Table, recipe: &Recipe, rows: &[usize]) -> usize {
    let stated = recipe.columns.patient.as_ref().and_then(|name| table.find(name).ok());
    match stated.or_else(|| repeating_id(table, &[])) {
        Some(id) => rows.iter().map(|&row| table.cell(row, id)).collect::<HashSet<_>>().len(),
        None => rows.len(),
    }
}

impl Correction {
    /// Its row, if the table has that as it was when it was corrected.
    pub(super) fn find(&self, table: &Table) -> Option<usize> {
        (0..table.row_count())
            .find(|&row| table.line(row) == self.row)
            .filter(|&row| table.row_check(row) == self.check)
    }
}

impl InputNotes {
    /// Changes a column's cells as these notes say, and tells the table which are blanks or levels.
    pub(crate) fn apply(&self, table: &mut Table, column: usize) -> Result<(), TableError> {
        if self.describes_number() {
            table.use_codes(column);
        }
        let mut by_row = HashMap::new();
        for correction in &self.corrections {
            let (line, column) = (correction.row, table.names()[column].clone());
            match (correction.find(table), &correction.to) {
                (Some(row), Some(to)) => by_row.insert(row, to.clone()),
                (Some(_), None) => return Err(TableError::WithheldCorrection { line, column }),
                (None, _) => return Err(TableError::MovedCorrection { line, column }),
            };
        }
        self.replace_cells(table, column);
        if !by_row.is_empty() {
            table.edit_cells(column, |row, _| by_row.get(&row).cloned());
        }
        let missing: Vec<String> =
            self.missing.iter().map(|code| table.as_labelled(column, code)).collect();
        table.set_missing(column, &missing);
        let levels = self.levels.iter().map(|[name, _]| name).chain(self.labels.keys());
        table.set_levels(column, levels.chain(&self.order));
        if self.unreadable_as_missing {
            blank_unreadable(table, column, self.kind_of(table, column));
        }
        Ok(())
    }

    pub(super) fn replace_cells(&self, table: &mut Table, column: usize) {
        if !self.replace.is_empty() {
            let by_key: HashMap<String, &String> =
                self.replace.iter().map(|(cell, to)| (level_key(cell), to)).collect();
            table.edit_cells(column, |_, cell| by_key.get(&level_key(cell)).copied().cloned());
        }
    }

    /// What the column is to be read as.
    pub(super) fn kind_of(&self, table: &Table, column: usize) -> ColumnKind {
        if self.describes_category() {
            ColumnKind::Category
        } else if self.describes_number() {
            ColumnKind::Number
        } else {
            table.kind(column)
        }
    }
}

fn blank_unreadable(table: &mut Table, column: usize, kind: ColumnKind) {
    let unreadable = match kind {
        ColumnKind::Number => table.readable_numbers(column).1,
        ColumnKind::Date => table.readable_dates(column).1,
        ColumnKind::Category | ColumnKind::Text => return,
    };
    let rows: HashSet<usize> = unreadable.into_iter().map(|cell| cell.row).collect();
    table.edit_cells(column, |row, _| rows.contains(&row).then(String::new));
}
