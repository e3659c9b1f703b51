use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::ValueEnum;
use riskglass_core::Combine;
use riskglass_import::Imported;

use crate::files::{self, Destination, Sheet, about};
use crate::progress::Progress;
use crate::summary;

#[derive(clap::Args)]
pub struct Args {
    /// Models saved by interpret's to_json
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The training table, which supplies typical values, ranges and correlations
    #[arg(long)]
    data: PathBuf,
    #[command(flatten)]
    sheet: Sheet,
    /// The table's outcome column, to measure the model and to calibrate a maximum
    #[arg(long, value_name = "COL")]
    outcome: Option<String>,
    /// A level that is the event; may be repeated [default: the model's second class]
    #[arg(long, value_name = "LEVEL", requires = "outcome")]
    positive: Vec<String>,
    /// How several models' risks become one; needed with more than one file
    #[arg(long, value_enum)]
    combine: Option<CombineName>,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum CombineName {
    Max,
    Mean,
}

pub fn run(args: Args) -> Result<()> {
    let sources: Vec<&Path> = args.files.iter().chain([&args.data]).map(PathBuf::as_path).collect();
    let destination = Destination::new(&args.output, &sources)?;
    let combine = match args.combine {
        None if args.files.len() > 1 => {
            bail!("say how to combine the models, with --combine max or --combine mean")
        }
        Some(CombineName::Mean) => Combine::Mean,
        _ => Combine::Max,
    };
    let imported = read(&args.files)?;
    let table = args.sheet.of(&args.data)?;
    let outcomes = args.outcome.as_ref().map(|column| match args.positive.is_empty() {
        true => table.events_like(column, imported.event().map(String::from).as_slice()),
        false => table.events(column, &args.positive),
    });
    let outcomes = about(&args.data, outcomes.transpose())?;
    let members = imported.members();
    riskglass_core::model::check_predictors(&imported.inputs, &members)?;
    let (model, mut warnings) = about(
        &args.data,
        riskglass_study::adopt(imported.inputs, members, combine, &table, outcomes),
    )?;

    warnings.push(
        "an imported model keeps its own cuts and levels, which can be single patients' values"
            .into(),
    );
    if !model.gives_risk() {
        warnings.push(
            "a maximum overstates risk, so it is labelled a score; add --outcome to calibrate it"
                .into(),
        );
    }
    crate::warn(&warnings);
    summary::print(&model, &args.output, &destination.write(&model)?)
}

fn read(paths: &[PathBuf]) -> Result<Imported> {
    let progress = Progress::new("Reading", paths.len(), "files");
    let mut imported = Imported::default();
    for path in paths {
        about(path, imported.add(&files::read(path)?))?;
        progress.advance();
    }
    Ok(imported)
}
