use std::io::Write;

use anyhow::Result;

use crate::files::{Scoring, about};
use crate::summary;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scoring: Scoring,
    /// The column that says what happened
    #[arg(long, value_name = "COL")]
    outcome: String,
    /// A level that is the event; may be repeated [default: as in training]
    #[arg(long, value_name = "LEVEL")]
    positive: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (calculator, table) = args.scoring.open()?;
    let reader = args.scoring.reader(&calculator, &table)?;
    let model = calculator.model();
    let outcomes = match &model.card.outcome {
        Some(trained) if args.positive.is_empty() => {
            table.events_like(&args.outcome, &trained.positive)
        }
        _ => table.events(&args.outcome, &args.positive),
    };
    let outcomes = about(&args.scoring.data, outcomes)?;
    let observed = about(
        &args.scoring.data,
        riskglass_study::validate(&calculator, &table, &reader, outcomes),
    )?;
    crate::warn(&observed.warnings);

    let text = if args.json {
        let mut json = serde_json::to_value(observed.measures)?;
        json["patients"] = observed.patients.into();
        json["events"] = observed.events.into();
        json["threshold"] = model.threshold.into();
        format!("{json:#}")
    } else {
        let heading = summary::cohort(observed.patients, Some(observed.events));
        format!("{heading}\n{}", summary::measures(&observed.measures, model.threshold))
    };
    Ok(writeln!(std::io::stdout(), "{text}")?)
}
