//! Changes to a table's cells and columns. The file's own cells are kept, and clones share them.

use std::sync::Arc;

use riskglass_core::model::file::fingerprint;
use riskglass_dataset::Texts;

use crate::records::{Cells, Records};
use crate::{ColumnInfo, StoredColumn, Table};

/// So few that they cannot give a row away, and enough to notice that it is another.
const CHECK_DIGITS: usize = 3;

impl Table {
    /// `edit` takes a row and its cell, and may give another cell.
    pub fn edit_cells(&mut self, column: usize, edit: impl Fn(usize, &str) -> Option<String>) {
        let cells = self.by_record(|row| {
            let cell = self.cell(row, column);
            edit(row, cell).unwrap_or_else(|| cell.into())
        });
        self.columns[column] = self.store(cells);
    }

    /// `cells` has one for each row.
    pub fn insert_column(&mut self, at: usize, name: String, info: ColumnInfo, cells: &[String]) {
        let stored = self.store(self.by_record(|row| cells[row].clone()));
        self.columns.insert(at, stored);
        self.names.insert(at, name);
        self.missing.insert(at, Vec::new());
        Arc::make_mut(&mut self.infos).insert(at, info);
    }

    pub(crate) fn remove_column(&mut self, column: usize) {
        self.columns.remove(column);
        self.names.remove(column);
        self.missing.remove(column);
        Arc::make_mut(&mut self.infos).remove(column);
    }

    /// A few digits that depend on all of a row's cells, as the file has them.
    pub fn row_check(&self, row: usize) -> String {
        let cells: Vec<&str> = (0..self.records.width())
            .map(|field| self.records.cell(self.rows[row], field))
            .collect();
        fingerprint(cells.join("\t").trim().as_bytes())[..CHECK_DIGITS].into()
    }

    /// A record that is no longer a row gets an empty cell.
    fn by_record(&self, cell: impl Fn(usize) -> String) -> Texts {
        let mut rows = vec![None; self.records.lines.len()];
        for (row, &record) in self.rows.iter().enumerate() {
            rows[record] = Some(row);
        }
        rows.into_iter().map(|row| row.map_or_default(&cell)).collect()
    }

    /// `texts` has a cell for each record.
    pub(crate) fn store(&self, texts: Texts) -> StoredColumn {
        let records = Records::of_columns(vec![Cells::of_texts(texts)], self.records.lines.clone());
        StoredColumn { records: records.into(), field: 0, has_dash_level: false }
    }
}
