//! The `riskglass` command. Results go to stdout, and everything else to stderr.

mod compare;
mod describe;
mod explain;
mod export;
mod files;
mod findings;
mod import;
mod impute;
mod interrupt;
mod kdigo;
mod plan;
mod predict;
mod progress;
mod recalibrate;
mod report;
mod rows;
mod scoring;
mod select;
mod serve;
mod site;
mod stability;
mod summary;
mod survival;
mod train;
mod validate;
mod widen;

use std::io::{ErrorKind, Write};
use std::num::NonZeroU16;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use riskglass_study::StudyError;
use riskglass_table::TableError;

/// Train, import, validate and explain clinical risk models. Not a medical device.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: one per core]. Results do not depend on it
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroU16>,
}

#[derive(Subcommand)]
enum Command {
    /// Show how each column of a table is read, or compare groups in a baseline table
    Describe(describe::Args),
    /// Fill a table's blanks by chained equations
    Impute(impute::Args),
    /// Choose inputs by a vote of methods, and show how stable the choice is
    Select(select::Args),
    /// Kaplan-Meier curves, and the log-rank test
    Survival(survival::Args),
    /// Summarise timed measurements in one row per patient
    Widen(widen::Args),
    /// Stage acute kidney injury from timed measurements
    Kdigo(kdigo::Args),
    /// Run several models on the same splits, and test their differences
    Compare(compare::Args),
    /// Refit a recipe on bootstrap samples, to show how far its risks depend on the sample
    Stability(stability::Args),
    /// Train and validate a model on a table
    Train(train::Args),
    /// Add each row's risk to a table, as CSV or XLSX
    Predict(predict::Args),
    /// Give each row's Shapley values, as JSON Lines
    Explain(explain::Args),
    /// Measure a model on a table with outcomes
    Validate(validate::Args),
    /// Fit a model's calibration and threshold to another cohort
    Recalibrate(recalibrate::Args),
    /// Write a model's development report, laid out by TRIPOD+AI
    Report(report::Args),
    /// Write a model's calculator as a static site, or as one HTML file
    Export(export::Args),
    /// Serve the site, with Studio, on this machine
    Serve(serve::Args),
    /// Make a model from XGBoost, LightGBM, interpret, scikit-learn or a formula
    Import(import::Args),
}

fn main() -> ExitCode {
    let Err(error) = run(Cli::parse()) else { return ExitCode::SUCCESS };
    // The reader, such as `head`, has all that it wants.
    if error
        .downcast_ref::<std::io::Error>()
        .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    tell(&format!("error: {error:#}"));
    hint(&error).into_iter().for_each(|hint| tell(&format!("hint: {hint}")));
    ExitCode::FAILURE
}

fn run(cli: Cli) -> Result<()> {
    interrupt::listen()?;
    let threads = cli.threads.map_or(0, |threads| threads.get().into());
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    match cli.command {
        Command::Describe(args) => describe::run(args),
        Command::Impute(args) => impute::run(args),
        Command::Select(args) => select::run(args),
        Command::Survival(args) => survival::run(args),
        Command::Widen(args) => widen::run(args),
        Command::Kdigo(args) => kdigo::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Stability(args) => stability::run(args),
        Command::Train(args) => train::run(args),
        Command::Predict(args) => predict::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Validate(args) => validate::run(args),
        Command::Recalibrate(args) => recalibrate::run(args),
        Command::Report(args) => report::run(args),
        Command::Export(args) => export::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Import(args) => import::run(args),
    }
}

/// The flag that answers an error, which the libraries cannot know.
fn hint(error: &anyhow::Error) -> Option<String> {
    let table_error = match error.downcast_ref() {
        Some(StudyError::Leaks(leaks)) => {
            let names: Vec<&str> = leaks.iter().map(|leak| leak.column.as_str()).collect();
            return Some(format!(
                "add --exclude {}, or --allow those that are truly known at the moment of prediction",
                names.join(",")
            ));
        }
        Some(StudyError::SparseIdentifier(name)) => {
            return Some(format!(
                "add --patient {name} once it is filled down, or --exclude {name}"
            ));
        }
        Some(StudyError::RepeatingId(name)) => {
            return Some(format!("add --patient {name}, or --not-patient {name}"));
        }
        Some(StudyError::RanksBackwards { .. } | StudyError::UnclearClass(_)) => {
            return Some("name the event's level with --positive".into());
        }
        Some(StudyError::UnclearStart { .. }) => {
            return Some(
                "add --start latest-stay, --start first-row, or --start with a column or a measure"
                    .into(),
            );
        }
        Some(StudyError::UnclearTimeUnit(_)) => {
            return Some("add --time-unit minutes, hours or days".into());
        }
        Some(StudyError::Table(error)) => error,
        Some(other) => return import::hint(other),
        _ => error.downcast_ref()?,
    };
    match table_error {
        TableError::UnclearEvent { .. } | TableError::NoSuchLevel { .. } => {
            Some("name the event's level with --positive".into())
        }
        TableError::DoubtfulUnit { input, .. } => Some(format!(
            "add --unit {input}=UNIT, or --convert {input}=FACTOR, where 1 takes the values as they are"
        )),
        TableError::UnplacedLevels { column, .. } => Some(format!(
            "for each, add --negative LEVEL if it is no event, --missing {column}=LEVEL if the outcome is not known, or --competing LEVEL if it rules the event out"
        )),
        TableError::UnknownLevels { input, .. } => {
            Some(format!("for each, add --level {input}=CELL=LEVEL; the rare ones are “(other)”"))
        }
        TableError::OtherCodes { input, .. } => {
            Some(format!("for each, add --level {input}=CELL=LEVEL"))
        }
        TableError::Cell { column, problem, .. } if problem.ends_with("is not a number") => {
            Some(format!("if that means a missing value, add --missing {column}=CODE"))
        }
        TableError::UnclearSheet(_) => Some("name one with --sheet".into()),
        _ => None,
    }
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| tell(&format!("warning: {warning}")));
}

/// Unlike `eprintln!`, does not panic if stderr is closed.
fn tell(line: &str) {
    writeln!(std::io::stderr(), "{line}").ok();
}
