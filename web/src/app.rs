//! The frame around the pages, and what is shown until the model is open.

use leptos::prelude::*;

use crate::calculator::{CalculatorPage, ReportPage, follow_shared_links};
use crate::catalogue::Catalogue;
use crate::engine::Engine;
use crate::learn::LearnPage;
use crate::model::ModelPage;
use crate::opener::{Opener, Source};
use crate::route::Route;
use crate::session::{Memory, Session};
use crate::settings::{Settings, settings};
use crate::{host, ui, words};

#[component]
pub fn App() -> impl IntoView {
    Settings::provide();
    let opener @ Opener { source, engine, failure, .. } = Opener::start();
    let (memory, catalogue) = (Memory::new(), ui::catalogue::exists().then(Catalogue::new));

    let fragment = ui::fragment();
    let route = Memo::new(move |_| Route::of(&fragment.read()));
    let in_studio = move || route.get() == Route::Studio;
    Effect::new(move |_| in_studio().then(host::load_studio));
    let shows_a_model = move || route.get().shows_a_model();
    let catalogue_page = ui::dynamic(move || {
        catalogue.filter(|_| route.get() == Route::Catalogue).map(|it| untrack(|| it.page()))
    });
    let content = move || match (failure.get(), engine.get()) {
        (Some(problem), _) => failed(&problem, move || opener.try_again()),
        (None, Some(engine)) => view! { <Site engine memory route fragment source /> }.into_any(),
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
        .chain(catalogue.map(|_| Route::Catalogue))
        .chain(host::address("studio").map(|_| Route::Studio));
    let link = move |to: Route| {
        view! { <a href=move || to.href() aria-current=move || (route.get().name() == to.name()).then_some("page")>{to.name()}</a> }
    };
    let swapped = settings().swapped;
    view! {
        <header class="masthead">
            <span class="wordmark"><img src=host::icon() alt="" width="24" height="24" />"riskglass"</span>
            <nav aria-label="Pages">{pages.map(link).collect_view()}</nav>
            {catalogue.map(|it| it.switcher(route))}
            <span class="privacy">"Runs on this device only"</span>
        </header>
        <main class:swapped=move || swapped.get() == Some(true)>
            <div hidden=move || !shows_a_model()>{move || (source.get() == Some(Source::Studio)).then(own_model)}{content}</div>
            {catalogue_page}
            <div id="studio" hidden=move || !in_studio()></div>
        </main>
        <footer>
            <p><strong>{words::NOT_A_DEVICE}</strong>" "{words::PURPOSE}</p>
            <p hidden=move || !shows_a_model()>{move || engine.get().map(|engine| engine.model.card.about.credit.as_str())}</p>
        </footer>
    }
}

#[component]
fn Site(
    engine: Engine,
    memory: Memory,
    source: RwSignal<Option<Source>>,
    route: Memo<Route>,
    fragment: ReadSignal<String>,
) -> impl IntoView {
    let id = match source.get_untracked() {
        Some(Source::Site(id)) => Some(&*id.leak()),
        _ => None,
    };
    provide_context(Session::new(engine, id, memory));
    follow_shared_links(fragment);
    host::announce_ready();
    Effect::new(move |previous: Option<()>| {
        if !route.get().shows_a_model() {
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
        Route::Catalogue | Route::Studio => ().into_any(),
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
