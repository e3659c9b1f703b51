//! Reading a table, whole or in parts.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use riskglass_dataset::Format;
use riskglass_table::{Layout, SecondRow, TELLING_BYTES, Table, TableParts, is_plain_text};

use super::{about, read, start_of};
use crate::terminal::warn;

/// A text table of over four times this many bytes is scored in parts.
const PART_SIZE: u64 = 4 << 20;

#[derive(clap::Args, Default)]
pub struct FileArgs {
    /// The workbook's sheet that holds the data, where that is not evident
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// What the row under the header holds, where that is not evident
    #[arg(long, value_name = "names|units|labels|data", value_parser = |text: &str| serde_json::from_value::<SecondRow>(text.into()))]
    second_row: Option<SecondRow>,
    /// A REDCap data dictionary, for the table's labels, choices and ranges
    #[arg(long, value_name = "FILE")]
    dictionary: Option<PathBuf>,
}

impl FileArgs {
    pub fn of(&self, path: &Path) -> Result<Table> {
        let layout = Layout { sheet: self.sheet.clone(), second_row: self.second_row };
        let mut table = about(path, parse(&read(path)?, &layout))?;
        if let Some(path) = &self.dictionary {
            let layout = Layout { sheet: None, second_row: Some(SecondRow::Data) };
            let dictionary = about(path, parse(&read(path)?, &layout))?;
            about(path, table.apply_dictionary(&dictionary))?;
        }
        warn_of(path, table.warnings());
        Ok(table)
    }

    pub fn in_parts<'a>(&self, path: &'a Path) -> Result<Tables<'a>> {
        let is_large = path.metadata().is_ok_and(|it| it.len() > 4 * PART_SIZE);
        if is_large
            && self.dictionary.is_none()
            && is_plain_text(&start_of(path, TELLING_BYTES as u64, 0)?)
        {
            let parts =
                about(path, TableParts::new(File::open(path)?, PART_SIZE, self.second_row))?;
            let (count, mut parts) = (parts.row_count(), parts.peekable());
            // One patient's events can lie in different parts.
            if !matches!(parts.peek(), Some(Ok(first)) if first.has_redcap_events()) {
                let warned =
                    |part| about(path, part).inspect(|part: &Table| warn_of(path, part.warnings()));
                return Ok(Tables { count, parts: Box::new(parts.map(warned)), whole: None });
            }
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

fn parse(bytes: &[u8], layout: &Layout) -> Result<Table> {
    let Some(format) = Format::of(bytes) else { return Ok(Table::read_with(bytes, layout)?) };
    // The reader turns a library's panic into an error, which is all that the user should see.
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let dataset = riskglass_dataset::read(format, bytes);
    std::panic::set_hook(hook);
    Ok(Table::from_dataset(dataset?)?)
}

fn warn_of(path: &Path, warnings: &[String]) {
    warn(
        &warnings
            .iter()
            .map(|warning| format!("{}: {warning}", path.display()))
            .collect::<Vec<_>>(),
    );
}

/// Says what was done to make `table` from `file`.
pub fn warn_of_shaping(file: &Table, table: &Table) {
    warn(
        &table
            .warnings()
            .iter()
            .filter(|warning| !file.warnings().contains(warning))
            .collect::<Vec<_>>(),
    );
}
