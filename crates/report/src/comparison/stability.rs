use riskglass_charts::{Table, overlay};
use riskglass_core::Range;
use riskglass_core::text::{counted, precise};
use riskglass_study::compare::stability::Stability;

use crate::Finding;

const GROUPS: usize = 10;
/// More specks than this only darken the chart.
const MAX_POINTS: usize = 5000;

pub fn stability(stability: &Stability) -> Finding {
    let Stability { bootstraps, threshold, patients, mean_absolute_error, reclassified } =
        stability;
    let each = MAX_POINTS.div_ceil(patients.len().max(1));
    // Each patient shows other refits, so that all of those are seen.
    let shown = patients.iter().enumerate().flat_map(|(index, it)| {
        it.refits
            .iter()
            .cycle()
            .skip(index * each % bootstraps)
            .take(each.min(*bootstraps))
            .map(|&refit| (it.risk, refit))
    });
    let around = |(risk, [below, above]): (f64, [f64; 2])| {
        (risk, Range { low: (risk + below).max(0.0), high: (risk + above).min(1.0) })
    };
    let limits: Vec<(f64, Range)> = stability.limits(GROUPS).map(around).collect();
    let row = |(risk, range): &(f64, Range)| [*risk, range.low, range.high].map(precise).into();
    let note = format!(
        "The whole recipe, run again on {}. A refit’s risk is {:.1} points from the model’s own on average, and {} of its verdicts at the threshold of {} differ. The wider the cloud, the more a patient’s risk owes to who happened to be in the cohort.",
        counted(*bootstraps, "bootstrap sample"),
        100.0 * mean_absolute_error,
        precise(*reclassified),
        precise(*threshold),
    );
    let table = Table::new(
        &["The model’s risk", "95% of refits from", "To"],
        limits.iter().map(row).collect(),
    );
    Finding::table("Prediction instability", note, table)
        .with_chart(overlay::instability(&shown.collect::<Vec<_>>(), &limits))
}
