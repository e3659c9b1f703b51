use std::path::PathBuf;

use anyhow::Result;

use crate::files::{self, Destination, about};
use crate::terminal::tell;

#[derive(clap::Args)]
pub struct Args {
    /// A model file (.rgm)
    model: PathBuf,
    /// The HTML file to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
}

pub fn run(Args { model, output }: Args) -> Result<()> {
    let destination = Destination::new(&output, &[&model])?;
    let (calculator, bytes) = files::model(&model)?;
    let report = about(&model, riskglass_report::development(calculator.model(), &bytes))?;
    destination.write_bytes(report.as_bytes())?;
    tell(&format!("Wrote {}", output.display()));
    Ok(())
}
