//! Where the worker and the model come from. Addresses are relative, so any folder can hold the site.

use js_sys::Uint8Array;
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Response, Worker};

const WORKER: &str = "worker.js";
const MODEL: &str = "support2.rgm";

pub fn start_worker() -> Result<Worker, JsValue> {
    Worker::new(WORKER)
}

pub async fn model_bytes() -> Result<Uint8Array, String> {
    let failed = |_| "the model could not be downloaded; check the connection".to_owned();
    let response: Response =
        JsFuture::from(window().fetch_with_str(MODEL)).await.map_err(failed)?.unchecked_into();
    if !response.ok() {
        return Err(format!("the server answered {} when asked for {MODEL}", response.status()));
    }
    Ok(Uint8Array::new(
        &JsFuture::from(response.array_buffer().map_err(failed)?).await.map_err(failed)?,
    ))
}
