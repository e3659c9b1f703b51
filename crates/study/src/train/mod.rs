//! From a cohort to a model: the pipeline is run once in each validation split, and once on everyone.
//!
//! `pipeline` orders the steps: `selection`, then the ensemble's `members` or `hazards`, or one learner's `search`,
//! then `held_out` and `finish`. Each step is a [`Job`]. The learners are in the `riskglass-learn` crate.

pub(crate) mod assemble;
mod context;
mod every_row;
pub(crate) mod finish;
pub(crate) mod hazards;
pub(crate) mod held_out;
pub(crate) mod job;
pub(crate) mod members;
pub(crate) mod pipeline;
pub(crate) mod prepared_inputs;
pub(crate) mod prepared_set;
pub(crate) mod search;
pub(crate) mod selection;
pub(crate) mod training_set;
mod uncertainty;

use futures::future::try_join;
use futures::{StreamExt, TryStreamExt, stream};
use riskglass_core::Model;

use crate::cohort::CohortSize;
use crate::error::StudyError;
use crate::evaluate::held_out::HeldOutScores;
use crate::recipe::Recipe;
pub use context::JobContext;
use finish::Finish;
use held_out::ScoreHeldOut;
pub use job::{Job, Runner};
use pipeline::{OPEN_PARTS, Pipeline, Trained, part_effort};
use training_set::Subset;

/// The work of [`train`], roughly in EBMs of one bag.
pub fn effort(recipe: &Recipe, size: CohortSize) -> usize {
    validation_parts(recipe, size).len() * part_effort(recipe, size.candidates, false)
        + part_effort(recipe, size.candidates, true)
}

fn validation_parts(recipe: &Recipe, size: CohortSize) -> Vec<Subset> {
    (0..recipe.validation.count())
        .map(Subset::Split)
        .chain((0..size.centres.unwrap_or(0)).map(Subset::Centre))
        .collect()
}

/// `size` is that of the cohort that the runner has.
pub async fn train(
    recipe: &Recipe,
    size: CohortSize,
    runner: &impl Runner,
) -> Result<Model, StudyError> {
    let pipeline = &Pipeline::new(recipe, size.candidates, runner)?;
    let test = |(split, part)| async move {
        let Trained { fit, members, with_and_without_cap, .. } = pipeline.run(part).await?;
        let tested = runner.run(ScoreHeldOut { split, fit, members }).await?;
        Ok::<_, StudyError>(HeldOutScores { with_and_without_cap, ..tested })
    };
    let tested =
        stream::iter(validation_parts(recipe, size)).enumerate().map(test).buffered(OPEN_PARTS);
    let (trained, mut tested) =
        try_join(pipeline.run(Subset::Everyone), tested.try_collect::<Vec<_>>()).await?;
    let centres = tested.split_off(recipe.validation.count());
    runner.run(Finish { trained, tested, centres }).await
}
