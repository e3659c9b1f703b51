//! The calculator's wording, the training settings, and the run.

pub mod settings;
pub mod wording;

use leptos::prelude::*;
use riskglass_core::text::{counted, sentence};
use riskglass_study::Recipe;
use riskglass_ui::fields::tick;
use riskglass_ui::{group, live, page_title, while_true};

use crate::app::Step;
use crate::parts::{action, afresh, card, describe, not_yet};
use crate::runner::Runner;
use crate::state::{Sheet, Studio, studio};

pub fn page() -> AnyView {
    let studio = studio();
    with_cohort(Step::Train, move |sheet| {
        let consent = Consent::new(move || studio.recipe.get());
        let start = start(
            "Train",
            move || consent.is_settled(),
            move || {
                studio.work.run(
                    "Training",
                    train(studio, studio.recipe.get_untracked(), consent.is_given()),
                )
            },
        );
        let cards = vec![
            card("Wording", vec![wording::form()]),
            card("Settings", vec![settings::form(), consent.view(), start]),
        ];
        (page_title("Train and validate", describe(sheet), ()), group("halves", cards)).into_any()
    })
}

/// A step that learns from the table, once its outcome is confirmed.
pub fn with_cohort(
    step: Step,
    page: impl Fn(&Sheet) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let studio = studio();
    let is_confirmed = Memo::new(move |_| studio.is_confirmed());
    afresh(move || {
        Some(match studio.cohort.get().filter(|_| is_confirmed.get()) {
            Some(sheet) => untrack(|| page(&sheet)),
            None => not_yet(step, "Review a table, and confirm its outcome.", Step::Review),
        })
    })
}

/// The cohort's size, and a button that waits until the guards have nothing against it.
pub fn start(
    label: &'static str,
    is_ready: impl Fn() -> bool + Send + Sync + 'static,
    act: impl Fn() + Send + Sync + 'static,
) -> AnyView {
    let studio = studio();
    let state = live("quiet", move || match studio.checked() {
        Some(Ok(checked)) if checked.leaks.is_empty() => {
            let candidates = counted(checked.candidates, "candidate");
            format!("{candidates}. {} {}", checked.size, checked.evidence.describe())
        }
        Some(Err(problem)) => sentence(&problem),
        _ => "The guards have found something. Go back to Review.".into(),
    });
    let is_clean =
        move || studio.checked().is_some_and(|checked| checked.is_ok_and(|it| it.leaks.is_empty()));
    (state, action("primary", label, move || is_clean() && is_ready(), act)).into_any()
}

pub async fn train(studio: Studio, recipe: Recipe, is_agreed: bool) -> Result<(), String> {
    let (runner, _) = Runner::start(studio, &recipe, riskglass_study::effort).await?;
    let model = runner.finish(riskglass_study::train(&recipe, runner.size, &runner)).await?;
    if model.holds_patients() && !is_agreed {
        return Err(
            "this model holds patients’ values, so it is not stored without your agreement".into(),
        );
    }
    studio.keep_trained(&model.to_bytes().map_err(|error| error.to_string())?, recipe).await?;
    Step::Evaluate.go();
    Ok(())
}

/// The user's leave to make a model that holds training rows. It is asked anew each time.
#[derive(Clone, Copy)]
pub struct Consent {
    is_needed: Memo<bool>,
    is_given: RwSignal<bool>,
}

impl Consent {
    pub fn new(recipe: impl Fn() -> Recipe + Send + Sync + 'static) -> Self {
        Self {
            is_needed: Memo::new(move |_| recipe().keeps_patients()),
            is_given: RwSignal::new(false),
        }
    }

    pub fn is_given(self) -> bool {
        self.is_given.get_untracked()
    }

    pub fn is_settled(self) -> bool {
        self.is_given.get() || !self.is_needed.get()
    }

    pub fn view(self) -> AnyView {
        let label = "This model keeps the values of the patients that it learns from. I agree to their being stored in this browser, and written into its file.";
        while_true(
            move || self.is_needed.get(),
            move || tick(label, move || self.is_given.get(), move |is| self.is_given.set(is)),
        )
    }
}
