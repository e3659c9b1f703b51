//! Turns a model of one class into a model of the other.

use riskglass_core::predictor::feature::Transform;
use riskglass_core::predictor::formula::Step;
use riskglass_core::predictor::trees::Node;
use riskglass_core::{Predictor, Scale};

/// Its risk becomes 1 less what it was. `predictor` is one that a reader here has given.
pub fn reverse(predictor: &mut Predictor) {
    let negate = |value: &mut f64| *value = -*value;
    match predictor {
        Predictor::Ebm(ebm) => {
            negate(&mut ebm.intercept);
            for term in &mut ebm.terms {
                term.scores = term.scores.iter().map(|score| -score).collect();
            }
        }
        Predictor::Linear(linear) => {
            negate(&mut linear.intercept);
            for term in &mut linear.terms {
                negate(&mut term.coefficient);
            }
        }
        Predictor::Trees(trees) => {
            trees.intercept = f64::from(trees.scale == Scale::Probability) - trees.intercept;
            for node in trees.trees.iter_mut().flatten() {
                if let Node::Leaf(value) = node {
                    negate(value);
                }
            }
        }
        Predictor::Network(network) => {
            if let Some(last) = network.layers.last_mut() {
                last.weights.iter_mut().flatten().chain(&mut last.biases).for_each(negate);
            }
        }
        Predictor::Formula(formula) => {
            let last = formula.steps.len() - 1;
            formula.steps.push(Step::Function(Transform::Multiply(-1.0), last));
            formula.steps.push(Step::Function(
                Transform::Add(f64::from(formula.scale == Scale::Probability)),
                last + 1,
            ));
        }
        Predictor::Instances(_) | Predictor::Stack(_) | Predictor::Hazards(_) => {
            unreachable!("no reader yields one")
        }
    }
}
