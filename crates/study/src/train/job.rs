//! Training as independent, seeded jobs. Jobs and their outputs are plain data, so a host may run
//! them on threads or send them to workers, in any order, and get the same model.

use riskglass_core::Message;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::JobContext;
use crate::error::StudyError;

/// Each type of job is listed in `jobs.rs`.
pub trait Job: Message + Send + 'static {
    type Output: Serialize + DeserializeOwned + Send;

    fn run(self, context: &JobContext) -> Result<Self::Output, StudyError>;
}

/// The host's means of running jobs, each on a [`JobContext`] made from the same cohort and recipe.
pub trait Runner {
    /// Many are awaited at once. They are best started in the order that they were first polled.
    fn run<J: Job>(&self, job: J) -> impl Future<Output = Result<J::Output, StudyError>>;

    /// Reports progress, in the units of [`super::effort`].
    fn advance(&self, _effort: usize) {}
}

/// Runs a job, and reports its `effort` as done.
pub(crate) async fn run_with_progress<J: Job>(
    runner: &impl Runner,
    effort: usize,
    job: J,
) -> Result<J::Output, StudyError> {
    runner.run(job).await.inspect(|_| runner.advance(effort))
}

/// Runs every job on the calling thread.
impl Runner for JobContext {
    async fn run<J: Job>(&self, job: J) -> Result<J::Output, StudyError> {
        job.run(self)
    }
}
