//! The steps, and the frame around them.

use leptos::ev;
use leptos::prelude::*;
use riskglass_studio_worker::tables::Purpose;
use riskglass_ui::settings::Settings;
use riskglass_ui::{host, while_true};

use crate::state::Studio;
use crate::{apply, cohort, compare, evaluate, import, open, publish, review, train};

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Open,
    Review,
    Cohort,
    Compare,
    /// Or, with another library's model in hand, import.
    Train,
    Evaluate,
    Publish,
    Use,
}

impl Step {
    const ALL: [Self; 8] = [
        Self::Open,
        Self::Review,
        Self::Cohort,
        Self::Compare,
        Self::Train,
        Self::Evaluate,
        Self::Publish,
        Self::Use,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::Review => "Review",
            Self::Cohort => "Cohort",
            Self::Compare => "Compare",
            Self::Train => "Train",
            Self::Evaluate => "Evaluate",
            Self::Publish => "Publish",
            Self::Use => "Use",
        }
    }

    pub fn href(self) -> String {
        format!("#/studio/{}", self.name().to_lowercase())
    }

    /// Turns to this step. Someone who has left for another page meanwhile finds it on their return.
    pub fn go(self) {
        let location = window().location();
        if location.hash().is_ok_and(|fragment| is_studio(&fragment)) {
            location.set_hash(&self.href()).ok();
        } else {
            STEP.with(|step| step.set(self));
        }
    }
}

thread_local! {
    static STEP: ArcRwSignal<Step> = ArcRwSignal::new(Step::Open);
}

fn is_studio(fragment: &str) -> bool {
    fragment.trim_start_matches(['#', '/']).starts_with("studio")
}

#[component]
pub fn App() -> impl IntoView {
    Settings::provide();
    let studio = Studio::new();
    provide_context(studio);
    studio.work.run("Starting", async move {
        studio.reopen_model().await?;
        studio.listings.set(riskglass_ui::catalogue::listings().await.unwrap_or_default());
        studio.session_worker().channel().await?;
        host::announce_ready();
        Ok(())
    });

    // A bare `#/studio` returns to the step that was left.
    let (fragment, left) =
        (riskglass_ui::fragment(), STEP.with(|step| RwSignal::from(step.clone())));
    let step = Memo::new(move |_| {
        Step::ALL
            .into_iter()
            .find(|step| step.href() == *fragment.read())
            .unwrap_or_else(|| left.get())
    });
    let is_shown = move || is_studio(&fragment.read());
    Effect::new(move || {
        if is_shown() {
            *left.write_untracked() = step.get();
            document().set_title(&format!("{} · Studio · riskglass", step.get().name()));
            window().scroll_to_with_x_and_y(0.0, 0.0);
            riskglass_ui::focus("page-title".into());
        }
    });

    window_event_listener(ev::beforeunload, move |event| {
        if studio.work.is_long() || studio.comparing.has_results() {
            event.prevent_default();
        }
    });
    // Left to itself, the browser would replace the page with a dropped file.
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event| {
        let files = event.data_transfer().and_then(|transfer| transfer.files());
        if files.as_ref().is_some_and(|files| files.length() > 0) {
            event.prevent_default();
        }
        if untrack(is_shown) {
            studio.open_files(
                files,
                if step.get_untracked() == Step::Use { Purpose::Apply } else { Purpose::Learn },
            );
        }
    });
    while_true(is_shown, move || frame(studio, step))
}

fn frame(studio: Studio, step: Memo<Step>) -> AnyView {
    let link = move |to: Step| {
        view! {
            <li><a href=to.href() aria-current=move || (step.get() == to).then_some("step") on:click=move |_| studio.work.clear_messages()>
                {move || if to == Step::Train && studio.importing.is_under_way() { "Import" } else { to.name() }}
            </a></li>
        }
    };
    let is_importing = Memo::new(move |_| studio.importing.is_under_way());
    let page = move || {
        let build = match step.get() {
            Step::Open => open::page,
            Step::Review => review::page,
            Step::Cohort => cohort::page,
            Step::Compare => compare::page,
            Step::Train if is_importing.get() => import::page,
            Step::Train => train::page,
            Step::Evaluate => evaluate::page,
            Step::Publish => publish::page,
            Step::Use => apply::page,
        };
        Some(untrack(build))
    };
    view! {
        <div class="studio">
            <nav class="steps" aria-label="Steps"><ol>{Step::ALL.map(link)}</ol></nav>
            {studio.work.view()}
            {crate::parts::afresh(page)}
        </div>
    }
    .into_any()
}
