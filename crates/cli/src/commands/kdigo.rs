use anyhow::Result;
use riskglass_study::cohort::timeline::{stages, widen};
use riskglass_study::recipe::{Aki, CreatinineUnit};

use crate::args::timeline::TimelineArgs;
use crate::args::word;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    measurements: TimelineArgs,
    /// The measure of serum creatinine
    #[arg(long, value_name = "NAME")]
    creatinine: Option<String>,
    /// mg/dL, umol/L, mg/L or mmol/L [default: the table's, or the one that the values are evidently in]
    #[arg(long, value_parser = word::<CreatinineUnit>)]
    unit: Option<CreatinineUnit>,
    /// The measure of urine output, in mL
    #[arg(long, value_name = "NAME")]
    urine: Option<String>,
    /// The measure of weight, in kg
    #[arg(long, value_name = "NAME")]
    weight: Option<String>,
    /// The measure that is above zero, or yes, during dialysis
    #[arg(long, value_name = "NAME")]
    dialysis: Option<String>,
    /// Give a row per patient instead, labelled by injury after the window and by this hour
    #[arg(long, value_name = "HOUR")]
    horizon: Option<u32>,
}

pub fn run(args: Args) -> Result<()> {
    let mut timeline = args.measurements.timeline()?;
    let own = timeline.aki.take().unwrap_or_default();
    let horizon = args.horizon.or(own.horizon);
    timeline.aki = Some(Aki {
        creatinine: args.creatinine.unwrap_or(own.creatinine),
        urine: args.urine.unwrap_or(own.urine),
        weight: args.weight.unwrap_or(own.weight),
        dialysis: args.dialysis.unwrap_or(own.dialysis),
        unit: args.unit.or(own.unit),
        horizon,
    });
    args.measurements.write(&timeline, if horizon.is_some() { widen } else { stages })
}
