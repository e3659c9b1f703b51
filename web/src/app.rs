//! The frame around the pages, and what is shown until the model is open.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::calculator::{CalculatorPage, ReportPage, follow_shared_links};
use crate::engine::Engine;
use crate::learn::LearnPage;
use crate::model::ModelPage;
use crate::route::{self, Route};
use crate::session::Session;
use crate::settings::{Settings, settings};
use crate::{host, ui, words};

#[component]
pub fn App() -> impl IntoView {
    Settings::provide();
    let (failure, engine) = (RwSignal::new(None), RwSignal::new(None));
    spawn_local(async move {
        match Engine::start(failure).await {
            Ok(started) => engine.set(Some(started)),
            Err(problem) => failure.set(Some(problem)),
        }
    });
    let fragment = route::fragment();
    let route = Memo::new(move |_| Route::of(&fragment.read()));
    let content = move || match (failure.get(), engine.get()) {
        (Some(problem), _) => view! { <Failure problem /> }.into_any(),
        (None, Some(engine)) => view! { <Site engine route fragment /> }.into_any(),
        (None, None) => {
            view! { <p class="waiting" role="status">"Opening the model…"</p> }.into_any()
        }
    };
    let link = move |to: Route| {
        view! { <a href=to.href() aria-current=move || (route.get().name() == to.name()).then_some("page")>{to.name()}</a> }
    };
    let swapped = settings().swapped;
    view! {
        <header class="masthead">
            <span class="wordmark"><img src="icon.svg" alt="" width="24" height="24" />"riskglass"</span>
            <nav aria-label="Pages">{[Route::Calculator, Route::Model, Route::Learn(0)].map(link)}</nav>
            <span class="privacy">"Runs on this device only"</span>
        </header>
        <main class:swapped=move || swapped.get() == Some(true)>{content}</main>
        <footer>
            <p><strong>{words::NOT_A_DEVICE}</strong>" "{words::PURPOSE}</p>
            <p>{move || engine.get().map(|engine| engine.model.card.about.credit.as_str())}</p>
        </footer>
    }
}

#[component]
fn Site(engine: Engine, route: Memo<Route>, fragment: ReadSignal<String>) -> impl IntoView {
    provide_context(Session::new(engine));
    let link_notes = follow_shared_links(fragment);
    host::announce_ready();
    Effect::new(move |previous: Option<()>| {
        document().set_title(&format!(
            "{} · {} · riskglass",
            engine.model.card.about.title,
            route.get().name()
        ));
        if previous.is_some() {
            window().scroll_to_with_x_and_y(0.0, 0.0);
            ui::focus("page-title".into());
        }
    });
    move || match route.get() {
        Route::Calculator => view! { <CalculatorPage link_notes /> }.into_any(),
        Route::Report => view! { <ReportPage /> }.into_any(),
        Route::Model => view! { <ModelPage /> }.into_any(),
        Route::Learn(lesson) => view! { <LearnPage lesson /> }.into_any(),
    }
}

#[component]
fn Failure(problem: String) -> impl IntoView {
    view! {
        <div class="card failure" role="alert">
            <h1>"The calculator cannot run"</h1>
            <p>{words::sentence(&problem)}</p>
            <button on:click=|_| drop(window().location().reload())>"Reload"</button>
        </div>
    }
}
