use std::io::Write;

use anyhow::Result;
use riskglass_core::{Calculator, Verdict};
use riskglass_table::{Row, inert};

use crate::files::Scoring;
use crate::progress::{notes, print_rows};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scoring: Scoring,
    /// Skip the range that blanks leave open, and the verdict, which needs it. Much faster
    #[arg(long)]
    risk_only: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (calculator, table) = args.scoring.open()?;
    let reader = args.scoring.reader(&calculator, &table)?;
    let results: &[&str] =
        if args.risk_only { &["risk"] } else { &["risk", "risk_low", "risk_high", "verdict"] };
    let added = [results, &["filled", "notes"]].concat();

    let mut header = table.names().to_vec();
    for name in header.iter_mut().filter(|name| added.contains(&name.as_str())) {
        crate::warn(&[format!("the table's own “{name}” is written as “{name} (input)”")]);
        name.push_str(" (input)");
    }
    std::io::stdout().write_all(&csv_line(header.iter().map(String::as_str).chain(added))?)?;

    print_rows("Scoring", &table, &reader, |index, row| {
        let mut cells = if row.refusals().next().is_none() {
            answer(&calculator, row, args.risk_only)
        } else {
            Vec::new()
        };
        cells.resize(results.len() + 1, String::new());
        cells.push(notes(&table, row).join("; "));
        let given = (0..table.names().len()).map(|column| table.cell(index, column));
        csv_line(given.chain(cells.iter().map(String::as_str)))
    })
}

/// The result cells, then the names of the blank inputs.
fn answer(calculator: &Calculator, row: &Row, risk_only: bool) -> Vec<String> {
    let model = calculator.model();
    let blanks = model.inputs.iter().zip(&row.values).filter(|(_, value)| value.is_nan());
    let filled = blanks.map(|(input, _)| input.name.as_str()).collect::<Vec<_>>().join("; ");
    if risk_only {
        return vec![calculator.risk(&row.values).to_string(), filled];
    }
    let assessment = calculator.assess(&row.values);
    let verdict = match assessment.verdict(model.threshold) {
        Verdict::Above => "above",
        Verdict::Below => "below",
        Verdict::Undecided => "undecided",
    };
    let risks = [assessment.risk, assessment.range.low, assessment.range.high];
    risks.iter().map(f64::to_string).chain([verdict.into(), filled]).collect()
}

fn csv_line<'a>(cells: impl Iterator<Item = &'a str>) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(1024).from_writer(Vec::new());
    for cell in cells {
        writer.write_field(&*inert(cell))?;
    }
    writer.write_record(None::<&str>)?;
    Ok(writer.into_inner()?)
}
