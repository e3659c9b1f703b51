//! An optional step: who is included, how the groups differ, the blanks, selection and survival.

mod options;
mod selection;

use std::sync::Arc;

use leptos::prelude::*;
use riskglass_core::text::sentence;
use riskglass_report::cohort as findings;
use riskglass_studio_worker::exploring::{Explore, Explored, Topic};
use riskglass_study::Recipe;
use riskglass_study::cohort::grouping::Grouping;
use riskglass_study::explore::votes::Votes;
use riskglass_ui::controls::switch;
use riskglass_ui::{group, page_title, paragraph};

use crate::answered::Answered;
use crate::app::Step;
use crate::finding;
use crate::parts::{afresh, describe, link, not_yet, notes_list};
use crate::state::{Studio, studio};

#[derive(Clone, Copy)]
pub struct Exploring {
    tab: RwSignal<usize>,
    /// The variables of the multivariable model. With none, it has them all.
    adjust: RwSignal<Vec<String>>,
    /// The baseline table's groups, if they are not the outcome's.
    baseline_by: RwSignal<Option<String>>,
    grouping: RwSignal<Grouping>,
    times: RwSignal<Vec<f64>>,
    /// The last selection, and the recipe that it followed.
    votes: RwSignal<Option<Arc<(Recipe, Votes)>>>,
}

impl Exploring {
    pub fn new() -> Self {
        Self {
            tab: RwSignal::new(0),
            adjust: RwSignal::default(),
            baseline_by: RwSignal::new(None),
            grouping: RwSignal::default(),
            times: RwSignal::default(),
            votes: RwSignal::new(None),
        }
    }

    pub fn start_over(self) {
        self.adjust.set(Vec::new());
        self.grouping.set(Grouping::default());
        self.times.set(Vec::new());
        self.baseline_by.set(None);
        self.votes.set(None);
    }
}

pub fn page() -> AnyView {
    let studio = studio();
    afresh(move || {
        let (Some(sheet), Some(outline)) = (studio.cohort.get(), studio.outline()) else {
            return Some(not_yet(Step::Cohort, "Open a table first.", Step::Open));
        };
        let tab = studio.exploring.tab;
        let content = afresh(move || {
            let (tab, columns) = (tab.get(), &outline.columns);
            Some(untrack(|| group("stack", topic(studio, tab, columns))))
        });
        let tabs = switch(
            "Topic",
            &["Who is included", "Baseline table", "Missing data", "Selection", "Survival"],
            tab,
        );
        let (next, label) = if untrack(|| studio.is_confirmed()) {
            (Step::Train, "Go on to train")
        } else {
            (Step::Review, "Back to Review")
        };
        Some(
            (
                page_title(
                    "Know the cohort",
                    describe(&sheet),
                    link("button", label, &next.href()),
                ),
                group("stack", vec![tabs, content]),
            )
                .into_any(),
        )
    })
}

fn topic(studio: Studio, tab: usize, columns: &[String]) -> Vec<AnyView> {
    let (exploring, outcome) = (studio.exploring, studio.recipe.read().outcome.clone());
    let needs = |what: &str| {
        vec![group(
            "card empty stack",
            vec![
                paragraph("", format!("Choose {what} under Review.")),
                link("button", "Go to Review", &Step::Review.href()),
            ],
        )]
    };
    match tab {
        0 => vec![options::filters(), results(studio, || Topic::Flow)],
        2 => vec![options::missing(), results(studio, || Topic::Blanks)],
        _ if outcome.column.is_empty() => needs("the outcome"),
        1 => vec![
            options::baseline_groups(columns),
            options::adjust(columns),
            results(studio, move || Topic::Baseline {
                by: exploring.baseline_by.get(),
                adjust: exploring.adjust.get(),
            }),
        ],
        3 => selection::tab(),
        _ if outcome.time.is_empty() => needs("the follow-up time"),
        _ => vec![
            options::grouping(columns),
            results(studio, move || Topic::Survival(exploring.grouping.get())),
        ],
    }
}

/// The findings on a topic, kept in step with the recipe.
fn results(studio: Studio, topic: impl Fn() -> Topic + 'static) -> AnyView {
    let explored = Answered::new();
    explored.follow(studio, move || Some(Explore(studio.recipe.get(), topic())));
    let shown = move |explored: &Explored| {
        let (found, flow, warnings) = match explored {
            Explored::Flow(flow) => return finding::cards(vec![findings::flow(flow)]),
            Explored::Baseline(it) => (findings::baseline(it), &it.flow, &it.warnings),
            Explored::Blanks(it) => (findings::blanks(it), &it.flow, &it.warnings),
            Explored::Survival(it) => {
                (findings::survival(it, &studio.exploring.times.read()), &it.flow, &it.warnings)
            }
        };
        let notes = notes_list(&flow.remarks(warnings)).map(|notes| group("full", vec![notes]));
        (
            notes,
            if found.is_empty() {
                paragraph("card empty", "The candidates have no blanks.")
            } else {
                finding::cards(found)
            },
        )
            .into_any()
    };
    let content = afresh(move || {
        let problem = explored.problem().map(|problem| {
            view! { <p class="card problem" role="alert">{sentence(&problem)}</p> }.into_any()
        });
        problem
            .or_else(|| explored.with(shown))
            .or_else(|| Some(paragraph("card empty", "Working…")))
    });
    view! { <div class="findings" aria-busy=move || explored.is_awaited().to_string()>{content}</div> }.into_any()
}
