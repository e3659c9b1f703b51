//! The third step: the calculator's wording, the training settings, and the run.

mod settings;
mod wording;

use leptos::prelude::*;
use riskglass_core::number::counted;
use riskglass_studio_worker::training::{Prepare, RunJob};
use riskglass_study::StudyError;
use riskglass_study::jobs::{Job, Runner};
use riskglass_ui::{group, live, page_title};

use crate::app::Step;
use crate::parts::{action, afresh, card, describe, not_yet};
use crate::state::{Studio, studio};
use crate::work::Work;
use crate::workers::Pool;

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

struct Workers {
    pool: Pool,
    work: Work,
}

impl Runner for Workers {
    async fn run<J: Job>(&self, job: J) -> Result<J::Output, StudyError> {
        let output = self.pool.ask(RunJob(job.into())).await.map_err(StudyError::Runner)?;
        rmp_serde::from_slice(&output).map_err(|error| StudyError::Runner(error.to_string()))
    }

    fn advance(&self, effort: usize) {
        self.work.advance(effort);
    }
}

async fn train(studio: Studio) -> Result<(), String> {
    let (recipe, keeper, work) = (studio.recipe.get_untracked(), studio.keeper(), studio.work);
    work.measure(1);
    let (bench, candidates) = keeper.ask(Prepare(recipe.clone())).await?;
    work.measure(riskglass_study::effort(&recipe, candidates));
    let workers = Workers { pool: keeper.pool(studio.workers.get_untracked(), bench).await?, work };
    let training = async {
        riskglass_study::train(&recipe, candidates, &workers)
            .await
            .map_err(|error| error.to_string())
    };
    let model = workers.pool.during(training).await?;
    work.settle();
    studio.keep_model(&model.to_bytes().map_err(|error| error.to_string())?).await?;
    Step::Judge.go();
    Ok(())
}
