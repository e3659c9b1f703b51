//! Training as independent, seeded jobs. Jobs and their outputs are plain data, so a host may run
//! them on threads or send them to workers, in any order, and get the same model.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use riskglass_core::card::Trial;
use riskglass_core::random::{Rng, seeded};
use riskglass_core::{Model, Predictor};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::explore::votes::{Correlations, closest};
use crate::held_out::Tested;
use crate::pipeline::{Stage, Training};
use crate::selection::{Selected, select};
use crate::{Cohort, Recipe, StudyError, finish};

/// Jobs come in runs that share a stage, so few need to be kept.
const KEPT_STAGES: usize = 3;

pub trait Job: Into<AnyJob> + Send + 'static {
    type Output: Serialize + DeserializeOwned + Send;

    fn run(self, bench: &Workbench) -> Result<Self::Output, StudyError>;
}

/// The host's means of running jobs, each on a [`Workbench`] made from the same cohort and recipe.
pub trait Runner {
    /// Many are awaited at once. They are best started in the order that they were first polled.
    fn run<J: Job>(&self, job: J) -> impl Future<Output = Result<J::Output, StudyError>>;

    /// Reports progress, in the units of [`crate::effort`].
    fn advance(&self, _effort: usize) {}
}

/// All that a job needs besides itself.
pub struct Workbench {
    cohort: Cohort,
    recipe: Recipe,
    /// For each split, whether each cluster of rows is held out.
    splits: Vec<Vec<bool>>,
    stages: Mutex<VecDeque<(Fit, Arc<OnceLock<Stage>>)>>,
}

/// One run of the pipeline, after its selection.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// `None` learns from everyone.
    pub split: Option<usize>,
    pub columns: Vec<usize>,
}

impl Workbench {
    /// `cohort` was made with this `recipe`.
    pub fn new(cohort: Cohort, recipe: Recipe) -> Self {
        let splits = cohort.clusters.split(recipe.validation, &mut seeded(recipe.seed.into(), 0));
        Self { cohort, recipe, splits, stages: Mutex::default() }
    }

    fn stream(&self, index: usize) -> Rng {
        seeded(self.recipe.seed.into(), index)
    }

    fn rows(&self, split: Option<usize>, held_out: bool) -> Vec<usize> {
        let is_held = |row: usize| {
            split.is_some_and(|split| self.splits[split][self.cohort.clusters.of_row[row]])
        };
        (0..self.cohort.events.len()).filter(|&row| is_held(row) == held_out).collect()
    }

    fn training(&self, split: Option<usize>) -> Training {
        Training::new(
            &self.cohort,
            self.rows(split, false),
            self.stream(split.map_or(1, |split| 2 + split)),
        )
    }

    fn with_stage<T>(&self, fit: &Fit, work: impl FnOnce(&Stage) -> T) -> T {
        let mut stages = self.stages.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = stages.iter().find(|(other, _)| other == fit).map(|(_, stage)| stage.clone());
        let stage = kept.unwrap_or_else(|| {
            stages.truncate(KEPT_STAGES - 1);
            stages.push_front((fit.clone(), Arc::default()));
            stages[0].1.clone()
        });
        drop(stages);
        work(stage.get_or_init(|| {
            Stage::new(&self.cohort, &self.recipe, self.training(fit.split), &fit.columns)
        }))
    }
}

/// Runs every job on the calling thread.
impl Runner for Workbench {
    async fn run<J: Job>(&self, job: J) -> Result<J::Output, StudyError> {
        job.run(self)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Select(pub Option<usize>);

impl Job for Select {
    type Output = Selected;

    fn run(self, bench: &Workbench) -> Result<Selected, StudyError> {
        select(&bench.cohort, &bench.recipe, &bench.training(self.0))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Correlate;

impl Job for Correlate {
    type Output = Correlations;

    fn run(self, bench: &Workbench) -> Result<Correlations, StudyError> {
        Ok(closest(&bench.cohort, &bench.recipe, &bench.training(None)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct TryVariant(pub Fit, pub usize);

impl Job for TryVariant {
    type Output = Trial;

    fn run(self, bench: &Workbench) -> Result<Trial, StudyError> {
        Ok(bench.with_stage(&self.0, |stage| stage.trial(&bench.recipe, self.1)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct FitVariant(pub Fit, pub usize);

impl Job for FitVariant {
    type Output = Predictor;

    fn run(self, bench: &Workbench) -> Result<Predictor, StudyError> {
        Ok(bench.with_stage(&self.0, |stage| stage.member(&bench.recipe, self.1)))
    }
}

/// Scores the rows that a split held out.
#[derive(Serialize, Deserialize)]
pub struct Test {
    pub split: usize,
    pub columns: Vec<usize>,
    pub members: Vec<Predictor>,
}

impl Job for Test {
    type Output = Tested;

    fn run(self, bench: &Workbench) -> Result<Tested, StudyError> {
        let Workbench { cohort, recipe, splits, .. } = bench;
        let chosen =
            bench.training(Some(self.split)).prepare(cohort, recipe, self.columns.into_iter());
        let (mut rows, rng) =
            (bench.rows(Some(self.split), true), bench.stream(2 + splits.len() + self.split));
        rows.retain(|&row| cohort.is_known(row));
        Ok(Tested::new(cohort, &chosen, &self.members, rows, recipe.combine(), rng))
    }
}

/// Makes the model from the members that learnt from everyone.
#[derive(Serialize, Deserialize)]
pub struct Finish {
    pub columns: Vec<usize>,
    pub members: Vec<Predictor>,
    pub trials: Vec<Trial>,
    pub tested: Vec<Tested>,
}

impl Job for Finish {
    type Output = Model;

    fn run(self, bench: &Workbench) -> Result<Model, StudyError> {
        let chosen = bench.training(None).prepare(
            &bench.cohort,
            &bench.recipe,
            self.columns.iter().copied(),
        );
        finish::model(&bench.cohort, &bench.recipe, &chosen, self)
    }
}

/// Declares [`AnyJob`], with a variant for each type of [`Job`].
macro_rules! jobs {
    ($($job:ident),*) => {
        /// A job on its way to a worker.
        #[derive(Serialize, Deserialize)]
        pub enum AnyJob { $($job($job)),* }

        $(impl From<$job> for AnyJob {
            fn from(job: $job) -> Self { Self::$job(job) }
        })*

        impl AnyJob {
            /// Serialises the job's own type of output.
            pub fn run<S: serde::Serializer>(self, bench: &Workbench, serializer: S) -> Result<Result<S::Ok, S::Error>, StudyError> {
                Ok(match self { $(Self::$job(job) => job.run(bench)?.serialize(serializer)),* })
            }
        }
    };
}

jobs!(Select, Correlate, TryVariant, FitVariant, Test, Finish);
