//! Training as independent, seeded jobs. Jobs and their outputs are plain data, so a host may run
//! them on threads or send them to workers, in any order, and get the same model.

use riskglass_core::card::Trial;
use riskglass_core::{Model, Predictor};
use riskglass_learn::smooth::Start;
use riskglass_learn::{Learner, ebm};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::compare::trial::TryContender;
use crate::compare::{Appraise, Guess};
use crate::explore::votes::{Correlations, closest};
use crate::held_out::Tested;
use crate::pipeline::Stage;
use crate::recipe::{Contender, Imbalance};
use crate::search::{Attempt, Fitted};
use crate::selection::{Selected, rank, select};
use crate::stability::{MeasureStability, ScoreRefit};
use crate::train::Trained;
use crate::variants::FittedStart;
pub use crate::workbench::{Fit, Part, Workbench};
use crate::{StudyError, finish};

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

/// Runs every job on the calling thread.
impl Runner for Workbench {
    async fn run<J: Job>(&self, job: J) -> Result<J::Output, StudyError> {
        job.run(self)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Select(pub Part);

impl Job for Select {
    type Output = Selected;

    fn run(self, bench: &Workbench) -> Result<Selected, StudyError> {
        select(&bench.cohort, &bench.recipe, &bench.training(self.0))
    }
}

/// Puts every usable candidate in order, the most telling first.
#[derive(Serialize, Deserialize)]
pub struct Rank(pub Part);

impl Job for Rank {
    type Output = Vec<usize>;

    fn run(self, bench: &Workbench) -> Result<Vec<usize>, StudyError> {
        rank(&bench.cohort, &bench.recipe, &bench.training(self.0))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Correlate;

impl Job for Correlate {
    type Output = Correlations;

    fn run(self, bench: &Workbench) -> Result<Correlations, StudyError> {
        Ok(closest(&bench.cohort, &bench.recipe, &bench.training(Part::Everyone)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct FitStart {
    pub fit: Fit,
    /// Whether to leave out the rows on which the variants are tried.
    pub is_for_trials: bool,
}

impl Job for FitStart {
    type Output = FittedStart;

    fn run(self, bench: &Workbench) -> Result<FittedStart, StudyError> {
        Ok(bench.with_stage(&self.fit, |stage| {
            let left_out =
                if self.is_for_trials { stage.training.trial_side(true) } else { Vec::new() };
            stage.start(&bench.cohort, &bench.recipe, &left_out, &bench.held_out(self.fit.part))
        }))
    }
}

#[derive(Serialize, Deserialize)]
pub struct TryVariant(pub Fit, pub Start, pub usize);

impl Job for TryVariant {
    type Output = Trial;

    fn run(self, bench: &Workbench) -> Result<Trial, StudyError> {
        Ok(bench.with_stage(&self.0, |stage| stage.trial(&bench.recipe, &self.1, self.2)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct FitVariant(pub Fit, pub Start, pub usize);

impl Job for FitVariant {
    type Output = Predictor;

    fn run(self, bench: &Workbench) -> Result<Predictor, StudyError> {
        Ok(bench.with_stage(&self.0, |stage| stage.member(&bench.recipe, &self.1, self.2)))
    }
}

/// Searches for the base EBM's settings.
#[derive(Serialize, Deserialize)]
pub struct TuneBase(pub Fit);

impl Job for TuneBase {
    /// With what was changed, in words.
    type Output = (ebm::Settings, String);

    fn run(self, bench: &Workbench) -> Result<Self::Output, StudyError> {
        let tune = |stage: &Stage| {
            let Some(grid) = bench.recipe.base_grid() else { return Ok(None) };
            stage
                .lesson(&bench.recipe, &Contender::of(grid.learner))?
                .tune(&grid, Imbalance::None, false)
                .map(Some)
        };
        match bench.with_stage(&self.0, tune) {
            Ok(Some((Learner::Ebm(settings), in_words, _))) => Ok((settings, in_words)),
            Ok(_) => Ok((self.0.ebm, String::new())),
            Err(reason) => Err(StudyError::NotFitted { model: "Base EBM".into(), reason }),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct FitContender {
    pub fit: Fit,
    pub model: Contender,
    pub bases: Vec<Fitted>,
    pub is_base: bool,
}

impl Job for FitContender {
    type Output = Attempt<Fitted>;

    fn run(self, bench: &Workbench) -> Result<Self::Output, StudyError> {
        let fit = |stage: &Stage| {
            stage.lesson(&bench.recipe, &self.model)?.fit(&self.model, &self.bases, self.is_base)
        };
        Ok(bench.with_stage(&self.fit, fit))
    }
}

/// Scores the rows that a split held out.
#[derive(Serialize, Deserialize)]
pub struct Test {
    pub split: usize,
    pub fit: Fit,
    pub members: Vec<Predictor>,
}

impl Job for Test {
    type Output = Tested;

    fn run(self, bench: &Workbench) -> Result<Tested, StudyError> {
        let (rows, rng) = (bench.held_out(self.fit.part), bench.test_stream(self.split));
        let test = |stage: &Stage| {
            Tested::new(
                &bench.cohort,
                &stage.chosen,
                &self.members,
                rows,
                bench.recipe.combine(),
                rng,
            )
        };
        Ok(bench.with_stage(&self.fit, test))
    }
}

/// Makes the model from the members that learnt from everyone.
#[derive(Serialize, Deserialize)]
pub struct Finish {
    pub trained: Trained,
    pub tested: Vec<Tested>,
}

impl Job for Finish {
    type Output = Model;

    fn run(self, bench: &Workbench) -> Result<Model, StudyError> {
        let fit = self.trained.fit.clone();
        bench.with_stage(&fit, |stage| {
            finish::model(&bench.cohort, &bench.recipe, stage, self.trained, &self.tested)
        })
    }
}

/// Declares [`AnyJob`], with a variant for each type of [`Job`].
macro_rules! jobs {
    ($($job:ident),*) => {
        /// A job on its way to a worker.
        #[derive(Serialize, Deserialize)]
        pub enum AnyJob { $($job(Box<$job>)),* }

        $(impl From<$job> for AnyJob {
            fn from(job: $job) -> Self { Self::$job(job.into()) }
        })*

        impl AnyJob {
            /// Serialises the job's own type of output.
            pub fn run<S: serde::Serializer>(self, bench: &Workbench, serializer: S) -> Result<Result<S::Ok, S::Error>, StudyError> {
                Ok(match self { $(Self::$job(job) => job.run(bench)?.serialize(serializer)),* })
            }
        }
    };
}

jobs!(
    Select,
    Rank,
    Correlate,
    TuneBase,
    FitStart,
    TryVariant,
    FitVariant,
    FitContender,
    Test,
    Finish,
    TryContender,
    Appraise,
    Guess,
    ScoreRefit,
    MeasureStability
);
