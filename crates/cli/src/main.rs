//! The `riskglass` command. Results go to stdout, and everything else to stderr.
//!
//! Each folder imports only those before it: `terminal`, `files`, `output`, `threads`, `args`, `commands`.

mod args;
mod commands;
mod files;
mod output;
mod terminal;
mod threads;

use std::io::ErrorKind;
use std::num::NonZeroU16;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use commands::Command;
use files::interrupt;
use output::hints::hint;
use terminal::tell;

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
    if let Some(hint) = hint(&error) {
        tell(&format!("hint: {hint}"));
    }
    ExitCode::FAILURE
}

fn run(cli: Cli) -> Result<()> {
    interrupt::listen()?;
    let threads = cli.threads.map_or(0, |threads| threads.get().into());
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    cli.command.run()
}
