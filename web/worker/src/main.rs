//! The calculator's worker.

use js_sys::Uint8Array;
use riskglass_core::Calculator;
use riskglass_features as _;
use riskglass_worker::{Request, Summary};
use serde_wasm_bindgen::{Error, Serializer, from_value, to_value};
use wasm_bindgen::prelude::*;

fn main() {
    let mut calculator = None;
    riskglass_worker::answer_messages(move |message| Ok(reply(&mut calculator, message)?));
}

fn reply(calculator: &mut Option<Calculator>, message: JsValue) -> Result<JsValue, Error> {
    if let Some(bytes) = message.dyn_ref::<Uint8Array>() {
        let bytes = bytes.to_vec();
        let opened = Calculator::from_bytes(&bytes)
            .map(|opened| Summary::of(calculator.insert(opened), &bytes));
        return to_value(&opened.map_err(|error| error.to_string()));
    }
    let calculator = calculator.as_ref().ok_or_else(|| Error::new("no model is open"))?;
    from_value::<Request>(message)?.answer(calculator, &Serializer::new())
}
