use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use riskglass_study::scoring::{Wanted, scorable};
use riskglass_table::{Row, csv_line};

use crate::files::{Destination, has_extension};
use crate::progress::{map_rows, print_rows};
use crate::scoring::Scoring;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scoring: Scoring,
    /// Skip the range that blanks leave open, and the verdict, which needs it. Much faster
    #[arg(long)]
    risk_only: bool,
    /// Add each input's Shapley value
    #[arg(long)]
    explain: bool,
    /// Write a file instead: a workbook if its name ends in .xlsx, and otherwise CSV
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(Args { scoring, risk_only, explain, output }: Args) -> Result<()> {
    let destination = output
        .as_ref()
        .map(|path| Destination::new(path, &[&scoring.model, &scoring.data]))
        .transpose()?;
    let (calculator, table) = scoring.open()?;
    let reader = scoring.reader(&calculator, &table)?;
    let wanted = Wanted { range: !risk_only, explanation: explain };
    let (header, warnings) = wanted.header(&table, calculator.model());
    crate::warn(&warnings);
    let added = |row: &Row| {
        let mut answer = wanted.answer(&calculator, scorable(row));
        wanted.annotate(&mut answer, &reader, row);
        answer
    };

    let Some((destination, path)) = destination.zip(output.as_ref()) else {
        std::io::stdout().write_all(&csv_line(&header))?;
        return print_rows("Scoring", &reader, |index, row| Ok(table.csv_row(index, &added(row))));
    };
    let mut answers = Vec::new();
    let refused = map_rows(
        "Scoring",
        &reader,
        |_, row| Ok(added(row)),
        |batch| {
            answers.extend(batch);
            Ok(())
        },
    )?;
    destination.write_bytes(&match has_extension(path, "xlsx") {
        true => table.to_xlsx(&header, &answers)?,
        false => table.to_csv(&header, &answers),
    })?;
    refused.check()
}
