//! A comparison of models, as sentences, tables and charts. The page and the CLI show the same.

mod charts;
mod stability;
mod stages;
mod tables;
mod verdict;

use riskglass_study::compare::{Comparison, ModelResults};

use crate::Finding;
pub use stability::stability;
pub use verdict::{remarks, verdict};

/// In place of a calibration figure that was fitted on the same patients.
const FITTED: &str = "fitted";

pub fn findings(comparison: &Comparison) -> Vec<Finding> {
    let mut findings = vec![tables::leaderboard(comparison)];
    if comparison.best().is_some() {
        findings.extend(charts::leading(comparison));
        findings.extend([tables::differences(comparison), tables::at_threshold(comparison)]);
        findings.extend(tables::imbalance(comparison));
        findings.extend(tables::inputs(comparison));
        findings.extend(stages::all(comparison));
        findings.extend(tables::correlations(comparison));
        findings.extend(charts::importance(comparison));
    }
    findings
}

/// The models that finished, best first, each with its name.
fn finished(comparison: &Comparison) -> impl Iterator<Item = (&String, &ModelResults)> + Clone {
    let rows = comparison.models.iter().filter(|row| row.model.is_some());
    rows.filter_map(|row| Some((&row.name, row.appraisal.as_deref()?)))
}

fn two_places(value: f64) -> String {
    if value.is_finite() {
        format!("{value:.2}").replace("-0.00", "0.00").replace('-', "−")
    } else {
        "not defined".into()
    }
}
