//! Training, shared among a pool.

use riskglass_study::train::JobContext;
use riskglass_study::{Cohort, CohortSize, Recipe, jobs};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Problem, Task, WorkerState};

/// Makes the cohort once for the whole pool, as the attachment for [`SetContext`].
#[derive(Serialize, Deserialize)]
pub struct Prepare(pub Recipe);

impl Task for Prepare {
    /// The candidates' names, and the cohort's size.
    type Answer = (Vec<String>, CohortSize);

    fn run(self, state: &mut WorkerState) -> Result<Self::Answer, Problem> {
        let cohort = Cohort::new(state.cohort()?, &self.0)?;
        // A value takes nine bytes. Wasm never gives back the memory that growing would leave behind.
        let mut attachment = Vec::with_capacity(10 * cohort.rows.len());
        rmp_serde::encode::write_named(&mut attachment, &(&cohort, self.0))?;
        state.attachment = attachment;
        Ok((cohort.names(), cohort.size()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct SetContext;

impl Task for SetContext {
    type Answer = ();

    fn run(self, state: &mut WorkerState) -> Result<(), Problem> {
        let (cohort, recipe) = rmp_serde::from_slice(&state.take_attachment())?;
        state.context = Some(JobContext::new(cohort, recipe));
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
pub struct RunJob {
    pub name: String,
    /// In MessagePack.
    pub job: ByteBuf,
}

impl Task for RunJob {
    /// The job's output, in MessagePack.
    type Answer = ByteBuf;

    fn run(self, state: &mut WorkerState) -> Result<ByteBuf, Problem> {
        let context = state.context.as_ref().ok_or("no cohort is ready")?;
        Ok(jobs::run(&self.name, &self.job, context)?.into())
    }
}
