//! The one thing that Studio is busy with, and what it has to say afterwards.

use futures::FutureExt;
use futures::future::RemoteHandle;
use leptos::prelude::*;
use leptos::task::spawn_local;
use riskglass_core::text::{counted, sentence};
use riskglass_ui::controls::button;
use riskglass_ui::{bullets, dynamic, group, while_true};

/// Before this share is done, the time left is a guess.
const MIN_FOR_ESTIMATE: f64 = 0.03;

#[derive(Clone, Copy)]
pub struct Work {
    label: RwSignal<Option<String>>,
    /// Only work that measures itself can be cancelled.
    progress: RwSignal<Option<Progress>>,
    running: StoredValue<Option<RemoteHandle<()>>, LocalStorage>,
    problem: RwSignal<Option<String>>,
    notes: RwSignal<Vec<String>>,
}

#[derive(Clone, Copy)]
struct Progress {
    done: usize,
    total: usize,
    /// In milliseconds.
    started: f64,
}

impl Work {
    pub fn new() -> Self {
        Self {
            label: RwSignal::new(None),
            progress: RwSignal::new(None),
            running: StoredValue::new_local(None),
            problem: RwSignal::new(None),
            notes: RwSignal::default(),
        }
    }

    pub fn is_busy(self) -> bool {
        self.label.read().is_some()
    }

    /// Whether it is long work, which a reload would lose.
    pub fn is_long(self) -> bool {
        self.progress.read_untracked().is_some()
    }

    /// Starts `work`, unless other work is under way. Its error is shown to the user.
    pub fn run(self, label: &str, work: impl Future<Output = Result<(), String>> + 'static) {
        if let Some(current) = self.label.get_untracked() {
            return self.problem.set(Some(format!(
                "Studio is still {}; wait for that, or cancel it",
                current.to_lowercase()
            )));
        }
        self.clear_messages();
        self.label.set(Some(label.into()));
        let work = async move {
            self.problem.set(work.await.err());
            self.finish();
        };
        let (work, handle) = work.remote_handle();
        self.running.set_value(Some(handle));
        spawn_local(work);
    }

    pub fn measure(self, total: usize) {
        self.progress.set(Some(Progress { done: 0, total, started: js_sys::Date::now() }));
    }

    pub fn advance(self, steps: usize) {
        for progress in self.progress.write().iter_mut() {
            progress.done += steps;
        }
    }

    /// What is left of the work must not be cut short.
    pub fn settle(self) {
        self.progress.set(None);
    }

    pub fn note(self, note: String) {
        let note = sentence(&note);
        if !self.notes.read_untracked().contains(&note) {
            self.notes.write().push(note);
        }
    }

    pub fn clear_messages(self) {
        self.problem.set(None);
        self.notes.set(Vec::new());
    }

    fn finish(self) {
        self.label.set(None);
        self.settle();
    }

    fn cancel(self) {
        self.running.set_value(None);
        self.finish();
        self.note("cancelled. Your settings are as you left them".into());
    }

    pub fn view(self) -> AnyView {
        let share = move || self.progress.get().map(|it| it.done as f64 / it.total.max(1) as f64);
        let bar = move || {
            view! {
                <div class="card busy">
                    <strong>{move || self.label.get()}"…"</strong>
                    <progress aria-label=move || self.label.get() value=share></progress>
                    <span class="quiet">{move || self.progress.get().map(time_left)}</span>
                    {while_true(move || share().is_some(), move || button("", "Cancel", move || self.cancel()))}
                </div>
            }
            .into_any()
        };
        let problem = move || {
            self.problem.get().map(
                |problem| view! { <p class="card problem" role="alert">{sentence(&problem)}</p> },
            )
        };
        let notes = move || {
            (!self.notes.read().is_empty())
                .then(|| group("card note", vec![bullets(&self.notes.read())]))
        };
        view! {
            <div class="messages">
                {while_true(move || self.is_busy(), bar)}
                {problem}
                <div aria-live="polite">{dynamic(notes)}</div>
            </div>
        }
        .into_any()
    }
}

fn time_left(Progress { done, total, started }: Progress) -> String {
    let share = done as f64 / total.max(1) as f64;
    let seconds =
        ((js_sys::Date::now() - started) / 1000.0 * (1.0 - share) / share).ceil() as usize;
    let left = match seconds {
        _ if share < MIN_FOR_ESTIMATE => "working out the time left".into(),
        0 => "finishing".into(),
        1..90 => format!("about {} left", counted(seconds, "second")),
        _ => format!("about {} left", counted(seconds.div_ceil(60), "minute")),
    };
    format!("{:.0}%, {left}", (100.0 * share).floor())
}
