//! A conversation with a worker, which answers each message with one, in order.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use js_sys::{Array, Function, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Event, MessageEvent, Worker};

use crate::host::{blob_url, download};

/// Follows the worker's script. The first message is its wasm, and a failed start is an error event.
const BOOTSTRAP: &str =
    "\nonmessage = ({ data }) => wasm_bindgen({ module_or_path: data }).catch(reportError);";

/// A worker's code. It runs from a blob, the only way that a page opened from disk can start it.
#[derive(Clone)]
pub struct Program {
    script_url: String,
    wasm: Uint8Array,
}

/// Dropping it ends the worker at once.
pub struct WorkerChannel {
    worker: Worker,
    /// How to deliver each awaited message, oldest first. `None` once the worker has failed.
    waiting: Rc<RefCell<Option<VecDeque<Function>>>>,
    _listener: Closure<dyn Fn(Event)>,
}

impl Program {
    /// The downloads start at once.
    pub fn load(script: &str, wasm: &str) -> impl Future<Output = Result<Self, String>> + use<> {
        let (script, wasm) = (download(script), download(wasm));
        async {
            let source = Array::of2(&script.await?.into(), &BOOTSTRAP.into());
            let script_url = blob_url(&source, "text/javascript")
                .ok_or("this browser would not start a worker")?;
            Ok(Self { script_url, wasm: wasm.await? })
        }
    }

    pub async fn start(&self) -> Option<WorkerChannel> {
        let worker = Worker::new(&self.script_url).ok()?;
        let waiting = Rc::new(RefCell::new(Some(VecDeque::<Function>::new())));
        let shared = waiting.clone();
        let listener = Closure::<dyn Fn(Event)>::new(move |event: Event| {
            event.prevent_default();
            let answer = event.dyn_ref::<MessageEvent>().map(MessageEvent::data);
            let answered = match answer {
                Some(_) => shared.borrow_mut().iter_mut().filter_map(VecDeque::pop_front).collect(),
                None => shared.take().unwrap_or_default(),
            };
            for resolve in answered {
                resolve.call1(&JsValue::NULL, answer.as_ref().unwrap_or(&JsValue::UNDEFINED)).ok();
            }
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        let channel = WorkerChannel { worker, waiting, _listener: listener };
        channel.send(&self.wasm).await?;
        Some(channel)
    }
}

impl WorkerChannel {
    pub fn is_alive(&self) -> bool {
        self.waiting.borrow().is_some()
    }

    /// `None` if the worker has failed.
    pub async fn send(&self, message: &JsValue) -> Option<JsValue> {
        self.waiting.borrow().as_ref()?;
        self.worker.post_message(message).ok()?;
        let answer = Promise::new(&mut |resolve, _| {
            for all in self.waiting.borrow_mut().iter_mut() {
                all.push_back(resolve.clone());
            }
        });
        JsFuture::from(answer).await.ok().filter(|answer| !answer.is_undefined())
    }
}

impl Drop for WorkerChannel {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}
