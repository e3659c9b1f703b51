//! What the page may ask the worker, which holds the model.
//!
//! The worker posts one message when it has started. It is then sent the model file's bytes,
//! which it answers with a [`Summary`], and after that any number of [`Question`]s, each an array of
//! its name and its value. Every answer is a `Result<_, String>`, and they come in the order of the questions.

pub mod lessons;
mod model;
mod patient;

use js_sys::{Array, Uint8Array};
use riskglass_core::{Calculator, Message};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::{Error, from_value, to_value};
use wasm_bindgen::prelude::*;

use lessons::{Coalitions, ExplainPatient, Filling, Maximum, Rarer};
pub use model::{AllEffects, ExplainSynthetic, Print, Summary};
pub use patient::{Assess, Members, MostUsefulNext, Opinions, OverTime, Refine, Row, Vary};

pub trait Question: Clone + PartialEq + Message + Send + Sync + 'static {
    type Answer: Serialize + DeserializeOwned + Clone + Send + Sync + 'static;

    fn answer(&self, calculator: &Calculator) -> Self::Answer;

    /// The time by which it asks for the risk, if that is not the model's own horizon.
    fn horizon(&self) -> Option<f64> {
        None
    }
}

type Handler = fn(JsValue, &Calculator) -> Result<JsValue, Error>;

riskglass_core::messages!(fn handler -> Handler = answer for [
    Assess, Refine, MostUsefulNext, Vary, Members, OverTime, AllEffects, Print, ExplainSynthetic,
    Coalitions, ExplainPatient, Filling, Maximum, Rarer,
]);

fn answer<Q: Question>(question: JsValue, calculator: &Calculator) -> Result<JsValue, Error> {
    let question: Q = from_value(question)?;
    let moved = question.horizon().map(|time| calculator.at(time)).transpose();
    to_value(
        &moved
            .map(|moved| question.answer(moved.as_ref().unwrap_or(calculator)))
            .map_err(|error| error.to_string()),
    )
}

/// Runs the worker.
pub fn start() {
    let mut calculator = None;
    riskglass_scope::answer_messages(move |message| Ok(reply(&mut calculator, message)?));
}

fn reply(calculator: &mut Option<Calculator>, message: JsValue) -> Result<JsValue, Error> {
    if let Some(bytes) = message.dyn_ref::<Uint8Array>() {
        let bytes = bytes.to_vec();
        let opened = Calculator::from_bytes(&bytes)
            .map(|opened| Summary::of(calculator.insert(opened), &bytes));
        return to_value(&opened.map_err(|error| error.to_string()));
    }
    let calculator = calculator.as_ref().ok_or_else(|| Error::new("no model is open"))?;
    let message = Array::from(&message);
    let handler = handler(&message.get(0).as_string().unwrap_or_default());
    handler.ok_or_else(|| Error::new("there is no such question"))?(message.get(1), calculator)
}
