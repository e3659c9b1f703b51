//! Opening a model, and making the files that publish it.

use riskglass_core::Calculator;
use riskglass_export::Export;
use riskglass_study::Recipe;
use riskglass_worker::Summary;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Problem, Task, WorkerState};

/// The attachment is its file.
#[derive(Serialize, Deserialize)]
pub struct OpenModel;

impl Task for OpenModel {
    type Answer = Summary;

    fn run(self, state: &mut WorkerState) -> Result<Summary, Problem> {
        let file = state.take_attachment();
        state.other_for_model.take();
        let (calculator, file) = state.model.insert((Calculator::from_bytes(&file)?, file));
        Ok(Summary::of(calculator, file))
    }
}

/// Gives the open model the words of a recipe that differs from its own in nothing else.
#[derive(Serialize, Deserialize)]
pub struct Reword(pub Recipe);

impl Task for Reword {
    /// The new model's file.
    type Answer = ByteBuf;

    fn run(self, state: &mut WorkerState) -> Result<ByteBuf, Problem> {
        let mut model = state.calculator()?.model().clone();
        self.0.reword(&mut model)?;
        Ok(model.to_bytes()?.into())
    }
}

/// The site's files, by name.
pub type Site = Vec<(String, ByteBuf)>;

#[derive(Serialize, Deserialize)]
pub enum Publish {
    SingleFile(Site),
    Zip(Site),
    Report,
}

impl Task for Publish {
    type Answer = ByteBuf;

    fn run(self, state: &mut WorkerState) -> Result<ByteBuf, Problem> {
        let (calculator, file) = state.model.as_ref().ok_or("no model is open")?;
        let export = |site: Site| {
            Export::new(
                &site.into_iter().map(|(name, bytes)| (name, bytes.into_vec())).collect(),
                file,
            )
        };
        Ok(ByteBuf::from(match self {
            Self::SingleFile(site) => export(site)?.single_file()?.into(),
            Self::Zip(site) => export(site)?.zip()?,
            Self::Report => riskglass_report::development(calculator.model(), file)?.into(),
        }))
    }
}
