use anyhow::{Result, ensure};
use riskglass_report::cohort;
use riskglass_stats::survival::{KaplanMeier, Moment};
use riskglass_study::cohort::grouping::Grouping;
use riskglass_study::explore::survival::survival;
use serde_json::{Value, json};

use crate::args::outcome::EventArgs;
use crate::args::recipe::RecipeArgs;
use crate::files::about;
use crate::output::findings::{self, SaveArgs};
use crate::terminal::warn;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plan: RecipeArgs,
    /// The column that says whether follow-up ended with the event
    #[arg(long = "event", value_name = "COL")]
    column: Option<String>,
    #[command(flatten)]
    event: EventArgs,
    /// The column whose levels are the groups
    #[arg(long, value_name = "COL")]
    by: Option<String>,
    /// Cuts that make groups of a number, such as a test's normal limits
    #[arg(
        long,
        value_delimiter = ',',
        value_name = "X,Y",
        requires = "by",
        allow_hyphen_values = true
    )]
    cut: Vec<f64>,
    /// The times to print survival at
    #[arg(long, value_delimiter = ',', value_name = "T,U")]
    at: Vec<f64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    saving: SaveArgs,
}

pub fn run(Args { plan, column, event, by, cut, at, json, saving }: Args) -> Result<()> {
    let mut recipe = plan.recipe_with("--event", column.as_ref(), &event)?;
    ensure!(!recipe.outcome.time.is_empty(), "name the follow-up time's column with --time");
    ensure!(cut.iter().chain(&at).all(|number| number.is_finite()), "--cut and --at take numbers");
    let table = plan.table(&mut recipe)?;
    let result = about(&plan.data, survival(&table, &recipe, &Grouping { column: by, cuts: cut }))?;
    warn(&result.flow.remarks(&result.warnings));
    let findings = [vec![cohort::flow(&result.flow)], cohort::survival(&result, &at)].concat();
    saving.save(&findings, &plan.sources())?;
    let has_competing = result.competing.is_some();
    let to_json = || {
        let groups: Vec<Value> =
            result.groups.iter().map(|own| group(own, has_competing)).collect();
        let mut json = json!({ "groups": groups, "log_rank": result.log_rank });
        if has_competing {
            json["gray"] = json!(result.gray);
        }
        json
    };
    findings::print(&findings, json.then(to_json))
}

fn group((name, KaplanMeier(moments)): &(String, KaplanMeier), has_competing: bool) -> Value {
    let each = |part: fn(&Moment) -> Value| moments.iter().map(part).collect::<Value>();
    let mut json = json!({
        "name": name,
        "times": each(|it| it.time.into()),
        "survival": each(|it| it.survival.estimate.into()),
        "low": each(|it| it.survival.low.into()),
        "high": each(|it| it.survival.high.into()),
        "at_risk": each(|it| it.at_risk.into()),
        "events": each(|it| it.events.into()),
        "censored": each(|it| it.censored.into()),
    });
    if has_competing {
        json["competing"] = each(|it| it.competing.into());
        json["incidence"] = each(|it| it.incidence.estimate.into());
        json["incidence_low"] = each(|it| it.incidence.low.into());
        json["incidence_high"] = each(|it| it.incidence.high.into());
    }
    json
}
