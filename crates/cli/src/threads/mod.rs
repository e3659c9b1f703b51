//! Work that is spread over the threads: a study's jobs here, and a table's rows in `rows`.

pub mod rows;

use std::sync::Arc;

use futures::channel::oneshot;
use riskglass_study::train::{Job, JobContext, Runner};
use riskglass_study::{Cohort, Recipe, StudyError};

use crate::terminal::progress::Progress;

/// Runs a study's jobs.
pub struct Threads {
    context: Arc<JobContext>,
    pub progress: Progress,
}

impl Runner for Threads {
    async fn run<J: Job>(&self, job: J) -> Result<J::Output, StudyError> {
        let ((sender, output), context) = (oneshot::channel(), self.context.clone());
        rayon::spawn_fifo(move || drop(sender.send(job.run(&context))));
        output.await.map_err(|error| StudyError::Runner(error.to_string()))?
    }

    fn advance(&self, effort: usize) {
        self.progress.advance(effort);
    }
}

impl Threads {
    pub fn new(action: &'static str, effort: usize, cohort: Cohort, recipe: &Recipe) -> Self {
        Self {
            context: JobContext::new(cohort, recipe.clone()).into(),
            progress: Progress::new(action, effort, "steps"),
        }
    }
}
