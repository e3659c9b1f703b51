//! Opening a model, and making the files that publish it.

use riskglass_core::{Calculator, Model};
use riskglass_export::{Export, ModelFile};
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

/// Gives the open model a recipe's words, and perhaps another threshold. No risk changes.
#[derive(Serialize, Deserialize)]
pub struct Reword {
    pub recipe: Recipe,
    pub threshold: Option<f64>,
}

impl Task for Reword {
    /// The new model's file.
    type Answer = ByteBuf;

    fn run(self, state: &mut WorkerState) -> Result<ByteBuf, Problem> {
        let mut model = state.calculator()?.model().clone();
        self.recipe.reword(&mut model)?;
        if let Some(threshold) = self.threshold {
            riskglass_study::recipe::fix_threshold(&mut model, threshold)?;
        }
        Ok(model.to_bytes()?.into())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Site {
    /// By name.
    pub files: Vec<(String, ByteBuf)>,
    pub companions: Vec<Companion>,
}

/// A model that is published beside the open one.
#[derive(Serialize, Deserialize)]
pub struct Companion {
    pub name: String,
    pub file: ByteBuf,
}

impl Site {
    fn export(self, model: &Model, bytes: &[u8]) -> Result<Export, Problem> {
        let mut others = Vec::new();
        for Companion { name, file } in &self.companions {
            let other = Model::from_bytes(file)?;
            if other.holds_patients() {
                return Err(format!("“{name}” holds patients’ values, so it is published only when it is the open model").into());
            }
            others.push(other);
        }
        let mut models = vec![ModelFile { name: &model.card.about.title, model, bytes }];
        models.extend((self.companions.iter().zip(&others)).map(|(it, model)| ModelFile {
            name: &it.name,
            model,
            bytes: &it.file,
        }));
        let files = self.files.into_iter().map(|(name, bytes)| (name, bytes.into_vec())).collect();
        Ok(Export::new(&files, &models)?)
    }
}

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
        let export = |site: Site| site.export(calculator.model(), file);
        Ok(ByteBuf::from(match self {
            Self::SingleFile(site) => export(site)?.single_file()?.into(),
            Self::Zip(site) => export(site)?.zip()?,
            Self::Report => riskglass_report::development(calculator.model(), file)?.into(),
        }))
    }
}
