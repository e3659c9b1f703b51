//! What Studio may ask of its workers. One keeps the tables and the model, and a pool of others
//! shares long jobs. A message is a [`Request`] in MessagePack and a parcel, and its answer is a
//! `Result` and a parcel. Parcels are large bytes, which the page passes on without reading.

pub mod applying;
pub mod exploring;
pub mod importing;
pub mod publishing;
pub mod tables;
pub mod training;

use std::cell::OnceCell;

use riskglass_core::Calculator;
use riskglass_study::jobs::Workbench;
use riskglass_study::recipe::InputNotes;
use riskglass_study::review::Profile;
use riskglass_table::Table;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use applying::{
    AnswerRows, MatchInputs, OutcomeLevels, OutlineOther, ReadRows, Recalibrate, Validate,
    WriteScores,
};
use exploring::{Explore, WriteTable};
use importing::Import;
use publishing::{OpenModel, Publish, Reword};
use tables::{FindLayout, OpenTable, ReadRecipe, Review, Shape};
use training::{Prepare, RunJob, SetBench};

/// Why a request failed, in words for the user.
pub type Problem = Box<dyn std::error::Error>;

/// All that a worker holds. It is in memory only.
#[derive(Default)]
pub struct Desk {
    /// The table to learn from, as it was read.
    file: Option<Table>,
    /// The same with a row per patient, if it is one of timed measurements.
    cohort: Option<Table>,
    /// Its columns as last reviewed, each beside what its profile came from.
    profiles: Vec<((InputNotes, bool), Profile)>,
    /// The table to apply the model to.
    other: Option<Table>,
    /// The same as the model reads it, once that has been asked for.
    other_for_model: OnceCell<Table>,
    model: Option<(Calculator, Vec<u8>)>,
    bench: Option<Workbench>,
    /// A task takes the one that came with it, and may leave one to go with its answer.
    parcel: Vec<u8>,
}

impl Desk {
    fn file(&self) -> Result<&Table, Problem> {
        Ok(self.file.as_ref().ok_or("open a table first")?)
    }

    fn cohort(&self) -> Result<&Table, Problem> {
        self.cohort.as_ref().map_or_else(|| self.file(), Ok)
    }

    fn calculator(&self) -> Result<&Calculator, Problem> {
        Ok(&self.model.as_ref().ok_or("no model is open")?.0)
    }

    fn take_parcel(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.parcel)
    }

    pub fn answer(&mut self, [request, parcel]: [Vec<u8>; 2]) -> Result<[Vec<u8>; 2], Problem> {
        self.parcel = parcel;
        Ok([rmp_serde::from_slice::<Request>(&request)?.answer(self)?, self.take_parcel()])
    }
}

pub trait Task: Into<Request> {
    type Answer: Serialize + DeserializeOwned;

    fn run(self, desk: &mut Desk) -> Result<Self::Answer, Problem>;
}

/// Declares [`Request`], with a variant for each type of [`Task`].
macro_rules! tasks {
    ($($task:ident),*) => {
        #[derive(Serialize, Deserialize)]
        pub enum Request { $($task(Box<$task>)),* }

        $(impl From<$task> for Request {
            fn from(task: $task) -> Self { Self::$task(task.into()) }
        })*

        impl Request {
            fn answer(self, desk: &mut Desk) -> Result<Vec<u8>, Problem> {
                Ok(match self {
                    $(Self::$task(task) => rmp_serde::to_vec_named(&task.run(desk).map_err(|problem| problem.to_string()))?),*
                })
            }
        }
    };
}

tasks!(
    OpenTable,
    FindLayout,
    Shape,
    Explore,
    WriteTable,
    Import,
    ReadRecipe,
    Review,
    Prepare,
    SetBench,
    RunJob,
    OpenModel,
    Publish,
    Reword,
    OutlineOther,
    MatchInputs,
    OutcomeLevels,
    ReadRows,
    AnswerRows,
    WriteScores,
    Validate,
    Recalibrate
);
