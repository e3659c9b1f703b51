use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use riskglass_study::{Update, ValidationPlan};

use crate::args::scoring::{ScoringArgs, ValidationArgs};
use crate::files::{Destination, about};
use crate::output::summary;
use crate::terminal::warn;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scoring: ScoringArgs,
    #[command(flatten)]
    outcomes: ValidationArgs,
    /// The cohort's short name, shown on the calculator
    #[arg(long, default_value = "", hide_default_value = true, value_name = "NAME")]
    source: String,
    /// Correct only the overall level of the risks, and keep the slope
    #[arg(long)]
    intercept_only: bool,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
}

pub fn run(Args { scoring, outcomes, source, intercept_only, output }: Args) -> Result<()> {
    let destination = Destination::new(&output, &[&scoring.model, &scoring.data])?;
    let (calculator, table) = scoring.open(false)?;
    let external =
        scoring.external(&calculator, &scoring.rows(&calculator, table)?.reader, &outcomes)?;
    let update = if intercept_only { Update::Intercept } else { Update::SlopeAndIntercept };
    let before = external.validate(&ValidationPlan::default(), &[])?;
    let model = about(&scoring.data, external.recalibrate(&source, update))?;
    warn(&before.warnings);
    warn(&model.card.cautions);
    let bytes = destination.write(&model)?;
    writeln!(
        std::io::stdout(),
        "Before, on {}\n{}\n",
        summary::cohort(before.patients, Some((before.events, &before.event))),
        summary::measures(&before.performance.measures, calculator.model().threshold, false)
    )?;
    summary::print(&model, &output, &bytes)
}
