//! Other libraries' models, and typed formulas.

use riskglass_core::text::counted;
use riskglass_study::{ImportOptions, ImportedModel, import};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Problem, Task, WorkerState};

#[derive(Serialize, Deserialize)]
pub struct Import {
    /// Each with its name.
    pub files: Vec<(String, ByteBuf)>,
    /// Whether the open table is the model's.
    pub uses_table: bool,
    pub options: ImportOptions,
}

impl Task for Import {
    /// The model's file, and what the user should hear of it.
    type Answer = (ByteBuf, Vec<String>);

    fn run(self, state: &mut WorkerState) -> Result<Self::Answer, Problem> {
        let files: Vec<(&str, &[u8])> =
            self.files.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect();
        let table = self.uses_table.then(|| state.cohort()).transpose()?;
        let ImportedModel { model, warnings, agreement } = import(&files, table, &self.options)?;
        let agreement = agreement.map(|it| {
            format!(
                "its risks are within {:.0e} of the library’s in {}",
                it.within,
                counted(it.rows, "row")
            )
        });
        Ok((model.to_bytes()?.into(), agreement.into_iter().chain(warnings).collect()))
    }
}
