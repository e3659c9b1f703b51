//! A worker's message loop.

use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

/// Says that the worker has started, and then answers each message. An error ends the conversation.
pub fn answer_messages(mut answer: impl FnMut(JsValue) -> Result<JsValue, JsValue> + 'static) {
    let scope = || js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>();
    let on_message = Closure::<dyn FnMut(MessageEvent) -> Result<(), JsValue>>::new(
        move |event: MessageEvent| scope().post_message(&answer(event.data())?),
    );
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    scope().post_message(&JsValue::NULL).unwrap_throw();
}
