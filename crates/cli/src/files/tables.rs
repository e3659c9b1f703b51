//! Reading a table, whole or in parts.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use riskglass_table::{Table, TableError, TableParts, is_workbook};

use super::{about, read, start_of};
use crate::terminal::warn;

/// A text table of over four times this many bytes is scored in parts.
const PART_SIZE: u64 = 4 << 20;

#[derive(clap::Args, Default)]
pub struct SheetArgs {
    /// The workbook's sheet that holds the data, where that is not evident
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl SheetArgs {
    pub fn of(&self, path: &Path) -> Result<Table> {
        warned(path, Table::read_sheet(&read(path)?, self.sheet.as_deref()))
    }

    pub fn in_parts<'a>(&self, path: &'a Path) -> Result<Tables<'a>> {
        let is_large = path.metadata().is_ok_and(|it| it.len() > 4 * PART_SIZE);
        if is_large && !is_workbook(&start_of(path, 8, 8)?) {
            let parts = about(path, TableParts::new(File::open(path)?, PART_SIZE))?;
            return Ok(Tables {
                count: parts.row_count(),
                parts: Box::new(parts.map(|part| warned(path, part))),
                whole: None,
            });
        }
        self.whole(path)
    }

    /// The same as one part.
    pub fn whole<'a>(&self, path: &Path) -> Result<Tables<'a>> {
        Ok(Tables::of(self.of(path)?))
    }
}

/// One or more tables that hold a file's rows, in order.
pub struct Tables<'a> {
    pub count: usize,
    pub parts: Box<dyn Iterator<Item = Result<Table>> + Send + 'a>,
    /// The only part, if the file was read at once.
    pub whole: Option<Table>,
}

impl Tables<'_> {
    pub fn of(table: Table) -> Self {
        Self {
            count: table.row_count(),
            whole: Some(table.clone()),
            parts: Box::new(std::iter::once(Ok(table))),
        }
    }
}

fn warned(path: &Path, table: Result<Table, TableError>) -> Result<Table> {
    let table = about(path, table)?;
    let place = |warning| format!("{}: {warning}", path.display());
    warn(&table.warnings().iter().map(place).collect::<Vec<_>>());
    Ok(table)
}
