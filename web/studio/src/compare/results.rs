//! What the comparison found, and the ways on from it.

use std::sync::Arc;

use leptos::prelude::*;
use riskglass_core::text::counted;
use riskglass_report::comparison::{self, findings, verdict};
use riskglass_study::Recipe;
use riskglass_study::compare::Comparison;
use riskglass_study::compare::stability::{DEFAULT_BOOTSTRAPS, effort, stability};
use riskglass_study::recipe::Inputs;
use riskglass_ui::fields::choice;
use riskglass_ui::{group, paragraph, while_true};

use crate::finding::cards;
use crate::parts::{action, afresh, card};
use crate::runner::Runner;
use crate::state::Studio;
use crate::train::{Consent, train};

pub fn view(studio: Studio) -> AnyView {
    let comparing = studio.comparing;
    afresh(move || {
        let results = comparing.results.get()?;
        let instability = afresh(move || {
            let found = comparing.stability.get()?;
            let mut finding = comparison::stability(&found.1);
            finding.note = format!("{}. {}", found.0, finding.note);
            Some(group("findings", vec![cards(vec![finding])]))
        });
        Some(untrack(|| {
            group(
                "stack",
                vec![
                    conclusion(studio, results.clone()),
                    instability,
                    group("findings", vec![cards(findings(&results.1))]),
                ],
            )
        }))
    })
}

fn conclusion(studio: Studio, results: Arc<(Recipe, Comparison)>) -> AnyView {
    let (comparing, found) = (studio.comparing, &results.1);
    let sentences = match found.pending.len() {
        0 => verdict(found),
        left => vec![
            "Results so far.".into(),
            format!(
                "{} not finished, so none is recommended yet.",
                counted(left, "model") + if left == 1 { " has" } else { " have" }
            ),
        ],
    };
    // Wording is no part of the comparison, and may be written afterwards.
    let methods = |recipe: &Recipe| Recipe { model: None, ..recipe.without_wording() };
    let compared = methods(&results.0);
    let is_outdated = Memo::new(move |_| methods(&studio.recipe.read()) != compared);
    let mut parts = vec![
        paragraph("conclusion", sentences[0].clone()),
        paragraph("", sentences[1..].join(" ")),
        while_true(
            move || is_outdated.get(),
            || {
                paragraph(
                    "message caution",
                    "The settings have changed since. These results follow the earlier ones, so compare again before you go on.",
                )
            },
        ),
    ];
    let names: Vec<String> = found
        .models
        .iter()
        .filter(|row| row.model.is_some() && row.failure.is_none())
        .map(|row| row.name.clone())
        .collect();
    if let Some(first) = found.recommended.as_ref().or(names.first()).cloned() {
        let chosen = Memo::new(move |_| comparing.chosen.get().unwrap_or(first.clone()));
        let recipe =
            Memo::new(move |_| Recipe { model: Some(chosen.get()), ..studio.recipe.get() });
        let consent = Consent::new(move || recipe.get());
        let ways_on = vec![
            choice(
                "Go on with",
                names.into_iter().map(|name| (name.clone(), name)).collect(),
                move || chosen.get(),
                move |name| comparing.chosen.set(Some(name)),
            ),
            action(
                "primary",
                "Make a calculator",
                move || consent.is_settled() && !is_outdated.get(),
                move || {
                    let recipe = recipe.get_untracked();
                    studio.edit(|own| own.model.clone_from(&recipe.model));
                    studio.work.run("Training", train(studio, recipe, consent.is_given()));
                },
            ),
            action(
                "",
                "Check its stability",
                move || !is_outdated.get(),
                move || studio.work.run("Refitting", refit(studio, recipe.get_untracked())),
            ),
        ];
        parts.extend([group("adding", ways_on), consent.view()]);
        if results.0.compare.inputs == Inputs::All {
            parts.push(paragraph("quiet", "Each model has all the candidates, and so will its calculator. To use the selection, change Inputs and compare again."));
        }
    }
    card("Conclusion", parts)
}

async fn refit(studio: Studio, recipe: Recipe) -> Result<(), String> {
    let (runner, names) = Runner::start(studio, &recipe, |recipe, size| {
        effort(recipe, size.candidates, DEFAULT_BOOTSTRAPS)
    })
    .await?;
    let found = runner.finish(stability(&recipe, names.len(), DEFAULT_BOOTSTRAPS, &runner)).await?;
    studio.comparing.stability.set(Some(Arc::new((recipe.model.unwrap_or_default(), found))));
    Ok(())
}
