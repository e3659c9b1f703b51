//! What Studio may ask of its workers. One keeps the tables and the model, and a pool of others
//! shares long jobs.
//!
//! A message is a [`Task`]'s name, the task in MessagePack, and an attachment. Its answer is a `Result`
//! and an attachment. Attachments are large bytes, which the page passes on without reading.

pub mod applying;
pub mod exploring;
pub mod importing;
pub mod publishing;
pub mod tables;
pub mod training;
pub mod validating;

use std::cell::OnceCell;

use js_sys::{Array, Uint8Array};
use riskglass_core::{Calculator, Message};
use riskglass_study::cohort::column_review::ColumnReview;
use riskglass_study::recipe::InputNotes;
use riskglass_study::train::JobContext;
use riskglass_table::Table;
use serde::Serialize;
use serde::de::DeserializeOwned;

use applying::{AnswerRows, MatchInputs, OutcomeLevels, OutlineOther, ReadRows, WriteScores};
use exploring::{Explore, WriteTable};
use importing::Import;
use publishing::{OpenModel, Publish, Reword};
use tables::{FindLayout, Mend, OpenTable, ReadRecipe, Review, Shape};
use training::{Prepare, RunJob, SetContext};
use validating::{Conclude, Validate};

/// Why a request failed, in words for the user.
pub type Problem = Box<dyn std::error::Error>;

/// All that a worker holds. It is in memory only.
#[derive(Default)]
pub struct WorkerState {
    /// The table to learn from, as it was read.
    file: Option<Table>,
    /// The same as its recipe shapes it.
    cohort: Option<Table>,
    /// Its columns as last reviewed, each beside what its profile came from.
    profiles: Vec<((InputNotes, bool), ColumnReview)>,
    /// The table to apply the model to.
    other: Option<Table>,
    /// The same as the model reads it, once that has been asked for.
    other_for_model: OnceCell<Table>,
    model: Option<(Calculator, Vec<u8>)>,
    context: Option<JobContext>,
    /// A task takes the one that came with it, and may leave one to go with its answer.
    attachment: Vec<u8>,
}

impl WorkerState {
    fn file(&self) -> Result<&Table, Problem> {
        Ok(self.file.as_ref().ok_or("open a table first")?)
    }

    fn cohort(&self) -> Result<&Table, Problem> {
        self.cohort.as_ref().map_or_else(|| self.file(), Ok)
    }

    fn calculator(&self) -> Result<&Calculator, Problem> {
        Ok(&self.model.as_ref().ok_or("no model is open")?.0)
    }

    fn take_attachment(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.attachment)
    }
}

pub trait Task: Message {
    type Answer: Serialize + DeserializeOwned;

    fn run(self, state: &mut WorkerState) -> Result<Self::Answer, Problem>;
}

type Handler = fn(&[u8], &mut WorkerState) -> Result<Vec<u8>, Problem>;

riskglass_core::messages!(fn handler -> Handler = run_encoded for [
    OpenTable, FindLayout, Shape, Explore, WriteTable, Import, ReadRecipe, Review, Mend,
    Prepare, SetContext, RunJob, OpenModel, Publish, Reword, OutlineOther, MatchInputs,
    OutcomeLevels, ReadRows, AnswerRows, WriteScores, Validate, Conclude,
]);

fn run_encoded<T: Task>(task: &[u8], state: &mut WorkerState) -> Result<Vec<u8>, Problem> {
    let answer = rmp_serde::from_slice::<T>(task)?.run(state);
    Ok(rmp_serde::to_vec_named(&answer.map_err(|problem| problem.to_string()))?)
}

/// Runs the worker.
pub fn start() {
    let mut state = WorkerState::default();
    riskglass_scope::answer_messages(move |message| {
        let message = Array::from(&message);
        let handler = handler(&message.get(0).as_string().unwrap_or_default())
            .ok_or("there is no such task")?;
        let [task, attachment] = [1, 2].map(|part| Uint8Array::from(message.get(part)).to_vec());
        state.attachment = attachment;
        let answer = handler(&task, &mut state).map_err(|problem| problem.to_string())?;
        let parts = [answer, state.take_attachment()];
        Ok(parts.iter().map(|part| Uint8Array::from(&part[..])).collect::<Array>().into())
    });
}
