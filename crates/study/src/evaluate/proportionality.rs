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

const MAX_NAMED: usize = 2;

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
        let finding = |index: usize| {
            let drift = fitted.drift(&scores(&main_effect(&cause.predictor, index)))?;
            (drift.p < limit && drift.change.abs() > MIN_CHANGE)
                .then_some((&inputs[index], drift.change))
        };
        let findings: Vec<(&Input, f64)> = (0..inputs.len()).filter_map(finding).collect();
        let clause = |(verb, sign): (&str, f64)| {
            let own = findings.iter().filter(|(_, change)| change * sign > 0.0);
            Some(format!("{verb} for {}", some_labels(own.map(|(input, _)| *input).collect())?))
        };
        let clauses: Vec<String> =
            [("weakens", -1.0), ("grows", 1.0)].into_iter().filter_map(clause).collect();
        if !clauses.is_empty() {
            let whose = if ending == Ending::Event { "the event" } else { "the competing event" };
            cautions.push(format!(
                "Hazards are not proportional for {whose}: over time, the effect {}. The model uses each effect’s average.",
                clauses.join(", and ")
            ));
        }
    }
    cautions
}

/// The first few, which are the most important. The caution stands beside every result, so it is short.
fn some_labels(inputs: Vec<&Input>) -> Option<String> {
    let mut labels: Vec<String> = inputs.iter().map(|input| format!("“{}”", input.label)).collect();
    if labels.len() > MAX_NAMED + 1 {
        labels.splice(MAX_NAMED.., [format!("{} others", inputs.len() - MAX_NAMED)]);
    }
    let last = labels.pop()?;
    Some(if labels.is_empty() { last } else { format!("{} and {last}", labels.join(", ")) })
}

fn main_effect(predictor: &Predictor, input: usize) -> Predictor {
    if let Some(linear) = predictor.as_linear() {
        return Predictor::Linear(linear.main_effect(input));
    }
    let terms = predictor.as_ebm().into_iter().flat_map(|ebm| &ebm.terms);
    let own = terms.filter(|term| matches!(&term.axes[..], [only] if only.input == input));
    Predictor::Ebm(Ebm { intercept: 0.0, terms: own.cloned().collect() })
}
