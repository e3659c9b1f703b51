use std::io::Write;

use anyhow::Result;

use crate::args::scoring::{ScoringArgs, ValidationArgs};
use crate::output::summary;
use crate::terminal::warn;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scoring: ScoringArgs,
    #[command(flatten)]
    outcomes: ValidationArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (calculator, table) = args.scoring.open(false)?;
    let observed = args.scoring.external(&calculator, table, &args.outcomes)?.observe();
    warn(&observed.warnings);

    let (measures, threshold) = (observed.performance.measures, calculator.model().threshold);
    if !measures.beats_guessing() {
        warn(&[
            "on this cohort the model is no better than guessing: the interval of its AUC reaches 0.5",
        ]);
    }
    let text = if args.json {
        let mut json = serde_json::to_value(measures)?;
        json["patients"] = observed.patients.into();
        json["events"] = observed.events.into();
        json["event"] = observed.event.into();
        json["threshold"] = threshold.into();
        format!("{json:#}")
    } else {
        let heading = summary::cohort(observed.patients, Some((observed.events, &observed.event)));
        format!("{heading}\n{}", summary::measures(&measures, threshold, false))
    };
    Ok(writeln!(std::io::stdout(), "{text}")?)
}
