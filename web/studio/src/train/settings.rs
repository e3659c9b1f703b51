//! The recipe's main settings. A recipe file can state the others.

use leptos::prelude::*;
use riskglass_core::Combine;
use riskglass_core::text::{precise, sentence};
use riskglass_study::Recipe;
use riskglass_study::recipe::{ComparedModel, ThresholdRule, Validation};
use riskglass_ui::fields::{choice, text};
use riskglass_ui::{group, while_true};

use crate::parts::{afresh, named, typed_number};
use crate::state::{Studio, cores, studio};

pub const THRESHOLDS: [ThresholdRule; 6] = [
    ThresholdRule::Prevalence,
    ThresholdRule::Youden,
    ThresholdRule::Mcc,
    ThresholdRule::Sensitivity(0.9),
    ThresholdRule::Specificity(0.9),
    ThresholdRule::Fixed(0.5),
];

pub fn form() -> AnyView {
    let studio = studio();
    let combine_name = |combine| {
        match combine {
            None => "The default for this outcome",
            Some(Combine::Max) => "Calibrated maximum",
            Some(Combine::Mean) => "Calibrated mean",
        }
        .into()
    };
    let of_ensemble = move || {
        vec![
            whole(
                studio,
                "Inputs to keep",
                |recipe| recipe.selection.inputs,
                |recipe, count| recipe.selection.inputs = count as usize,
            ),
            whole(
                studio,
                "Members",
                |recipe| recipe.ensemble.members,
                |recipe, count| recipe.ensemble.members = count as usize,
            ),
            menu(
                studio,
                "Combine them by",
                &[None, Some(Combine::Max), Some(Combine::Mean)],
                combine_name,
                |recipe| &mut recipe.ensemble.combine,
            ),
        ]
    };
    let recipe = studio.recipe.get_untracked();
    let mut names: Vec<String> = recipe.compared_models().iter().map(ComparedModel::name).collect();
    names.extend(recipe.model.filter(|own| !names.contains(own)));
    let fields = vec![
        choice(
            "Model",
            named(&names, "An ensemble of EBMs"),
            move || studio.recipe.read().model.clone(),
            move |model| studio.edit(|recipe| recipe.model = model),
        ),
        while_true(
            move || studio.recipe.read().model.is_none(),
            move || untrack(of_ensemble).into_any(),
        ),
        expected_auc(studio),
        choice(
            "Centre, to leave out each in turn",
            named(&untrack(|| studio.outline()).map_or_default(|outline| outline.columns), "None"),
            move || studio.recipe.read().columns.centre.clone(),
            move |centre| studio.edit(|recipe| recipe.columns.centre = centre),
        ),
        validation(studio),
        threshold(studio),
        whole(studio, "Seed", |recipe| recipe.seed as usize, |recipe, seed| recipe.seed = seed),
        choice(
            "Workers",
            (1..=cores()).map(|count| (count, count.to_string())).collect(),
            move || studio.worker_count(),
            move |count| studio.workers.set(Some(count)),
        ),
    ];
    group("form", fields)
}

fn expected_auc(studio: Studio) -> AnyView {
    text("Expected AUC, for the sample size").example("0.8").bind(
        move || studio.recipe.read().expected_auc.map_or_default(|auc| auc.to_string()),
        move |text| {
            let expected_auc = (!text.is_empty()).then(|| typed_number(text)).transpose()?;
            accept(studio, Recipe { expected_auc, ..studio.recipe.get_untracked() })
        },
    )
}

/// Takes an edited recipe, unless it is not valid.
fn accept(studio: Studio, recipe: Recipe) -> Result<(), String> {
    recipe.check().map_err(|error| sentence(&error.to_string()))?;
    studio.edit(|own| *own = recipe);
    Ok(())
}

pub fn validation(studio: Studio) -> AnyView {
    let usual = [
        Validation::Folds(5),
        Validation::Folds(10),
        Validation::Repeated { folds: 5, times: 3 },
        Validation::Splits(50),
    ];
    menu(studio, "Validation", &usual, Validation::describe, |recipe| &mut recipe.validation)
}

pub fn threshold(studio: Studio) -> AnyView {
    menu(studio, "Threshold", &THRESHOLDS, threshold_name, |recipe| &mut recipe.threshold)
}

pub fn whole(
    studio: Studio,
    label: &str,
    get: fn(&Recipe) -> usize,
    set: fn(&mut Recipe, u32),
) -> AnyView {
    text(label).bind(
        move || get(&studio.recipe.read()).to_string(),
        move |text| {
            let mut recipe = studio.recipe.get_untracked();
            set(&mut recipe, text.parse().map_err(|_| "Enter a whole number.")?);
            accept(studio, recipe)
        },
    )
}

/// The `usual` options, and the recipe's own if it is none of them.
pub fn menu<T: Copy + PartialEq + Send + Sync + 'static>(
    studio: Studio,
    label: &str,
    usual: &[T],
    name: fn(T) -> String,
    part: fn(&mut Recipe) -> &mut T,
) -> AnyView {
    let current = move || *part(&mut studio.recipe.get());
    let (usual, label) = (usual.to_vec(), label.to_owned());
    let own = Memo::new({
        let usual = usual.clone();
        move |_| Some(current()).filter(|own| !usual.contains(own))
    });
    afresh(move || {
        let options = usual.iter().copied().chain(own.get()).map(|option| (option, name(option)));
        Some(choice(&label, options.collect(), current, move |option| {
            studio.edit(|recipe| *part(recipe) = option)
        }))
    })
}

pub fn threshold_name(rule: ThresholdRule) -> String {
    match rule {
        ThresholdRule::Prevalence => "The prevalence".into(),
        ThresholdRule::Youden => "Youden’s index".into(),
        ThresholdRule::Mcc => "Best MCC".into(),
        ThresholdRule::Sensitivity(target) => format!("Sensitivity of {}", precise(target)),
        ThresholdRule::Specificity(target) => format!("Specificity of {}", precise(target)),
        ThresholdRule::Fixed(risk) => format!("A risk of {}", precise(risk)),
    }
}
