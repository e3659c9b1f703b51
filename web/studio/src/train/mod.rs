//! The third step: the calculator's wording, the training settings, and the run.

pub mod settings;
pub mod wording;

use leptos::prelude::*;
use riskglass_core::number::counted;
use riskglass_ui::{group, live, page_title};

use crate::app::Step;
use crate::parts::{action, afresh, card, describe, not_yet};
use crate::runner::Runner;
use crate::state::{Studio, studio};

pub fn page() -> AnyView {
    let studio = studio();
    let is_confirmed = Memo::new(move |_| studio.is_confirmed());
    afresh(move || {
        let Some(sheet) = studio.cohort.get().filter(|_| is_confirmed.get()) else {
            return Some(not_yet(
                Step::Train,
                "Review a table, and confirm its outcome.",
                Step::Review,
            ));
        };
        let state = live("quiet", move || match studio.checked() {
            Some(Ok(checked)) if checked.leaks.is_empty() => {
                format!("{}. {}", counted(checked.candidates, "candidate"), checked.size)
            }
            Some(Err(problem)) => riskglass_core::number::sentence(&problem),
            _ => "The guards have found something. Go back to Review.".into(),
        });
        let may_train = move || {
            studio.checked().is_some_and(|checked| checked.is_ok_and(|it| it.leaks.is_empty()))
        };
        let start = action("primary", "Train", may_train, move || {
            studio.work.run("Training", train(studio))
        });
        let cards = untrack(|| {
            vec![
                card("Wording", vec![wording::form()]),
                card("Settings", vec![settings::form(), state, start]),
            ]
        });
        Some(
            (page_title("Train and validate", describe(&sheet), ()), group("halves", cards))
                .into_any(),
        )
    })
}

async fn train(studio: Studio) -> Result<(), String> {
    let recipe = studio.recipe.get_untracked();
    let (runner, names) = Runner::start(studio, &recipe, riskglass_study::effort).await?;
    let model = runner.finish(riskglass_study::train(&recipe, names.len(), &runner)).await?;
    studio.keep_model(&model.to_bytes().map_err(|error| error.to_string())?).await?;
    Step::Judge.go();
    Ok(())
}
