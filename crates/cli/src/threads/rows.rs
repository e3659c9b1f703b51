//! Work on each of a table's rows, spread over the threads and passed on in order.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use riskglass_table::{Row, RowReader, Table, TableError};

use crate::terminal::progress::Progress;

/// Blocks that each thread takes between writes.
const BLOCKS_PER_THREAD: usize = 8;
const MAX_LISTED_REFUSALS: usize = 5;

pub struct Rows<'a> {
    /// At the table's first part.
    pub reader: RowReader<'a>,
    pub later_parts: Box<dyn Iterator<Item = Result<Table>> + 'a>,
    /// In all parts, for the progress bar.
    pub count: usize,
}

/// Some consecutive rows of the reader's table.
pub struct Block<'a> {
    pub reader: &'a RowReader<'a>,
    pub start: usize,
    pub rows: Vec<Row>,
}

/// The rows that had a refused cell.
#[derive(Default)]
#[must_use]
pub struct Refused {
    first: Vec<TableError>,
    count: usize,
    rows: usize,
}

impl Rows<'_> {
    /// Hands `take` what `work` makes of each block of up to `size` rows.
    pub fn map<T: Send>(
        self,
        action: &'static str,
        size: usize,
        work: impl Fn(&Block) -> T + Sync,
        mut take: impl FnMut(T) -> std::io::Result<()>,
    ) -> Result<Refused> {
        let Self { mut reader, mut later_parts, count } = self;
        let (progress, mut refused) = (Progress::new(action, count, "rows"), Refused::default());
        loop {
            let end = reader.table().row_count();
            let one = |&start: &usize| {
                let indexes = start..end.min(start + size);
                let rows = indexes.clone().map(|index| reader.read(index)).collect();
                let block = Block { reader: &reader, start, rows };
                let errors =
                    indexes.zip(&block.rows).filter_map(|(at, row)| reader.refusal(at, row));
                let done = (work(&block), errors.collect::<Vec<_>>());
                progress.advance(block.rows.len());
                done
            };
            let starts: Vec<usize> = (0..end).step_by(size).collect();
            for starts in starts.chunks(BLOCKS_PER_THREAD * rayon::current_num_threads()) {
                for (result, errors) in starts.par_iter().map(one).collect::<Vec<_>>() {
                    progress.aside(|| take(result))?;
                    refused.count += errors.len();
                    refused.first.extend(errors);
                    refused.first.truncate(MAX_LISTED_REFUSALS);
                }
            }
            refused.rows += end;
            match later_parts.next() {
                Some(part) => reader.go_on(part?),
                None => return Ok(refused),
            }
        }
    }
}

impl Refused {
    /// Fails if there are any.
    pub fn check(self) -> Result<()> {
        let Self { first, count, rows } = self;
        let listed: String = first.iter().map(|error| format!("\n  {error}")).collect();
        ensure!(count == 0, "{count} of {rows} rows could not be scored:{listed}");
        Ok(())
    }
}
