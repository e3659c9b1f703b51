use anyhow::Result;
use riskglass_report::cohort;
use riskglass_study::explore::blanks::impute;
use riskglass_study::recipe::Filling;

use crate::args::outcome::EventArgs;
use crate::args::recipe::RecipeArgs;
use crate::args::word;
use crate::files::about;
use crate::output::findings::{self, SaveArgs, TableOutput};
use crate::terminal::{tell, warn};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plan: RecipeArgs,
    /// The outcome's column, which is neither filled nor used to fill others
    #[arg(long, value_name = "COL")]
    outcome: Option<String>,
    /// pmm, norm.predict or mean [default: the recipe's MICE, or else pmm]
    #[arg(long, value_parser = word::<Filling>)]
    method: Option<Filling>,
    /// Drop columns with a larger share of blanks, from 0 to 1
    #[arg(long, value_name = "SHARE")]
    max_column_share: Option<f64>,
    /// Then drop rows with a larger share
    #[arg(long, value_name = "SHARE")]
    max_row_share: Option<f64>,
    #[command(flatten)]
    output: TableOutput,
    #[command(flatten)]
    saving: SaveArgs,
}

pub fn run(
    Args { plan, outcome, method, max_column_share, max_row_share, output, saving }: Args,
) -> Result<()> {
    let mut recipe = plan.recipe(outcome.as_ref(), &EventArgs::default())?;
    let missing = &mut recipe.missing;
    missing.method = method
        .or(Some(missing.method).filter(|&own| own != Filling::Mean))
        .unwrap_or(Filling::Matching);
    missing.max_column_share = max_column_share.unwrap_or(missing.max_column_share);
    missing.max_row_share = max_row_share.unwrap_or(missing.max_row_share);
    let table = plan.table(&mut recipe)?;
    let (blanks, completed) = about(&plan.data, impute(&table, &recipe))?;
    warn(&blanks.flow.remarks(&blanks.warnings));
    let findings = [vec![cohort::flow(&blanks.flow)], cohort::blanks(&blanks)].concat();
    saving.save(&findings, &plan.sources())?;
    tell(&if blanks.columns.is_empty() {
        "There were no blanks to fill.".into()
    } else {
        findings::text(&findings)
    });
    output.write(&completed, &plan.sources())
}
