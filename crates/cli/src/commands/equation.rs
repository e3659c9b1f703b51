use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use riskglass_core::printed::{Printed, equation};
use riskglass_report::regression;

use crate::files::{self, Destination, about};
use crate::output::findings::SaveArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A model file (.rgm) of a logistic or Cox regression
    model: PathBuf,
    /// Write a file instead
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    saving: SaveArgs,
}

pub fn run(Args { model: path, output, saving }: Args) -> Result<()> {
    let (calculator, _) = files::model(&path)?;
    let model = calculator.model();
    let text = about(&path, equation(model))?;
    saving.save(
        &Printed::of(model).map_or_default(|printed| regression(&printed, &model.inputs)),
        &[&path],
    )?;
    match output {
        Some(output) => Destination::new(&output, &[&path])?.write_bytes(text.as_bytes()),
        None => Ok(std::io::stdout().write_all(text.as_bytes())?),
    }
}
