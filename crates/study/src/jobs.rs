//! Every type of job, so that a worker can run one that it is sent by name.

use crate::compare::model_results::{MeasureModel, MeasureNoModel};
use crate::compare::split_result::TestComparedModel;
use crate::compare::stability::{MeasureStability, ScoreRefit};
use crate::error::StudyError;
use crate::explore::votes::Correlate;
use crate::train::finish::Finish;
use crate::train::hazards::{FitBaselines, FitHazardStarts, FitHazardVariant};
use crate::train::held_out::ScoreHeldOut;
use crate::train::members::{FitStart, FitVariant, TryVariant};
use crate::train::pipeline::{FitComparedModel, TuneBase};
use crate::train::selection::{Rank, Select};
use crate::train::{Job, JobContext};

type Handler = fn(&[u8], &JobContext) -> Result<Vec<u8>, StudyError>;

riskglass_core::messages!(fn handler -> Handler = run_encoded for [
    Select, Rank, Correlate, TuneBase, FitStart, TryVariant, FitVariant, FitHazardStarts, FitHazardVariant, FitBaselines, FitComparedModel, ScoreHeldOut, Finish,
    TestComparedModel, MeasureModel, MeasureNoModel, ScoreRefit, MeasureStability,
]);

/// The job and its output are in MessagePack.
pub fn run(name: &str, job: &[u8], context: &JobContext) -> Result<Vec<u8>, StudyError> {
    let handler =
        handler(name).ok_or_else(|| StudyError::Runner(format!("there is no job “{name}”")))?;
    handler(job, context)
}

fn run_encoded<J: Job>(job: &[u8], context: &JobContext) -> Result<Vec<u8>, StudyError> {
    let job: J =
        rmp_serde::from_slice(job).map_err(|error| StudyError::Runner(error.to_string()))?;
    rmp_serde::to_vec_named(&job.run(context)?)
        .map_err(|error| StudyError::Runner(error.to_string()))
}
