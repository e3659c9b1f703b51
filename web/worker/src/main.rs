//! The worker's message loop.

use js_sys::Uint8Array;
use riskglass_core::Calculator;
use riskglass_worker::{Request, Summary};
use serde_wasm_bindgen::{Error, Serializer, from_value, to_value};
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

fn main() {
    let scope = || js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>();
    let mut calculator = None;
    let on_message = Closure::<dyn FnMut(MessageEvent) -> Result<(), JsValue>>::new(
        move |event: MessageEvent| scope().post_message(&reply(&mut calculator, event.data())?),
    );
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    scope().post_message(&JsValue::NULL).unwrap_throw();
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
