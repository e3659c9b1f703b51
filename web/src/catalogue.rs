//! The site's calculators: the switcher in the masthead, and the page that lists them.

use leptos::prelude::*;
use leptos::task::spawn_local;
use riskglass_core::model::Listing;

use crate::picker::{Found, Picker};
use crate::route::Route;
use crate::ui::controls::button;
use crate::ui::{self, dynamic, facts, group, host, live, page_title, paragraph};
use crate::words;

#[derive(Clone, Copy)]
pub struct Catalogue {
    /// Fetched only when they are wanted, so that the first load does not grow with them.
    listings: RwSignal<Option<Result<Vec<Listing>, String>>>,
    offline: RwSignal<Offline>,
}

#[derive(Clone, Copy, PartialEq)]
enum Offline {
    NotAsked,
    Keeping,
    Kept,
    Failed,
}

impl Catalogue {
    pub fn new() -> Self {
        let offline = RwSignal::new(Offline::NotAsked);
        host::on_kept_all(move |is_kept| {
            offline.set(if is_kept { Offline::Kept } else { Offline::Failed })
        });
        Self { listings: RwSignal::new(None), offline }
    }

    fn load(self) {
        if !matches!(*self.listings.read_untracked(), Some(Ok(_))) {
            self.listings.set(None);
            spawn_local(async move { self.listings.set(Some(ui::catalogue::listings().await)) });
        }
    }

    fn all(self) -> Vec<Listing> {
        self.listings.get().and_then(Result::ok).unwrap_or_default()
    }

    /// `None` once there is a list.
    fn delay(self) -> Option<String> {
        match &*self.listings.read() {
            None => Some("Loading the list…".into()),
            Some(Err(problem)) => Some(words::sentence(problem)),
            Some(Ok(_)) => None,
        }
    }

    pub fn switcher(self, route: Memo<Route>) -> AnyView {
        let search = move |query: String| {
            let query = query.to_lowercase();
            let found = |(index, it): (usize, Listing)| {
                let detail = words::dotted(&[&it.population, &it.source]);
                let text = [&*it.title, &detail, &it.moment, &it.id].join(" ").to_lowercase();
                let is_match = query.split_whitespace().all(|word| text.contains(word));
                is_match.then_some(Found { index, label: it.title, detail })
            };
            self.all().into_iter().enumerate().filter_map(found).collect()
        };
        let pick = move |index: usize| {
            let page = match route.get() {
                page @ (Route::Model | Route::Learn(_)) => page,
                _ => Route::Calculator,
            };
            window().location().set_hash(&page.href_for(Some(&self.all()[index].id))).ok();
        };
        let picker = Picker {
            id: "switch",
            label: "Find a calculator",
            list_label: "Calculators",
            no_match: Signal::derive(move || {
                self.delay().unwrap_or("No calculator matches.".into())
            }),
            search: Callback::new(search),
            prepare: Callback::new(move |()| self.load()),
            pick: Callback::new(pick),
        };
        picker.view()
    }

    pub fn page(self) -> AnyView {
        self.load();
        document().set_title("Catalogue · riskglass");
        window().scroll_to_with_x_and_y(0.0, 0.0);
        ui::focus("page-title".into());
        let list = move || {
            Some(match self.delay() {
                Some(delay) => paragraph("card empty", delay),
                None => group("gallery catalogue", self.all().into_iter().map(entry).collect()),
            })
        };
        let subtitle = "Enter a patient once. A value goes with you to each calculator that measures the same thing.";
        let offline = host::address("offline").map(|_| self.offline_control());
        (page_title("Calculators", subtitle.into(), offline), dynamic(list)).into_any()
    }

    fn offline_control(self) -> AnyView {
        let keep = move || {
            self.offline.set(Offline::Keeping);
            host::keep_all_offline();
        };
        let status = move || {
            match self.offline.get() {
                Offline::NotAsked => "",
                Offline::Keeping => "Downloading…",
                Offline::Kept => "All of them work offline on this device.",
                Offline::Failed => "They could not all be kept. That needs a connection, and a site that uses HTTPS.",
            }
            .into()
        };
        group("options", vec![live("quiet", status), button("", "Keep all offline", keep)])
    }
}

fn entry(listing: Listing) -> AnyView {
    let tested = match &listing.tests_elsewhere[..] {
        [] => "No test on another cohort is recorded here.".into(),
        tests => tests.join(" "),
    };
    let facts = facts(vec![
        ("For", listing.population),
        ("When", listing.moment),
        ("Source", listing.source),
        ("Validated", tested),
    ]);
    view! {
        <article class="card" aria-label=listing.title.clone()>
            <h2><a href=Route::Calculator.href_for(Some(&listing.id))>{listing.title.clone()}</a></h2>
            {facts}
        </article>
    }
    .into_any()
}
