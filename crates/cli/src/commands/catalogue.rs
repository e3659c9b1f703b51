use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files::{Destination, models};

#[derive(clap::Args)]
pub struct Args {
    /// Model files (.rgm), named as they are on the site
    #[arg(required = true, value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "catalogue.json")]
    output: PathBuf,
}

pub fn run(Args { models: paths, output }: Args) -> Result<()> {
    let catalogue = riskglass_export::catalogue(&models::to_publish(&models::read(&paths)?))?;
    let sources: Vec<&Path> = paths.iter().map(PathBuf::as_path).collect();
    Destination::new(&output, &sources)?.write_bytes(catalogue.as_bytes())
}
