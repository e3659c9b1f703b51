use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use riskglass_study::apply::scoring::{ScoreColumns, scorable};
use riskglass_table::{BYTE_ORDER_MARK, ScoredWorkbook, csv_lines};

use crate::args::scoring::ScoringArgs;
use crate::files::{Destination, has_extension};
use crate::terminal::warn;
use crate::threads::rows::{Block, Rows};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scoring: ScoringArgs,
    /// Skip the ranges, and the verdict, which needs them. Much faster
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
    let is_workbook = output.as_ref().is_some_and(|path| has_extension(path, "xlsx"));
    let (calculator, tables) = scoring.open(!is_workbook)?;
    let rows = scoring.rows(&calculator, tables)?;
    let wanted = ScoreColumns { range: !risk_only, explanation: explain };
    let (header, warnings) = wanted.header(rows.reader.table(), calculator.model());
    warn(&warnings);
    let model = calculator.model();
    warn(&if risk_only { model.card.all_cautions() } else { model.cautions() });

    let added = |Block { reader, rows, .. }: &Block| {
        let mut answers =
            wanted.answers(&calculator, &rows.iter().map(scorable).collect::<Vec<_>>());
        for (answer, row) in answers.iter_mut().zip(rows) {
            wanted.annotate(answer, &reader.notes(row));
        }
        answers
    };
    let write_csv = |rows: Rows, start: &[u8], file: &mut dyn Write| {
        file.write_all(&[start, &csv_lines([&header])].concat())?;
        let lines = |block: &Block| block.reader.table().csv_rows(block.start, &added(block));
        rows.map("Scoring", wanted.block(), lines, |lines| file.write_all(&lines))
    };
    let refused = match destination {
        None => write_csv(rows, &[], &mut std::io::stdout())?,
        Some(destination) if is_workbook => {
            let mut workbook = ScoredWorkbook::new(rows.reader.table(), &header)?;
            let push = |answers| workbook.push(answers).map_err(std::io::Error::other);
            let refused = rows.map("Scoring", wanted.block(), added, push)?;
            destination.write_bytes(&workbook.finish()?)?;
            refused
        }
        Some(destination) => {
            destination.write_with(|file| write_csv(rows, BYTE_ORDER_MARK, file))?
        }
    };
    refused.check()
}
