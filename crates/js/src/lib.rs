//! The wasm half of the npm package. `ts/` gives it names, types and defaults.

mod engine;
mod plan;

use riskglass_core::explain::MAX_SAMPLES;
use serde::Serialize;
use wasm_bindgen::prelude::*;

pub use engine::Engine;
pub use plan::Plan;

fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}

/// JavaScript would turn -1 into four billion on its way to a `usize`.
fn sample_count(samples: Option<f64>) -> Result<Option<usize>, JsError> {
    match samples {
        Some(count) if count.fract() != 0.0 || !(1.0..=MAX_SAMPLES as f64).contains(&count) => {
            Err(JsError::new(&format!("samples must be a whole number from 1 to {MAX_SAMPLES}")))
        }
        _ => Ok(samples.map(|count| count as usize)),
    }
}
