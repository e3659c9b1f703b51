//! The list of models to compare, each with its settings.

use leptos::prelude::*;
use riskglass_core::text::{capitalised, sentence};
use riskglass_study::recipe::{
    Calibration, ComparedModel, Imbalance, Learner, in_a_line, read_line,
};
use riskglass_ui::controls::button;
use riskglass_ui::fields::{choice, text, tick};
use riskglass_ui::{group, while_true};

use crate::parts::afresh;
use crate::state::Studio;
use crate::train::settings::{THRESHOLDS, threshold_name};

const COMBINER: &str = "ridge";

/// Changes the models, if the recipe is then still sound.
fn edit(studio: Studio, change: impl FnOnce(&mut Vec<ComparedModel>)) -> Result<(), String> {
    let mut recipe = studio.recipe.get_untracked();
    let mut models = recipe.compared_models();
    change(&mut models);
    recipe.set_compared_models(models).map_err(|error| error.to_string())?;
    studio.edit(|own| *own = recipe);
    Ok(())
}

/// For a control that has no place of its own for a refusal.
fn edit_or_tell(studio: Studio, change: impl FnOnce(&mut Vec<ComparedModel>)) {
    studio.work.clear_messages();
    if let Err(problem) = edit(studio, change) {
        studio.work.note(problem);
    }
}

fn learners() -> impl Iterator<Item = (String, String)> {
    Learner::all().into_iter().map(|it| (it.info().id.into(), it.info().name.into()))
}

pub fn list(studio: Studio) -> Vec<AnyView> {
    let models = Memo::new(move |_| studio.recipe.read().compared_models());
    let (count, open) = (Memo::new(move |_| models.read().len()), RwSignal::new(None));
    let items = afresh(move || {
        let items: Vec<AnyView> = (0..count.get())
            .map(|index| untrack(|| Item { studio, models, index }.view(open)))
            .collect();
        Some(view! { <ul class="models">{items}</ul> }.into_any())
    });
    let add = move |model: ComparedModel| edit_or_tell(studio, |models| models.push(model));
    let options = [(String::new(), "Choose…".into())].into_iter().chain(learners());
    // A new menu each time, so that it returns to its prompt.
    let options: Vec<_> = options.collect();
    let adder = afresh(move || {
        count.track();
        Some(choice("Add a learner", options.clone(), String::new, move |id| {
            if !id.is_empty() {
                add(ComparedModel::of(&id))
            }
        }))
    });
    let add_stack = move || {
        let bases = models
            .read_untracked()
            .iter()
            .filter(|model| !model.is_stack())
            .map(ComparedModel::name)
            .collect();
        add(ComparedModel { bases, ..ComparedModel::of(COMBINER) });
    };
    vec![items, group("adding", vec![adder, button("", "Add a stack", add_stack)])]
}

#[derive(Clone, Copy)]
struct Item {
    studio: Studio,
    models: Memo<Vec<ComparedModel>>,
    index: usize,
}

impl Item {
    fn get(self) -> ComparedModel {
        self.models.read().get(self.index).cloned().unwrap_or_default()
    }

    fn set(self, change: impl FnOnce(&mut ComparedModel)) {
        edit_or_tell(self.studio, |models| change(&mut models[self.index]));
    }

    fn view(self, open: RwSignal<Option<usize>>) -> AnyView {
        let (name, is_open) =
            (Memo::new(move |_| self.get().name()), move || open.get() == Some(self.index));
        let remove = move |_| {
            open.set(None);
            edit_or_tell(self.studio, |models| drop(models.remove(self.index)));
        };
        view! {
            <li aria-label=name>
                <p><strong>{name}</strong><small>{move || capitalised(&self.get().describe())}</small></p>
                <button class="link" aria-label=move || format!("Edit {}", name.get()) aria-expanded=move || is_open().to_string()
                    on:click=move |_| open.set((!is_open()).then_some(self.index))>"Edit"</button>
                <button class="link" aria-label=move || format!("Remove {}", name.get()) on:click=remove>"Remove"</button>
                {while_true(is_open, move || untrack(|| self.editor()))}
            </li>
        }
        .into_any()
    }

    fn editor(self) -> AnyView {
        let own = self.get();
        let relearn = move |learner| {
            self.set(|model| {
                *model = ComparedModel {
                    learner,
                    settings: Default::default(),
                    tune: Default::default(),
                    random: None,
                    ..model.clone()
                }
            })
        };
        let rules =
            THRESHOLDS.into_iter().chain(own.threshold.filter(|rule| !THRESHOLDS.contains(rule)));
        let thresholds = [(None, "As in the settings".into())]
            .into_iter()
            .chain(rules.map(|rule| (Some(rule), threshold_name(rule))));
        let tune = move |is_tuned: bool| {
            self.set(|model| {
                if is_tuned {
                    model.tune_as_usual()
                } else {
                    (model.tune, model.random) = Default::default()
                }
            })
        };
        let mut parts = vec![
            choice(
                if own.is_stack() { "Combiner" } else { "Learner" },
                learners().collect(),
                move || self.get().learner,
                relearn,
            ),
            choice(
                "Imbalance",
                Imbalance::ALL.map(|it| (it, capitalised(it.describe()))).into(),
                move || self.get().imbalance,
                move |it| self.set(|model| model.imbalance = it),
            ),
            choice(
                "Calibration",
                Calibration::ALL.map(|it| (it, capitalised(it.describe()))).into(),
                move || self.get().calibration,
                move |it| self.set(|model| model.calibration = it),
            ),
            choice(
                "Its threshold",
                thresholds.collect(),
                move || self.get().threshold,
                move |it| self.set(|model| model.threshold = it),
            ),
            group(
                "wide",
                vec![self.line(
                    "Its settings",
                    move || self.get().all_settings(),
                    ComparedModel::set_settings,
                )],
            ),
            group(
                "wide",
                vec![tick("Tune it inside each split", move || !self.get().tune.is_empty(), tune)],
            ),
            group(
                "wide",
                vec![while_true(
                    move || !self.get().tune.is_empty(),
                    move || {
                        self.line(
                            "Values to try",
                            move || self.get().tune,
                            |model, tune| model.tune = tune,
                        )
                    },
                )],
            ),
        ];
        if own.is_stack() {
            parts.push(self.bases());
        }
        group("editor form", parts)
    }

    /// Settings as a line of text: `trees = 200, rate = 0.1`.
    fn line(
        self,
        label: &str,
        get: impl Fn() -> toml::Table + Send + Sync + 'static,
        set: fn(&mut ComparedModel, toml::Table),
    ) -> AnyView {
        text(label).lines(2).bind(
            move || in_a_line(&get()),
            move |text| {
                read_line(text)
                    .map_err(|error| error.to_string())
                    .and_then(|table| {
                        edit(self.studio, |models| set(&mut models[self.index], table))
                    })
                    .map_err(|problem| sentence(&problem))
            },
        )
    }

    fn bases(self) -> AnyView {
        let base = |base: String| {
            let (name, read) = (base.clone(), base.clone());
            let set = move |is_base: bool| {
                self.set(|model| {
                    // With no base left, it would cease to be a stack.
                    if is_base || model.bases.len() > 1 {
                        crate::review::set_listed(&mut model.bases, &base, is_base);
                    }
                })
            };
            tick(name, move || self.get().bases.contains(&read), set)
        };
        let ticks: Vec<AnyView> = self
            .models
            .read()
            .iter()
            .filter(|model| !model.is_stack())
            .map(ComparedModel::name)
            .map(base)
            .collect();
        view! { <fieldset class="levels wide"><legend>"Its bases"</legend>{ticks}</fieldset> }
            .into_any()
    }
}
