//! How many coalitions an explanation can afford. The costs are rough nanoseconds of native code.
//! They come from a model's size and not from a clock, so that every device samples alike.

use super::mixed::instance_scorer::GROUP;
use crate::predictor::Predictor;
use crate::predictor::instances::Instances;

/// For each background row. With the usual 25, it is under half a second in all.
const BUDGET: f64 = 1e7;
/// Fewer would say too little, whatever they cost.
const MIN_COALITIONS: usize = 256;

pub(super) fn affordable_coalitions(members: &[Predictor]) -> usize {
    ((BUDGET / members.iter().map(of_coalition).sum::<f64>().max(1.0)) as usize).max(MIN_COALITIONS)
}

/// Sums and networks are quick enough at the usual limits.
fn of_coalition(predictor: &Predictor) -> f64 {
    match predictor {
        Predictor::Instances(instances) => of_stored_rows(instances, GROUP),
        Predictor::Stack(stack) => {
            stack.bases.iter().map(of_coalition).sum::<f64>() + of_row(&stack.combiner)
        }
        Predictor::Formula(formula) => 10.0 * formula.steps.len() as f64,
        _ => 0.0,
    }
}

fn of_row(predictor: &Predictor) -> f64 {
    let (parts, each) = match predictor {
        Predictor::Ebm(ebm) => (ebm.terms.len(), 10.0),
        Predictor::Trees(trees) => {
            (trees.trees.iter().map(|tree| tree.len().max(1).ilog2() as usize + 1).sum(), 2.0)
        }
        Predictor::Linear(linear) => (linear.terms.len(), 10.0),
        Predictor::Network(network) => {
            let units = network.layers.iter().flat_map(|layer| &layer.weights);
            (units.map(|weights| weights.len() + 40).sum(), 0.5)
        }
        Predictor::Instances(instances) => return of_stored_rows(instances, 1),
        Predictor::Hazards(hazards) => (hazards.times.len(), 50.0),
        Predictor::Formula(formula) => (formula.steps.len(), 10.0),
        Predictor::Stack(stack) => {
            return stack.bases.iter().chain([&stack.combiner]).map(of_row).sum();
        }
    };
    parts as f64 * each
}

/// Features are measured `together` at a time.
fn of_stored_rows(instances: &Instances, together: usize) -> f64 {
    instances.rows.len() as f64 * (0.7 + 0.04 * (instances.features.len() / together) as f64)
}
