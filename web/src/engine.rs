//! The page's end of the conversation with the worker.

use std::rc::Rc;

use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
use riskglass_ui::channel::{Program, WorkerChannel};
use riskglass_worker::{Question, Summary};
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;

use crate::host;

const STOPPED: &str =
    "the calculation engine stopped, perhaps for lack of memory. What you entered is kept";

/// The open model, and the means of asking about it.
#[derive(Clone, Copy)]
pub struct Engine {
    pub model: &'static Summary,
    channel: StoredValue<Rc<WorkerChannel>, LocalStorage>,
    failure: RwSignal<Option<String>>,
}

async fn send<T: DeserializeOwned>(
    channel: &WorkerChannel,
    message: &JsValue,
) -> Result<T, String> {
    serde_wasm_bindgen::from_value(channel.send(message).await.ok_or(STOPPED)?)
        .map_err(|_| STOPPED)?
}

impl Engine {
    /// Any later fault is written to `failure`.
    pub async fn start(
        file: impl Future<Output = Result<Uint8Array, String>>,
        failure: RwSignal<Option<String>>,
    ) -> Result<Self, String> {
        let [script, wasm] =
            ["worker-script", "worker-wasm"].map(|part| host::address(part).unwrap_or_default());
        let program = Program::load(&script, &wasm);
        let file = file.await?;
        let channel = program.await?.start().await.ok_or(STOPPED)?;
        let model = Box::leak(Box::new(send::<Summary>(&channel, &file).await?));
        Ok(Self { model, channel: StoredValue::new_local(Rc::new(channel)), failure })
    }

    /// Ends the worker, once it has answered what it was asked.
    pub fn stop(self) {
        self.channel.dispose();
    }

    pub fn is_stopped(self) -> bool {
        self.channel.is_disposed()
    }

    pub async fn ask<Q: Question>(self, question: Q) -> Option<Q::Answer> {
        let message = Array::of2(&Q::NAME.into(), &serde_wasm_bindgen::to_value(&question).ok()?);
        let channel = self.channel.try_get_value()?;
        send(&channel, &message).await.map_err(|problem| self.failure.set(Some(problem))).ok()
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

    /// Replaces the latest answer, if `better` has one to put in its place.
    pub fn amend(&self, better: impl FnOnce(&Q, &Q::Answer) -> Option<Q::Answer>) {
        self.answered.maybe_update(|answered| {
            let Some((question, answer)) = answered else { return false };
            better(question, answer).map(|better| *answer = better).is_some()
        });
    }

    /// Whether a newer answer is on its way.
    pub fn is_outdated(&self) -> bool {
        self.question
            .read()
            .as_ref()
            .is_some_and(|current| self.with(|asked, _| asked != current).unwrap_or(true))
    }
}
