use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use riskglass_core::explain::MAX_SAMPLES;
use riskglass_core::model::MAX_BACKGROUND_ROWS;
use riskglass_core::{Explanation, Input, Scale};
use riskglass_study::apply::scoring::ScoreColumns;
use riskglass_table::{Row, RowReader};
use serde_json::{Map, Value, json};

use crate::args::scoring::ScoringArgs;
use crate::files::{FileArgs, about};
use crate::threads::rows::Block;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scoring: ScoringArgs,
    /// Rows to compare each patient with [default: the model's synthetic rows]
    #[arg(long, value_name = "FILE")]
    background: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "probability")]
    scale: ScaleName,
    /// Estimate from this many coalitions, unless that covers them all
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_SAMPLES as i64))]
    samples: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ScaleName {
    Probability,
    LogOdds,
}

pub fn run(args: Args) -> Result<()> {
    let (calculator, tables) = args.scoring.open(true)?;
    let rows = args.scoring.rows(&calculator, tables)?;
    let model = calculator.model();
    let background = match &args.background {
        None => model.background.clone(),
        Some(path) => {
            let mut table = FileArgs::default().of(path)?;
            table.keep_blank_patients(&model.inputs, &Default::default());
            ensure!(
                (1..=MAX_BACKGROUND_ROWS).contains(&table.row_count()),
                "{}: a background must have 1 to {MAX_BACKGROUND_ROWS} rows",
                path.display()
            );
            about(
                path,
                RowReader::new(&table, &model.inputs, &[]).and_then(|reader| reader.read_all()),
            )?
        }
    };
    let scale = match args.scale {
        ScaleName::Probability => Scale::Probability,
        ScaleName::LogOdds => Scale::LogOdds,
    };
    let explainer = calculator.explainer_against(&background, scale);

    let line = |reader: &RowReader, row: &Row| {
        let mut line = match row.refusals().next() {
            None => to_json(
                &explainer.explain(&row.values, args.samples.map(|samples| samples as usize)),
                &model.inputs,
            ),
            Some(_) => json!({ "error": "the row could not be scored" }),
        };
        if !row.notes.is_empty() {
            line["notes"] = reader.notes(row).into();
        }
        format!("{line}\n")
    };
    let lines =
        |block: &Block| block.rows.iter().map(|row| line(block.reader, row)).collect::<String>();
    let size = ScoreColumns { range: false, explanation: true }.block();
    rows.map("Explaining", size, lines, |lines| std::io::stdout().write_all(lines.as_bytes()))?
        .check()
}

fn to_json(explanation: &Explanation, inputs: &[Input]) -> Value {
    let by_name = |values: &[f64]| -> Map<String, Value> {
        inputs
            .iter()
            .zip(values)
            .map(|(input, &value)| (input.name.clone(), value.into()))
            .collect()
    };
    let mut json = json!({
        "base": explanation.base,
        "output": explanation.output,
        "values": by_name(&explanation.values),
        "exact": explanation.standard_errors.is_none(),
    });
    if let Some(errors) = &explanation.standard_errors {
        json["standard_errors"] = by_name(errors).into();
    }
    json
}
