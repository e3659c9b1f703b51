//! A model and its performance as text.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use riskglass_core::Model;
use riskglass_core::math::{quantile, sorted};
use riskglass_core::model::card::{
    CALIBRATED_HERE, CapCost, EnsembleAndMembers, Estimate, Measures, Outcome, Trial,
};
use riskglass_core::model::file::fingerprint;
use riskglass_core::text::grouped;
use riskglass_report::performance::by_group;
use riskglass_stats::Curve;

use super::findings;

pub fn print(model: &Model, path: &Path, file: &[u8]) -> Result<()> {
    let card = &model.card;
    let names: Vec<&str> = model.inputs.iter().map(|input| input.name.as_str()).collect();
    let event = card.outcome.as_ref().map(Outcome::event);
    let combined = model.describe();
    let calibrated = if model.calibrator.is_some() { ", calibrated" } else { "" };
    let mut parts = vec![format!(
        "Wrote {} ({} KB, fingerprint {}): {combined}{calibrated}\n{}\nInputs: {}",
        path.display(),
        grouped(file.len().div_ceil(1000)),
        fingerprint(file),
        match card.patients {
            0 => "No patients’ data".into(),
            patients =>
                cohort(
                    patients,
                    card.outcome.as_ref().map(|outcome| outcome.events).zip(event.as_deref())
                ) + &card.horizon.as_ref().map(|horizon| format!(" {horizon}")).unwrap_or_default(),
        },
        names.join(", "),
    )];
    let tuned = card.development.iter().flat_map(|development| &development.tuned);
    parts[0].extend(tuned.map(|tuned| format!("\nTuned, {tuned}")));
    parts.extend(card.development.as_ref().and_then(|it| it.cap).map(CapCost::describe));
    if !card.trials.is_empty() {
        parts.push(trials(&card.trials));
    }
    if let Some(performance) = &card.performance {
        let is_calibrated_here = model.calibrator.is_some();
        let measured = measures(&performance.measures, model.threshold, is_calibrated_here);
        parts.push(format!("From {}\n{measured}", performance.method));
        let at_own = Curve::stored(&performance.operating_points).at(model.threshold);
        if (at_own.sensitivity() - performance.measures.sensitivity.estimate).abs() > 1e-9 {
            parts.push(format!(
                "Each split searched for its own threshold. At this one, which was chosen on all of the patients, the sensitivity is {:.3} and the specificity {:.3}, as on the Model page.",
                at_own.sensitivity(),
                at_own.specificity()
            ));
        }
        if is_calibrated_here {
            parts.push(CALIBRATED_HERE.into());
        }
        parts
            .extend(performance.centres.as_ref().map(|centres| findings::text(&by_group(centres))));
        parts.extend(performance.members.map(|members| {
            format!(
                "Over the splits, mean ± SD\n{}\n{}",
                beside_members("AUC", members.auc),
                beside_members("MCC", members.mcc)
            )
        }));
    }
    parts.extend(card.guessing_caution());
    Ok(writeln!(std::io::stdout(), "{}", parts.join("\n\n"))?)
}

/// `events` is their number, and which level they are.
pub fn cohort(patients: usize, events: Option<(usize, &str)>) -> String {
    let with_event =
        events.map(|(count, event)| format!(", {} with the event ({event})", grouped(count)));
    format!("{} patients{}", grouped(patients), with_event.unwrap_or_default())
}

/// A model that was calibrated on these same patients has no slope or intercept worth giving.
pub fn measures(measures: &Measures, threshold: f64, is_calibrated_here: bool) -> String {
    let line = |(name, Estimate { estimate, low, high }): (&str, Estimate)| {
        if estimate.is_nan() {
            format!("  {name:<22} not determined by these data\n")
        } else {
            format!("  {name:<22}{estimate:>7.3}  (95% CI {low:.3} to {high:.3})\n")
        }
    };
    let mut lines = vec![
        ("AUC", measures.auc),
        ("Average precision", measures.average_precision),
        ("Brier score", measures.brier),
        ("  with no model", measures.no_model_brier),
    ];
    if !is_calibrated_here {
        lines.extend([
            ("Calibration slope", measures.calibration_slope),
            ("Calibration intercept", measures.calibration_intercept),
        ]);
        lines.extend(measures.observed_expected.map(|ratio| ("Observed / expected", ratio)));
    }
    lines.extend([
        ("Mean risk", measures.mean_risk),
        ("Observed risk", measures.observed_risk),
        ("Sensitivity", measures.sensitivity),
        ("Specificity", measures.specificity),
    ]);
    format!(
        "{}  {:<22}{threshold:>7.3}",
        lines.into_iter().map(line).collect::<String>(),
        "at the threshold"
    )
}

fn beside_members(
    name: &str,
    EnsembleAndMembers { ensemble, members, beaten }: EnsembleAndMembers,
) -> String {
    format!(
        "  {name}  ensemble {:.3} ± {:.3}, members {:.3} ± {:.3}; the ensemble beat {:.0}% of them",
        ensemble.mean,
        ensemble.sd,
        members.mean,
        members.sd,
        100.0 * beaten,
    )
}

fn trials(trials: &[Trial]) -> String {
    let line = |name: &str, decimals: usize, measure: fn(&Trial) -> f64| {
        let values = sorted(trials.iter().map(measure));
        let [low, median, high] = [0.0, 0.5, 1.0].map(|share| quantile(&values, share));
        format!("\n  {name:<22}{median:>7.decimals$}  ({low:.decimals$} to {high:.decimals$})")
    };
    let kept = trials.iter().filter(|trial| trial.kept).count();
    [
        format!("{} variants on one 75/25 split, median (range); {kept} kept", trials.len()),
        line("AUC", 3, |trial| trial.auc),
        line("MCC", 3, |trial| trial.mcc),
        line("False positives", 0, |trial| trial.false_positives as f64),
        line("Score", 3, |trial| trial.score),
    ]
    .concat()
}
