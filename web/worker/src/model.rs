//! Questions about the model as a whole.

use riskglass_core::effects::Effects;
use riskglass_core::model::file::fingerprint;
use riskglass_core::predictor::formula::Formula;
use riskglass_core::printed::{Printed, equation};
use riskglass_core::{Calculator, Card, Combine, Explanation, Input, Predictor, Scale};
use serde::{Deserialize, Serialize};

use crate::Question;

/// With more inputs than this, or with a network, kept rows or a stack, many patients would take long to explain in full.
const MAX_QUICK_INPUTS: usize = 16;
/// Enough for a dot in a swarm.
const ROUGH_SAMPLES: usize = 512;

/// All that the page knows of the model without asking.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub inputs: Vec<Input>,
    pub card: Card,
    pub threshold: f64,
    /// As [`riskglass_core::Model::describe`] gives it.
    pub description: String,
    pub members: usize,
    pub combine: Combine,
    /// Whether a blank is estimated from the other inputs, and not given its fill.
    pub imputes: bool,
    pub is_calibrated: bool,
    /// Whether a member is a stack of one base, and so has a calibration curve of its own.
    pub calibrates_within: bool,
    /// Whether the file holds training rows.
    pub holds_patients: bool,
    /// If not, its output must be called a score.
    pub gives_risk: bool,
    /// Whether its ranges allow for the size of its cohort.
    pub has_uncertainty: bool,
    pub has_equation: bool,
    /// The times that the reader may choose among. Empty if there is no choice.
    pub horizons: Vec<f64>,
    /// Its members that are formulas, which the page checks each patient against.
    pub formulas: Vec<Formula>,
    pub fingerprint: String,
    pub file_size: usize,
}

impl Summary {
    pub fn of(calculator: &Calculator, file: &[u8]) -> Self {
        let model = calculator.model();
        Self {
            inputs: model.inputs.clone(),
            card: model.card.clone(),
            threshold: model.threshold,
            description: model.describe(),
            members: model.members.len(),
            combine: model.combine,
            imputes: model.imputer.is_some(),
            is_calibrated: model.calibrator.is_some(),
            calibrates_within: (model.members.iter())
                .any(|member| matches!(member, Predictor::Stack(stack) if stack.bases.len() == 1)),
            gives_risk: model.gives_risk(),
            holds_patients: model.holds_patients(),
            has_uncertainty: model.uncertainty.is_some(),
            has_equation: equation(model).is_ok(),
            horizons: model.horizons(),
            formulas: model.formulas(),
            fingerprint: fingerprint(file),
            file_size: file.len(),
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct AllEffects;

impl Question for AllEffects {
    type Answer = Effects;

    fn answer(&self, calculator: &Calculator) -> Effects {
        calculator.effects()
    }
}

/// The equation, ratios and nomogram of a regression.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Print;

impl Question for Print {
    type Answer = Option<Printed>;

    fn answer(&self, calculator: &Calculator) -> Option<Printed> {
        Printed::of(calculator.model())
    }
}

/// Some of the synthetic patients, each with its explanation. Asking for a few at a time leaves
/// the worker free for other questions in between.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ExplainSynthetic {
    pub start: usize,
    pub count: usize,
}

impl Question for ExplainSynthetic {
    type Answer = Vec<(Vec<f64>, Explanation)>;

    fn answer(&self, calculator: &Calculator) -> Self::Answer {
        let explainer = calculator.explainer(Scale::Probability);
        let model = calculator.model();
        let is_slow = model.inputs.len() > MAX_QUICK_INPUTS
            || model.members.iter().any(|member| {
                matches!(
                    member,
                    Predictor::Network(_)
                        | Predictor::Instances(_)
                        | Predictor::Stack(_)
                        | Predictor::Hazards(_)
                        | Predictor::Formula(_)
                )
            });
        let explain = |row: Vec<f64>| {
            let explanation = explainer.explain(&row, is_slow.then_some(ROUGH_SAMPLES));
            (row, explanation)
        };
        calculator
            .synthetic_patients(self.start + self.count)
            .into_iter()
            .skip(self.start)
            .map(explain)
            .collect()
    }
}
