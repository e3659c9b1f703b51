//! Finds inputs whose effect on a hazard changes over the follow-up.

use ndarray::ArrayView2;
use riskglass_core::predictor::ebm::Ebm;
use riskglass_core::predictor::hazards::Hazards;
use riskglass_core::{Input, Predictor};
use riskglass_learn::hazards::History;
use riskglass_stats::survival::Ending;

/// The chance of any false alarm.
const SIGNIFICANCE: f64 = 0.05;
/// A change of less than this share of the effect is not worth a caution, however sure it is.
const MIN_CHANGE: f64 = 0.5;

/// A caution for each cause whose hazards are not proportional. `rows` has no blanks.
pub(crate) fn cautions(
    hazards: &Hazards,
    inputs: &[Input],
    rows: ArrayView2<f64>,
    history: &History,
) -> Vec<String> {
    let rows: Vec<Vec<f64>> = rows.rows().into_iter().map(|row| row.to_vec()).collect();
    let scores =
        |predictor: &Predictor| rows.iter().map(|row| predictor.log_odds(row)).collect::<Vec<_>>();
    let limit = SIGNIFICANCE / (inputs.len() * history.causes().len()) as f64;
    let mut cautions = Vec::new();
    for (cause, ending) in hazards.causes().zip(history.causes()) {
        let sets = history.risk_sets(ending);
        let fitted = sets.at(scores(&cause.predictor));
        let finding = |(index, input): (usize, &Input)| {
            let drift = fitted.drift(&scores(&main_effect(&cause.predictor, index)))?;
            let direction = if drift.change < 0.0 { "weakens" } else { "grows" };
            (drift.p < limit && drift.change.abs() > MIN_CHANGE)
                .then(|| format!("the effect of “{}” {direction}", input.label))
        };
        let findings: Vec<String> = inputs.iter().enumerate().filter_map(finding).collect();
        if !findings.is_empty() {
            let whose = if ending == Ending::Event { "the event" } else { "the competing event" };
            cautions.push(format!(
                "Hazards are not proportional for {whose}: over time, {}. The model uses each effect’s average over the follow-up.",
                findings.join(", and ")
            ));
        }
    }
    cautions
}

fn main_effect(predictor: &Predictor, input: usize) -> Predictor {
    if let Some(linear) = predictor.as_linear() {
        return Predictor::Linear(linear.main_effect(input));
    }
    let terms = predictor.as_ebm().into_iter().flat_map(|ebm| &ebm.terms);
    let own = terms.filter(|term| matches!(&term.axes[..], [only] if only.input == input));
    Predictor::Ebm(Ebm { intercept: 0.0, terms: own.cloned().collect() })
}
