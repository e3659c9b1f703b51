//! Runs a study's jobs in a pool of workers.

use leptos::prelude::*;
use riskglass_studio_worker::training::{Prepare, RunJob, SetContext};
use riskglass_study::train::{self, Job};
use riskglass_study::{CohortSize, Recipe, StudyError};

use crate::state::Studio;
use crate::work::Work;
use crate::workers::Pool;

pub struct Runner {
    pool: Pool,
    work: Work,
    pub size: CohortSize,
}

impl Runner {
    /// Returns the candidates' names too.
    pub async fn start(
        studio: Studio,
        recipe: &Recipe,
        effort: fn(&Recipe, CohortSize) -> usize,
    ) -> Result<(Self, Vec<String>), String> {
        let (session_worker, work) = (studio.session_worker(), studio.work);
        work.measure(1);
        let ((names, size), cohort) = session_worker.fetch(Prepare(recipe.clone())).await?;
        work.measure(effort(recipe, size));
        let pool =
            session_worker.pool(untrack(|| studio.worker_count()), SetContext, cohort).await?;
        Ok((Self { pool, work, size }, names))
    }

    /// Awaits a study that was given this runner.
    pub async fn finish<T>(
        &self,
        study: impl Future<Output = Result<T, StudyError>>,
    ) -> Result<T, String> {
        let result =
            self.pool.during(async { study.await.map_err(|error| error.to_string()) }).await;
        self.work.settle();
        result
    }
}

impl train::Runner for Runner {
    async fn run<J: Job>(&self, job: J) -> Result<J::Output, StudyError> {
        let job =
            rmp_serde::to_vec_named(&job).map_err(|error| StudyError::Runner(error.to_string()))?;
        let output = self
            .pool
            .ask(RunJob { name: J::NAME.into(), job: job.into() })
            .await
            .map_err(StudyError::Runner)?;
        rmp_serde::from_slice(&output).map_err(|error| StudyError::Runner(error.to_string()))
    }

    fn advance(&self, effort: usize) {
        self.work.advance(effort);
    }
}
