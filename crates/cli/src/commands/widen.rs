use anyhow::Result;

use crate::args::timeline::TimelineArgs;

pub fn run(args: TimelineArgs) -> Result<()> {
    args.write(&args.timeline()?, riskglass_study::cohort::timeline::widen)
}
