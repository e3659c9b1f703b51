//! The frame around the pages, and what is shown until the model is open.

use js_sys::Uint8Array;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::calculator::{CalculatorPage, ReportPage, follow_shared_links};
use crate::engine::Engine;
use crate::learn::LearnPage;
use crate::model::ModelPage;
use crate::route::Route;
use crate::session::{Session, Typed};
use crate::settings::{Settings, settings};
use crate::{host, ui, words};

#[component]
pub fn App() -> impl IntoView {
    Settings::provide();
    let (failure, engine) = (RwSignal::new(None), RwSignal::new(None::<Engine>));
    let (from_studio, openings) = (RwSignal::new(false), StoredValue::new(0));
    let (last_file, typed) = (StoredValue::new_local(None), StoredValue::new(None));
    let open = move |file: Option<Uint8Array>| {
        *openings.write_value() += 1;
        let this_opening = openings.get_value();
        from_studio.set(file.is_some());
        last_file.set_value(file.clone());
        failure.set(None);
        engine.write().take().into_iter().for_each(Engine::stop);
        spawn_local(async move {
            match (Engine::start(file, failure).await, openings.get_value() == this_opening) {
                (Ok(started), true) => engine.set(Some(started)),
                (Err(problem), true) => failure.set(Some(problem)),
                (outdated, false) => outdated.into_iter().for_each(Engine::stop),
            }
        });
    };
    host::on_show_model(open);
    // Studio keeps the model that was open before a reload.
    if host::shown_model().is_some() {
        host::load_studio()
    } else {
        open(None)
    }

    let fragment = ui::fragment();
    let route = Memo::new(move |_| Route::of(&fragment.read()));
    let in_studio = move || route.get() == Route::Studio;
    Effect::new(move |_| in_studio().then(host::load_studio));
    let content = move || match (failure.get(), engine.get()) {
        (Some(problem), _) => failed(&problem, move || open(last_file.get_value())),
        (None, Some(engine)) => view! { <Site engine typed route fragment /> }.into_any(),
        (None, None) => {
            view! { <p class="waiting" role="status">"Opening the model…"</p> }.into_any()
        }
    };
    let own_model = || {
        view! {
            <p class="own-model">"This is your model, kept on this device. "<a href=Route::Studio.href()>"Back to Studio"</a></p>
        }
    };
    let pages = [Route::Calculator, Route::Model, Route::Learn(0)]
        .into_iter()
        .chain(host::address("studio").map(|_| Route::Studio));
    let link = move |to: Route| {
        view! { <a href=to.href() aria-current=move || (route.get().name() == to.name()).then_some("page")>{to.name()}</a> }
    };
    let swapped = settings().swapped;
    view! {
        <header class="masthead">
            <span class="wordmark"><img src=host::icon() alt="" width="24" height="24" />"riskglass"</span>
            <nav aria-label="Pages">{pages.map(link).collect_view()}</nav>
            <span class="privacy">"Runs on this device only"</span>
        </header>
        <main class:swapped=move || swapped.get() == Some(true)>
            <div hidden=in_studio>{move || from_studio.get().then(own_model)}{content}</div>
            <div id="studio" hidden=move || !in_studio()></div>
        </main>
        <footer>
            <p><strong>{words::NOT_A_DEVICE}</strong>" "{words::PURPOSE}</p>
            <p hidden=in_studio>{move || engine.get().map(|engine| engine.model.card.about.credit.as_str())}</p>
        </footer>
    }
}

#[component]
fn Site(
    engine: Engine,
    typed: StoredValue<Option<Typed>>,
    route: Memo<Route>,
    fragment: ReadSignal<String>,
) -> impl IntoView {
    provide_context(Session::new(engine).resumed(typed));
    follow_shared_links(fragment);
    host::announce_ready();
    Effect::new(move |previous: Option<()>| {
        if route.get() == Route::Studio {
            return;
        }
        document().set_title(&format!(
            "{} · {} · riskglass",
            engine.model.card.heading(),
            route.get().name()
        ));
        if previous.is_some() {
            window().scroll_to_with_x_and_y(0.0, 0.0);
            ui::focus("page-title".into());
        }
    });
    move || match route.get() {
        Route::Calculator => view! { <CalculatorPage /> }.into_any(),
        Route::Report => view! { <ReportPage /> }.into_any(),
        Route::Studio => ().into_any(),
        Route::Model => view! { <ModelPage /> }.into_any(),
        Route::Learn(lesson) => view! { <LearnPage lesson /> }.into_any(),
    }
}

fn failed(problem: &str, try_again: impl Fn() + Send + Sync + 'static) -> AnyView {
    view! {
        <div class="card failure" role="alert">
            <h1>"The calculator cannot run"</h1>
            <p>{words::sentence(problem)}</p>
            {ui::controls::button("", "Try again", try_again)}
        </div>
    }
    .into_any()
}
