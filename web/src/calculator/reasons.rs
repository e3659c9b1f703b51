//! An explanation as a waterfall, with values in the units that the form shows.

use leptos::prelude::*;
use riskglass_charts::waterfall::{MAX_BARS, Part, Waterfall};
use riskglass_core::math::logit;
use riskglass_core::{Explanation, Scale};

use super::refine::is_unfinished;
use super::{Outcome, Patient};
use crate::session::Session;

pub fn shapley_parts(patient: Patient, row: &[f64], explanation: &Explanation) -> Vec<Part> {
    let part = |input: usize| Part {
        label: patient.inputs[input].label.clone(),
        detail: patient.show_value(input, row[input]),
        size: explanation.values[input],
        standard_error: explanation.standard_errors.as_ref().map(|errors| errors[input]),
        is_blank: row[input].is_nan(),
    };
    (0..row.len()).map(part).collect()
}

pub fn waterfall(
    Session { patient, threshold, .. }: Session,
    result: Outcome,
) -> Option<Waterfall> {
    result.with(|asked, (_, explanation)| {
        let parts = shapley_parts(patient, &asked.row.0, explanation);
        Waterfall {
            threshold: Some(if asked.scale == Scale::LogOdds {
                logit(threshold.get())
            } else {
                threshold.get()
            }),
            ..Waterfall::new(
                asked.scale,
                ["Average patient", "This patient"],
                explanation.base,
                &parts,
                MAX_BARS,
            )
        }
    })
}

/// How to read that waterfall.
pub fn method(session: Session, result: Outcome) -> Option<String> {
    result.with(|asked, (_, explanation)| {
        let kind = match explanation.standard_errors {
            None => "Exact Shapley values",
            Some(_) if is_unfinished(explanation) => "Sampled Shapley values, still being refined, ± one standard error",
            Some(_) => "Sampled Shapley values ± one standard error",
        };
        let unit = if asked.scale == Scale::LogOdds { "log-odds" } else { "percentage points" };
        let output = crate::words::output(session.model);
        format!("{kind}, in {unit}: + raises the {output} and − lowers it. They show what moves this model’s estimate, not causes, and not what treatment would change.")
    })
}
