use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use riskglass_core::model::card::{Breakdown, Estimate, Group};
use riskglass_core::model::file::fingerprint;
use riskglass_report::validation::{findings, report, verdict};
use riskglass_study::apply::rivals::{Compared, Contest, Rival};
use riskglass_study::cohort::grouping::Grouping;
use riskglass_study::{ExternalValidation, ValidationPlan};
use serde_json::{Value, json};

use crate::args::pair;
use crate::args::scoring::{ScoringArgs, ValidationArgs};
use crate::files::{self, Destination, about, has_extension};
use crate::output::findings::{SaveArgs, text};
use crate::output::summary;
use crate::terminal::{tell, warn};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scoring: ScoringArgs,
    #[command(flatten)]
    outcomes: ValidationArgs,
    /// A rival: a model file, or a column that holds a risk or a score; may be repeated
    #[arg(long, value_name = "COL|MODEL")]
    against: Vec<String>,
    /// Also measure each group of this column, such as a hospital
    #[arg(long, value_name = "COL")]
    by: Option<String>,
    /// Divide that column into bands at these values
    #[arg(
        long,
        value_delimiter = ',',
        value_name = "X,Y",
        requires = "by",
        allow_hyphen_values = true
    )]
    cut: Vec<f64>,
    /// The range of the decision curve, as in 0.05,0.3
    #[arg(long, value_name = "FROM,TO", value_parser = pair)]
    thresholds: Option<[f64; 2]>,
    /// The cohort's short name, for the report and the record
    #[arg(long, default_value = "", hide_default_value = true, value_name = "NAME")]
    source: String,
    /// Write the validation report
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write the model again, with this validation on its card
    #[arg(long, value_name = "MODEL", requires = "source")]
    record: Option<PathBuf>,
    #[command(flatten)]
    saving: SaveArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (scoring, rival_files) =
        (&args.scoring, args.against.iter().map(Path::new).filter(|path| path.is_file()));
    let sources: Vec<&Path> =
        [&*scoring.model, &scoring.data].into_iter().chain(rival_files).collect();
    let [report_file, record_file] = [&args.report, &args.record]
        .map(|path| path.as_ref().map(|path| Destination::new(path, &sources)).transpose());
    let (report_file, record_file) = (report_file?, record_file?);

    let (calculator, tables) = scoring.open(false)?;
    let (model, reader) = (calculator.model(), scoring.rows(&calculator, tables)?.reader);
    let is_model = |name: &str| {
        reader.table().find(name).is_err()
            && (has_extension(Path::new(name), "rgm") || Path::new(name).is_file())
    };
    let opened = args
        .against
        .iter()
        .map(|name| is_model(name).then(|| files::model(Path::new(name))).transpose());
    let (opened, mapping) =
        (opened.collect::<Result<Vec<_>>>()?, scoring.mapping(&model.inputs, reader.table())?);
    let rivals = args.against.iter().zip(&opened).map(|(name, opened)| match opened {
        Some((calculator, _)) => Rival::Model { name, calculator, mapping: &mapping },
        None => Rival::Column { name, missing: &[] },
    });
    let plan = ValidationPlan {
        by: Grouping { column: args.by.clone(), cuts: args.cut.clone() },
        thresholds: args.thresholds,
    };
    let cohort = scoring.external(&calculator, &reader, &args.outcomes)?;
    let validation = about(&scoring.data, cohort.validate(&plan, &rivals.collect::<Vec<_>>()))?;
    warn(&validation.warnings);
    if !validation.performance.measures.beats_guessing() {
        warn(&[
            "on this cohort the model is no better than guessing: the interval of its AUC reaches 0.5",
        ]);
    }

    // `--at` moves the horizon only for measuring, so the record goes on the model as its file has it.
    if let Some(destination) = record_file {
        let recorded =
            validation.recorded_on(files::model(&scoring.model)?.0.model(), &args.source)?;
        tell(&format!(
            "Recorded in the model with fingerprint {}",
            fingerprint(&destination.write(&recorded)?)
        ));
    }
    let findings = findings(&validation, model.into());
    args.saving.save(&findings, &sources)?;
    let in_folder = args.saving.folder().map(|folder| folder.join("report.html"));
    let in_folder = in_folder.as_ref().map(|path| Destination::new(path, &sources)).transpose()?;
    if report_file.is_some() || in_folder.is_some() {
        let fingerprint = fingerprint(&files::read(&scoring.model)?);
        let report = report(&validation, model, &args.source, &fingerprint);
        for destination in report_file.iter().chain(&in_folder) {
            destination.write_bytes(report.as_bytes())?;
        }
    }

    let printed = if args.json {
        format!("{:#}", as_json(&validation))
    } else {
        let heading =
            summary::cohort(validation.patients, Some((validation.events, &validation.event)));
        format!("{heading}\n\n{}\n\n{}", text(&findings), verdict(&validation))
    };
    Ok(writeln!(std::io::stdout(), "{printed}")?)
}

fn as_json(validation: &ExternalValidation) -> Value {
    let bare = |estimate: Option<f64>| {
        json!(Estimate { estimate: estimate.unwrap_or(f64::NAN), ..Estimate::UNDETERMINED })
    };
    let (mut json, curve) =
        (json!(validation.performance.measures), validation.calibration.as_ref());
    json["net_benefit"] = json!(validation.net_benefit);
    json["ici"] = bare(curve.map(|it| it.ici));
    json["e90"] = bare(curve.map(|it| it.e90));
    json["patients"] = json!(validation.patients);
    json["events"] = json!(validation.events);
    json["event"] = json!(validation.event);
    json["threshold"] = json!(validation.threshold);
    json["patients_needed"] = json!(validation.needed);
    json["calibration_curve"] = json!(curve.map(|it| &it.points));
    if let Some(breakdown) = &validation.by {
        json["by"] = groups(breakdown);
        json["pooled"] = json!(breakdown.pooled);
    }
    if !validation.against.is_empty() {
        json["against"] = validation.against.iter().map(contest).collect();
    }
    json
}

fn groups(breakdown: &Breakdown) -> Value {
    let measured = |Group { name, patients, measures }: &Group| {
        let mut json = json!({ "name": name, "patients": patients, "too_small": false });
        for (key, value) in json!(measures).as_object().into_iter().flatten() {
            json[key] = value.clone();
        }
        json
    };
    let too_small = |(name, patients): &(String, usize)| json!({ "name": name, "patients": patients, "too_small": true, "auc": null });
    breakdown
        .measured
        .iter()
        .map(measured)
        .chain(breakdown.too_small.iter().map(too_small))
        .collect()
}

fn contest(contest: &Contest) -> Value {
    let mut json = json!({ "name": contest.name, "patients": contest.patients });
    for (key, compared) in
        [("auc", Some(contest.auc)), ("brier", contest.brier), ("net_benefit", contest.net_benefit)]
    {
        json[key] = json!(compared.map(|Compared { both: [_, rival], .. }| rival));
        json[format!("{key}_difference")] = json!(compared.map(|it| it.paired.difference));
        json[format!("{key}_p")] = json!(compared.map(|it| it.paired.p));
    }
    json
}
