//! The selection's methods, and their votes in every split.

use std::sync::Arc;

use leptos::prelude::*;
use riskglass_report::cohort as findings;
use riskglass_study::explore::votes::{effort, votes};
use riskglass_study::recipe::Selector;
use riskglass_ui::fields::tick;
use riskglass_ui::{group, paragraph};

use crate::finding::cards;
use crate::parts::{action, afresh};
use crate::runner::Runner;
use crate::state::{Studio, studio};
use crate::train::settings::whole;

pub fn tab() -> Vec<AnyView> {
    let studio = studio();
    let method = |method: Selector| {
        let set = move |is_used: bool| {
            studio.edit(|recipe| {
                recipe.selection.methods.retain(|&other| other != method);
                if is_used {
                    recipe.selection.methods.push(method);
                }
                recipe.selection.methods.sort();
            })
        };
        tick(method.name(), move || studio.recipe.read().selection.methods.contains(&method), set)
    };
    let controls = vec![
        group("ticks", Selector::ALL.map(method).into()),
        group(
            "form",
            vec![whole(
                studio,
                "Inputs to keep, at most",
                |recipe| recipe.selection.inputs,
                |recipe, count| recipe.selection.inputs = count as usize,
            )],
        ),
        paragraph(
            "quiet",
            "The first two screen candidates out, and the others vote. They are part of the recipe, so training repeats them in each split.",
        ),
        group(
            "buttons",
            vec![action(
                "primary",
                "Run the selection",
                || true,
                move || studio.work.run("Selecting", run(studio)),
            )],
        ),
    ];
    // Votes under other settings would mislead.
    let current =
        move || studio.exploring.votes.get().filter(|last| last.0 == *studio.recipe.read());
    vec![
        group("card stack", controls),
        group("findings", vec![afresh(move || Some(cards(findings::votes(&current()?.1))))]),
    ]
}

async fn run(studio: Studio) -> Result<(), String> {
    let recipe = studio.recipe.get_untracked();
    let (runner, names) =
        Runner::start(studio, &recipe, |recipe, size| effort(recipe, size.candidates)).await?;
    let result = runner.finish(votes(&recipe, &names, &runner)).await?;
    studio.exploring.votes.set(Some(Arc::new((recipe, result))));
    Ok(())
}
