use leptos::prelude::*;
use leptos::task::spawn_local;
use riskglass_studio_worker::Task;

use crate::state::Studio;

/// The session worker's latest answer to a question that changes as the user edits.
pub struct Answered<A: 'static> {
    latest: RwSignal<Option<Result<A, String>>>,
    is_awaited: RwSignal<bool>,
}

impl<A> Clone for Answered<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Answered<A> {}

impl<A: Send + Sync> Answered<A> {
    pub fn new() -> Self {
        Self { latest: RwSignal::new(None), is_awaited: RwSignal::new(false) }
    }

    /// Asks whenever a signal that `question` reads has changed, one question at a time.
    pub fn follow<T: Task<Answer = A> + 'static>(
        self,
        studio: Studio,
        question: impl Fn() -> Option<T> + 'static,
    ) {
        let (sender, questions) = async_channel::bounded(1);
        Effect::new(move || {
            self.is_awaited.set(true);
            sender.force_send(question()).ok();
        });
        spawn_local(async move {
            while let Ok(question) = questions.recv().await {
                let answered = match question {
                    Some(question) => Some(studio.session_worker().ask(question).await),
                    None => None,
                };
                if questions.is_empty() {
                    self.latest.set(answered);
                    self.is_awaited.set(false);
                }
            }
        });
    }

    /// The answer is about something else now, and must not be shown.
    pub fn forget(self) {
        self.latest.set(None);
    }

    pub fn is_awaited(self) -> bool {
        self.is_awaited.get()
    }

    pub fn with<T>(self, look: impl FnOnce(&A) -> T) -> Option<T> {
        self.latest.read().as_ref()?.as_ref().ok().map(look)
    }

    pub fn problem(self) -> Option<String> {
        self.latest.read().as_ref()?.as_ref().err().cloned()
    }
}
