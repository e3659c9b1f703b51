//! An optional step: several models on the same splits, and a calculator from any of them.

mod models;
mod results;

use std::sync::Arc;

use leptos::prelude::*;
use riskglass_study::Recipe;
use riskglass_study::compare::stability::Stability;
use riskglass_study::compare::{Comparison, compare, effort};
use riskglass_study::recipe::{COMPARISONS, Inputs};
use riskglass_ui::fields::choice;
use riskglass_ui::{group, live, page_title};

use crate::app::Step;
use crate::parts::{card, describe, link};
use crate::runner::Runner;
use crate::state::{Studio, studio};
use crate::train::settings::{menu, threshold, validation};
use crate::train::{start, with_cohort};

#[derive(Clone, Copy)]
pub struct Comparing {
    /// The last comparison, as far as it got, and the recipe that it followed.
    results: RwSignal<Option<Arc<(Recipe, Comparison)>>>,
    /// The model to go on with. `None` follows the recommendation.
    chosen: RwSignal<Option<String>>,
    /// Of the model with that name.
    stability: RwSignal<Option<Arc<(String, Stability)>>>,
}

impl Comparing {
    pub fn new() -> Self {
        Self {
            results: RwSignal::new(None),
            chosen: RwSignal::new(None),
            stability: RwSignal::new(None),
        }
    }

    /// They are not stored, so a reload would lose them.
    pub fn has_results(self) -> bool {
        self.results.read_untracked().is_some()
    }

    pub fn start_over(self) {
        self.results.set(None);
        self.chosen.set(None);
        self.stability.set(None);
    }
}

pub fn page() -> AnyView {
    let studio = studio();
    with_cohort(Step::Compare, move |sheet| {
        let inputs_name = |inputs| {
            ["All candidates", "The selected", "Both the selected and all candidates"]
                [inputs as usize]
                .into()
        };
        let settings = vec![
            named_recipes(studio),
            group(
                "form",
                vec![
                    menu(
                        studio,
                        "Inputs",
                        &[Inputs::All, Inputs::Selected, Inputs::Both],
                        inputs_name,
                        |recipe| &mut recipe.compare.inputs,
                    ),
                    validation(studio),
                    threshold(studio),
                ],
            ),
            start("Compare", || true, move || studio.work.run("Comparing", run(studio))),
        ];
        let setup = group(
            "review reversed",
            vec![card("Models", models::list(studio)), card("Settings", settings)],
        );
        let title = page_title(
            "Compare models",
            describe(sheet),
            link("button", "Go on to train", &Step::Train.href()),
        );
        (title, group("stack", vec![setup, results::view(studio)])).into_any()
    })
}

/// A menu that shows which built-in recipe has these methods, if any has.
fn named_recipes(studio: Studio) -> AnyView {
    let with_methods_of = |name: &str, mut recipe: Recipe| {
        recipe.take_methods(Recipe::named(name).unwrap_or_default());
        recipe
    };
    let current = Memo::new(move |_| {
        let mut own = studio.recipe.get();
        (own.compare.models, own.model) = (own.compared_models(), None);
        COMPARISONS.iter().position(|recipe| with_methods_of(recipe.name, own.clone()) == own)
    });
    let options =
        COMPARISONS.iter().enumerate().map(|(index, recipe)| (Some(index), recipe.name.into()));
    let take = move |index: Option<usize>| {
        if let Some(index) = index {
            studio
                .edit(|recipe| *recipe = with_methods_of(COMPARISONS[index].name, recipe.clone()));
        }
    };
    let about = move || {
        match current.get() {
        Some(index) => format!("{}.", COMPARISONS[index].description),
        None => "Choosing a recipe replaces the models, the settings here, and the filling and selection under Cohort.".into(),
    }
    };
    group(
        "stack",
        vec![
            choice(
                "Recipe",
                options.chain([(None, "Your own".into())]).collect(),
                move || current.get(),
                take,
            ),
            live("quiet", about),
        ],
    )
}

async fn run(studio: Studio) -> Result<(), String> {
    let (recipe, comparing) = (studio.recipe.get_untracked(), studio.comparing);
    recipe.check().map_err(|error| error.to_string())?;
    comparing.start_over();
    let (runner, names) =
        Runner::start(studio, &recipe, |recipe, size| effort(recipe, size.candidates)).await?;
    let show = |so_far| comparing.results.set(Some(Arc::new((recipe.clone(), so_far))));
    runner.finish(compare(&recipe, &names, &runner, show)).await.map(drop)
}
