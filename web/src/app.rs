//! The frame around the page, and what is shown until the model is open.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::calculator::CalculatorPage;
use crate::chart::Display;
use crate::engine::Engine;
use crate::words;

#[component]
pub fn App() -> impl IntoView {
    Display::provide();
    let failure = RwSignal::new(None);
    let engine = RwSignal::new(None);
    spawn_local(async move {
        match Engine::start(failure).await {
            Ok(started) => engine.set(Some(started)),
            Err(problem) => failure.set(Some(problem)),
        }
    });
    let content = move || match (failure.get(), engine.get()) {
        (Some(problem), _) => view! { <Failure problem /> }.into_any(),
        (None, Some(engine)) => view! { <Site engine /> }.into_any(),
        (None, None) => {
            view! { <p class="waiting" role="status">"Opening the model…"</p> }.into_any()
        }
    };
    view! {
        <header class="masthead">
            <span class="wordmark"><img src="icon.svg" alt="" width="24" height="24" />"riskglass"</span>
            <span class="privacy">"Runs on this device only"</span>
        </header>
        <main>{content}</main>
        <footer>
            <p>
                <strong>"Not a medical device."</strong>
                " For education and research; it must not decide anyone’s care."
            </p>
            {move || engine.get().map(|engine| view! { <p>{engine.model.card.about.credit.as_str()}</p> })}
        </footer>
    }
}

#[component]
fn Site(engine: Engine) -> impl IntoView {
    provide_context(engine);
    let title = engine.model.card.about.title.as_str();
    document().set_title(&format!("{title} · riskglass"));
    view! {
        <div class="title">
            <h1>{title}</h1>
            <p>{words::setting(engine.model)}</p>
        </div>
        <CalculatorPage />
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
