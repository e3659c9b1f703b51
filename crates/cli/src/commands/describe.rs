use std::io::Write;

use anyhow::Result;
use rayon::prelude::*;
use riskglass_core::text::{counted, grouped, significant};
use riskglass_report::cohort;
use riskglass_study::cohort::filters;
use riskglass_study::cohort::profile::{ColumnProfile, Contents};
use riskglass_study::explore::baseline::baseline;
use serde_json::{Value, json};

use crate::args::outcome::EventArgs;
use crate::args::recipe::RecipeArgs;
use crate::files::about;
use crate::output::findings::{self, SaveArgs};
use crate::terminal::{tell, warn};

const MAX_LISTED_LEVELS: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plan: RecipeArgs,
    /// Compare this column's groups: a baseline table, and odds ratios
    #[arg(long, value_name = "COL")]
    by: Option<String>,
    #[command(flatten)]
    event: EventArgs,
    /// The variables of the multivariable model [default: all]
    #[arg(long, value_delimiter = ',', value_name = "A,B", requires = "by")]
    adjust: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    saving: SaveArgs,
}

pub fn run(args: Args) -> Result<()> {
    let mut recipe = args.plan.recipe(args.by.as_ref(), &args.event)?;
    let (path, whole) = (&args.plan.data, args.plan.table(&mut recipe)?);
    let table = about(path, filters::included(&whole, &recipe))?;
    let names = table.names();
    let profile = |column: usize| {
        ColumnProfile::of(
            &table,
            column,
            &recipe.notes_on(&names[column]).cloned().unwrap_or_default(),
        )
    };
    let profiles: Vec<ColumnProfile> = (0..names.len()).into_par_iter().map(profile).collect();
    warn_of_unreadable(names, &profiles, &recipe.columns.exclude);
    let columns: Vec<Value> = names.iter().zip(&profiles).map(to_json).collect();
    if args.by.is_some() {
        let result = about(path, baseline(&whole, &recipe, &args.adjust))?;
        warn(&result.flow.remarks(&result.warnings));
        let findings = [vec![cohort::flow(&result.flow)], cohort::baseline(&result)].concat();
        args.saving.save(&findings, &args.plan.sources())?;
        return findings::print(
            &findings,
            args.json.then(
                || json!({ "rows": table.row_count(), "columns": columns, "baseline": result }),
            ),
        );
    }
    warn(&table.flow().remarks(&[]));
    args.saving.save(&[cohort::flow(&table.flow())], &args.plan.sources())?;
    let text = if args.json {
        format!("{:#}", json!({ "rows": table.row_count(), "columns": columns }))
    } else {
        let width = table.names().iter().map(|name| name.chars().count()).max().unwrap_or(0);
        format!(
            "{} rows\n{}",
            grouped(table.row_count()),
            names
                .iter()
                .zip(&profiles)
                .map(|(name, profile)| line(name, profile, width))
                .collect::<Vec<_>>()
                .join("\n")
        )
    };
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

fn to_json((name, profile): (&String, &ColumnProfile)) -> Value {
    let mut json = json!({ "name": name, "kind": profile.kind.word(), "missing": profile.blanks });
    match &profile.contents {
        &Contents::Numbers { min, mean, max } => {
            (json["mean"], json["min"], json["max"]) = (mean.into(), min.into(), max.into())
        }
        Contents::Dates { first, last } => (json["min"], json["max"]) = (json!(first), json!(last)),
        Contents::Levels(levels) => json["levels"] = levels.iter().cloned().collect(),
        Contents::Unlisted => {}
    }
    let listed = |is_unreadable: bool| -> Value {
        let cells = profile.odd_cells.iter().filter(|odd| odd.is_unreadable() == is_unreadable);
        cells.map(|odd| json!({ "cell": odd.cell, "count": odd.count, "rows": odd.rows, "problem": odd.problem() })).collect()
    };
    if !profile.odd_cells.is_empty() {
        json["unreadable"] = profile.unreadable.into();
        json["unreadable_cells"] = listed(true);
        json["doubtful_cells"] = listed(false);
    }
    json
}

fn warn_of_unreadable(names: &[String], profiles: &[ColumnProfile], excluded: &[String]) {
    let faulty = names
        .iter()
        .zip(profiles)
        .filter(|(name, profile)| profile.unreadable > 0 && !excluded.contains(name));
    let warnings: Vec<String> = faulty
        .map(|(name, profile)| {
            let (cells, first) = (counted(profile.unreadable, "cell"), &profile.odd_cells[0]);
            format!("column “{name}” has {cells} that cannot be read, counted here as blank; in row {}, {}", first.rows[0], first.problem())
        })
        .collect();
    warn(&warnings);
    if !warnings.is_empty() {
        tell(
            "hint: before such a column is used, add --missing COL=CELL, --replace COL=CELL=VALUE, --unreadable-as-missing COL or --exclude COL",
        );
    }
}

fn line(name: &str, profile: &ColumnProfile, name_width: usize) -> String {
    let summary = match &profile.contents {
        &Contents::Numbers { min, mean, max } => {
            let [min, mean, max] = [min, mean, max].map(|value| significant(value, 4));
            format!("{min} to {max}, mean {mean}")
        }
        Contents::Dates { first, last } => format!("{first} to {last}"),
        Contents::Levels(levels) => {
            let listed = levels.iter().take(MAX_LISTED_LEVELS);
            let mut listed: Vec<String> =
                listed.map(|(level, rows)| format!("{level} ({rows})")).collect();
            if levels.len() > MAX_LISTED_LEVELS {
                listed.push("…".into());
            }
            listed.join(", ")
        }
        Contents::Unlisted => String::new(),
    };
    let (kind, blanks) = (profile.kind.word(), profile.blanks);
    let mut lines = vec![
        format!("{name:<name_width$}  {kind:<8} {blanks:>7} blank  {summary}")
            .trim_end()
            .to_owned(),
    ];
    for odd in &profile.odd_cells {
        let mark = if odd.is_unreadable() { "unreadable" } else { "doubtful" };
        lines.push(format!("  {mark}: {} ({})", odd.problem(), odd.place()));
    }
    let listed: usize =
        profile.odd_cells.iter().filter(|odd| odd.is_unreadable()).map(|odd| odd.count).sum();
    if listed < profile.unreadable {
        lines.push(format!("  unreadable: {}", counted(profile.unreadable - listed, "more cell")));
    }
    lines.join("\n")
}
