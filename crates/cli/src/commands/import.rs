use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use riskglass_core::Combine;
use riskglass_core::text::counted;
use riskglass_study::cohort::shape;
use riskglass_study::{ImportOptions, ImportedModel, StudyError};

use crate::args::columns::{IdArgs, MendingArgs, MissingArgs};
use crate::args::outcome::EventArgs;
use crate::files::{self, Destination, FileArgs, about, warn_of_shaping};
use crate::output::summary;
use crate::terminal::{tell, warn};

#[derive(clap::Args)]
pub struct Args {
    /// Models saved by XGBoost, LightGBM, interpret or skl2onnx, or formulas as text
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The training table, which supplies typical values, ranges and correlations. A formula may
    /// state typical values instead
    #[arg(long)]
    data: Option<PathBuf>,
    #[command(flatten)]
    file: FileArgs,
    /// The table's outcome column, to measure the model and to calibrate a maximum
    #[arg(long, value_name = "COL", requires = "data")]
    outcome: Option<String>,
    #[command(flatten)]
    event: EventArgs,
    #[command(flatten)]
    ids: IdArgs,
    #[command(flatten)]
    missing_codes: MissingArgs,
    #[command(flatten)]
    mending: MendingArgs,
    /// The model was fitted without the table's patients, so its performance is not just apparent
    #[arg(long, requires = "outcome")]
    held_out: bool,
    /// Fit the model's calibration to the table's outcomes
    #[arg(long, requires = "outcome")]
    recalibrate: bool,
    /// How several models' risks become one; needed with more than one file
    #[arg(long, value_enum)]
    combine: Option<CombineName>,
    /// The table's column of the library's own risks; the import fails unless it gives the same
    #[arg(long, value_name = "COL", requires = "data")]
    check: Option<String>,
    /// The columns of a model that names none, in the order of fitting [default: the table's]
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    columns: Vec<String>,
    /// A category's levels in the order of their codes, if the file lacks them; may be repeated
    #[arg(long, value_name = "COL=A,B", value_parser = codes)]
    codes: Vec<(String, Vec<String>)>,
    /// Keep the trees that XGBoost grew after its best iteration, as Booster.predict does
    #[arg(long)]
    all_trees: bool,
    /// A recipe whose [about], [inputs] and [[examples]] give the calculator its wording, and whose filters apply
    #[arg(long, value_name = "FILE")]
    recipe: Option<PathBuf>,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum CombineName {
    Max,
    Mean,
}

/// The levels are a line of CSV, so one with a comma can be quoted.
fn codes(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (column, levels) = text.split_once('=').ok_or("expected COL=A,B")?;
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .trim(csv::Trim::All)
        .from_reader(levels.as_bytes());
    let levels =
        reader.deserialize().next().and_then(Result::ok).ok_or("expected levels after =")?;
    Ok((column.into(), levels))
}

pub fn run(args: Args) -> Result<()> {
    let sources = args.files.iter().chain(&args.data).chain(&args.recipe);
    let destination =
        Destination::new(&args.output, &sources.map(PathBuf::as_path).collect::<Vec<_>>())?;

    let mut recipe = args.recipe.as_deref().map(files::recipe).transpose()?.unwrap_or_default();
    // A recipe's own levels are those of the model that it trains.
    (recipe.outcome.positive, recipe.outcome.negative) = Default::default();
    args.event.apply(&mut recipe.outcome);
    args.ids.apply(&mut recipe);
    args.missing_codes.apply(&mut recipe);
    args.mending.apply(&mut recipe);
    let mut table = None;
    if let Some(path) = &args.data {
        let file = args.file.of(path)?;
        warn_of_shaping(&file, table.insert(about(path, shape::prepare(&file, &mut recipe))?));
    }
    let options = ImportOptions {
        combine: args.combine.map(|name| match name {
            CombineName::Max => Combine::Max,
            CombineName::Mean => Combine::Mean,
        }),
        outcome: args.outcome,
        positive: recipe.outcome.positive.clone(),
        negative: recipe.outcome.negative.clone(),
        held_out: args.held_out,
        recalibrate: args.recalibrate,
        check: args.check,
        columns: args.columns,
        codes: args.codes.into_iter().collect(),
        all_trees: args.all_trees,
        recipe,
    };
    let read = |path: &PathBuf| Ok((path.display().to_string(), files::read(path)?));
    let contents: Vec<(String, Vec<u8>)> = args.files.iter().map(read).collect::<Result<_>>()?;
    let files: Vec<(&str, &[u8])> =
        contents.iter().map(|(name, bytes)| (&**name, &**bytes)).collect();

    let ImportedModel { model, warnings, agreement } =
        match (riskglass_study::import(&files, table.as_ref(), &options), &args.data) {
            (result @ Err(StudyError::Table(_)), Some(data)) => about(data, result)?,
            (result, _) => result?,
        };
    warn(&warnings);
    warn(&model.card.cautions);
    if !model.gives_risk() {
        tell(
            "hint: add --outcome and --recalibrate to calibrate it, best on patients that it was not fitted on",
        );
    }
    if let Some(agreement) = agreement {
        let rows = counted(agreement.rows, "row");
        tell(&format!("Its risks are within {:.0e} of the library's in {rows}.", agreement.within));
    }
    summary::print(&model, &args.output, &destination.write(&model)?)
}
