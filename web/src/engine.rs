//! The page's end of the conversation with the worker.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use js_sys::{Function, Promise};
use leptos::prelude::*;
use leptos::task::spawn_local;
use riskglass_worker::{Question, Request, Summary};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Event, MessageEvent, Worker};

use crate::host;

const STOPPED: &str = "the calculation engine stopped; reloading the page restarts it";

/// The open model, and the means of asking about it.
#[derive(Clone, Copy)]
pub struct Engine {
    pub model: &'static Summary,
    line: StoredValue<Rc<Line>, LocalStorage>,
    failure: RwSignal<Option<String>>,
}

struct Line {
    worker: Worker,
    /// How to deliver each awaited message, oldest first.
    waiting: Rc<RefCell<VecDeque<Function>>>,
}

impl Line {
    fn next_message(&self) -> JsFuture {
        Promise::new(&mut |resolve, _| self.waiting.borrow_mut().push_back(resolve)).into()
    }

    async fn send<T: DeserializeOwned>(&self, message: &JsValue) -> Result<T, String> {
        self.worker.post_message(message).map_err(|_| STOPPED)?;
        let answer = self.next_message().await.map_err(|_| STOPPED)?;
        serde_wasm_bindgen::from_value(answer).map_err(|_| STOPPED)?
    }
}

impl Engine {
    /// Any later fault is written to `failure`.
    pub async fn start(failure: RwSignal<Option<String>>) -> Result<Self, String> {
        let host::Parts { worker, wasm, model } = host::load().await?;
        let line = Line { worker, waiting: Rc::default() };
        let waiting = line.waiting.clone();
        let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            let resolve = waiting.borrow_mut().pop_front();
            resolve.map(|resolve| resolve.call1(&JsValue::NULL, &event.data()));
        });
        let on_error = Closure::<dyn Fn(Event)>::new(move |event: Event| {
            event.prevent_default();
            failure.set(Some(STOPPED.into()));
        });
        line.worker.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
        line.worker.set_onerror(Some(on_error.into_js_value().unchecked_ref()));

        line.worker.post_message(&wasm).map_err(|_| STOPPED)?;
        line.next_message().await.map_err(|_| STOPPED)?;
        let model = Box::leak(Box::new(line.send::<Summary>(&model).await?));
        Ok(Self { model, line: StoredValue::new_local(Rc::new(line)), failure })
    }

    pub async fn ask<Q: Question>(self, question: Q) -> Option<Q::Answer> {
        let message = serde_wasm_bindgen::to_value::<Request>(&question.into()).ok()?;
        let line = self.line.try_get_value()?;
        line.send(&message).await.map_err(|problem| self.failure.set(Some(problem))).ok()
    }

    /// Keeps an answer in step with a question. One is in flight at a time, so questions that
    /// are outdated while they wait are never asked.
    pub fn watch<Q: Question>(
        self,
        question: impl Fn() -> Option<Q> + Send + Sync + 'static,
    ) -> Watched<Q> {
        let watched =
            Watched { question: Memo::new(move |_| question()), answered: RwSignal::new(None) };
        let in_flight = RwSignal::new(false);
        Effect::new(move || match watched.question.get() {
            None => watched.answered.set(None),
            Some(question) if !in_flight.get() && watched.is_outdated() => {
                in_flight.set(true);
                spawn_local(async move {
                    let Some(answer) = self.ask(question.clone()).await else { return };
                    if watched
                        .question
                        .try_with_untracked(|current| current.as_ref() == Some(&question))
                        == Some(true)
                    {
                        watched.answered.set(Some((question, answer)));
                    }
                    in_flight.try_set(false);
                });
            }
            Some(_) => {}
        });
        watched
    }
}

pub struct Watched<Q: Question> {
    question: Memo<Option<Q>>,
    answered: RwSignal<Option<(Q, Q::Answer)>>,
}

impl<Q: Question> Clone for Watched<Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q: Question> Copy for Watched<Q> {}

impl<Q: Question> Watched<Q> {
    /// Looks at the latest answer, beside the question that it answers. `None` while there is no
    /// question.
    pub fn with<T>(&self, look: impl FnOnce(&Q, &Q::Answer) -> T) -> Option<T> {
        self.question.read().as_ref()?;
        self.answered.read().as_ref().map(|(question, answer)| look(question, answer))
    }

    /// Whether a newer answer is on its way.
    pub fn is_outdated(&self) -> bool {
        self.question
            .read()
            .as_ref()
            .is_some_and(|current| self.with(|asked, _| asked != current).unwrap_or(true))
    }
}
