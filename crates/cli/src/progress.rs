//! Work spread over the threads, with a progress bar when stderr is a terminal.

use std::io::Write;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use riskglass_study::Runner;
use riskglass_table::{Row, RowReader, Table};

/// Rows worked on between writes.
const BATCH: usize = 512;
const MAX_LISTED_REFUSALS: usize = 5;

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(action: &'static str, count: usize, unit: &str) -> Self {
        let template =
            format!("{{msg}} {{wide_bar}} {{human_pos}}/{{human_len}} {unit}, {{eta}} left");
        let style = ProgressStyle::with_template(&template)
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self(
            ProgressBar::new(count as u64)
                .with_style(style)
                .with_message(action)
                .with_finish(ProgressFinish::AndClear),
        )
    }

    pub fn advance(&self) {
        self.0.inc(1);
    }
}

impl Runner for Progress {
    fn map<T: Send>(&self, count: usize, job: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
        (0..count).into_par_iter().with_max_len(1).map(job).collect()
    }

    fn ebm_done(&self) {
        self.advance();
    }
}

/// Prints what `line` makes of each row, in order. Then fails if any row had a refused cell.
pub fn print_rows(
    action: &'static str,
    table: &Table,
    reader: &RowReader,
    line: impl Fn(usize, &Row) -> Result<Vec<u8>> + Sync,
) -> Result<()> {
    let progress = Progress::new(action, table.row_count(), "rows");
    let mut refused = Vec::new();
    for start in (0..table.row_count()).step_by(BATCH) {
        let one = |index| {
            let row = reader.read(index);
            let refusal = row
                .refusals()
                .next()
                .map(|(column, refusal)| table.error_at(index, column, refusal));
            progress.advance();
            Ok((line(index, &row)?, refusal))
        };
        let batch = (start..table.row_count().min(start + BATCH)).into_par_iter().map(one);
        let (lines, refusals): (Vec<_>, Vec<_>) = batch.collect::<Result<_>>()?;
        progress.0.suspend(|| std::io::stdout().write_all(&lines.concat()))?;
        refused.extend(refusals.into_iter().flatten());
    }
    if !refused.is_empty() {
        let listed: String = refused
            .iter()
            .take(MAX_LISTED_REFUSALS)
            .map(|refusal| format!("\n  {refusal}"))
            .collect();
        bail!("{} of {} rows could not be scored:{listed}", refused.len(), table.row_count());
    }
    Ok(())
}

/// What there is to say about a row's cells.
pub fn notes(table: &Table, row: &Row) -> Vec<String> {
    row.notes
        .iter()
        .map(|note| format!("{}: {}", table.names()[note.column], note.reading))
        .collect()
}
