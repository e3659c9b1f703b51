//! Kernel SHAP for a JavaScript function, which JavaScript evaluates itself.

use riskglass_core::explain::{BlackBox, DEFAULT_SAMPLES};
use riskglass_core::input::MAX_INPUTS;
use wasm_bindgen::prelude::*;

use crate::{sample_count, to_js};

#[wasm_bindgen]
pub struct Plan {
    inputs: usize,
    explainer: BlackBox,
}

#[wasm_bindgen]
impl Plan {
    /// `matters` has a 1 for each input that differs from some background row, and otherwise a 0.
    #[wasm_bindgen(constructor)]
    pub fn new(matters: &[u8], samples: Option<f64>) -> Result<Self, JsError> {
        let players: Vec<usize> = (0..matters.len()).filter(|&input| matters[input] == 1).collect();
        if players.len() > MAX_INPUTS {
            return Err(JsError::new(&format!("at most {MAX_INPUTS} inputs can be explained")));
        }
        let samples = sample_count(samples)?.unwrap_or(DEFAULT_SAMPLES);
        Ok(Self {
            inputs: matters.len(),
            explainer: BlackBox::new(matters.len(), players, samples),
        })
    }

    pub fn count(&self) -> usize {
        self.explainer.coalitions().count()
    }

    /// A 1 for each input that the coalition holds, and otherwise a 0.
    pub fn coalition(&self, index: usize) -> Vec<u8> {
        (0..self.inputs)
            .map(|input| self.explainer.coalitions().holds(index, input).into())
            .collect()
    }

    /// `worth` has a value for each coalition.
    pub fn explain(&self, worth: &[f64], base: f64, output: f64) -> Result<JsValue, JsError> {
        to_js(&self.explainer.explain(worth, base, output))
    }
}
