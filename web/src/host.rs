//! Where the worker and the model come from. Addresses are relative, so any folder can hold the site.

use js_sys::{Array, Uint8Array};
use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, Event, RequestCache, RequestInit, Response, Url, Worker};

const WORKER_SCRIPT: &str = "riskglass-worker.js";
const WORKER_WASM: &str = "riskglass-worker_bg.wasm";
const MODEL: &str = "support2.rgm";
/// Follows the worker's script. The first message is its wasm, and a failed start is an error event.
const BOOTSTRAP: &str =
    "\nonmessage = ({ data }) => wasm_bindgen({ module_or_path: data }).catch(reportError);";

pub struct Parts {
    /// It starts when it is sent `wasm`.
    pub worker: Worker,
    pub wasm: Uint8Array,
    pub model: Uint8Array,
}

pub async fn load() -> Result<Parts, String> {
    let (script, wasm, model) = (download(WORKER_SCRIPT), download(WORKER_WASM), download(MODEL));
    let source = Array::of2(&script.await?.into(), &BOOTSTRAP.into());
    let worker = blob_url(&source, "text/javascript").and_then(|url| Worker::new(&url));
    Ok(Parts {
        worker: worker.map_err(|_| "this browser would not start a worker")?,
        wasm: wasm.await?,
        model: model.await?,
    })
}

/// Tells `start.js` that this deployment works, so that it may be kept for use offline.
pub fn announce_ready() {
    Event::new("riskglass-ready").and_then(|event| window().dispatch_event(&event)).ok();
}

pub fn blob_url(parts: &Array, media_type: &str) -> Result<String, JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Url::create_object_url_with_blob(&Blob::new_with_u8_array_sequence_and_options(
        parts, &options,
    )?)
}

/// Starts at once. These names stay the same between deployments, so the host is always asked
/// whether a cached copy is current.
fn download(name: &'static str) -> impl Future<Output = Result<Uint8Array, String>> {
    let options = RequestInit::new();
    options.set_cache(RequestCache::NoCache);
    let request = JsFuture::from(window().fetch_with_str_and_init(name, &options));
    async move {
        let failed = |_| format!("the file {name} could not be downloaded; check the connection");
        let response: Response = request.await.map_err(failed)?.unchecked_into();
        if !response.ok() {
            return Err(format!("the server answered {} when asked for {name}", response.status()));
        }
        Ok(Uint8Array::new(
            &JsFuture::from(response.array_buffer().map_err(failed)?).await.map_err(failed)?,
        ))
    }
}
