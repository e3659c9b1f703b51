//! The open model on another cohort: validating it, reporting and recording that, and recalibrating.

use riskglass_core::Calculator;
use riskglass_core::model::file::fingerprint;
use riskglass_core::model::joint::Step;
use riskglass_study::apply::rivals::Rival;
use riskglass_study::{ExternalCohort, ExternalValidation, StatedOutcome, Update, ValidationPlan};
use riskglass_table::Mapping;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Problem, Task, WorkerState};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Validate {
    pub mapping: Mapping,
    pub stated: StatedOutcome,
    pub plan: ValidationPlan,
    pub rival: Option<ChosenRival>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum ChosenRival {
    Column { name: String, missing: Vec<String> },
    Model { name: String, file: ByteBuf },
}

impl Validate {
    fn cohort<'a>(&self, state: &'a WorkerState) -> Result<ExternalCohort<'a>, Problem> {
        Ok(ExternalCohort::new(state.calculator()?, &state.reader(&self.mapping)?, &self.stated)?)
    }

    fn validation(&self, state: &WorkerState) -> Result<ExternalValidation, Problem> {
        let rival = match &self.rival {
            Some(ChosenRival::Column { name, missing }) => Some(Rival::Column { name, missing }),
            Some(ChosenRival::Model { name, file }) => Some(Rival::Model {
                name,
                calculator: &Calculator::from_bytes(file)?,
                mapping: &self.mapping,
            }),
            None => None,
        };
        Ok(self.cohort(state)?.validate(&self.plan, rival.as_slice())?)
    }
}

impl Task for Validate {
    /// With each input's distribution in the development cohort.
    type Answer = (ExternalValidation, Vec<Vec<Step>>);

    fn run(self, state: &mut WorkerState) -> Result<Self::Answer, Problem> {
        Ok((self.validation(state)?, state.calculator()?.model().joint.marginals.clone()))
    }
}

/// Makes a file from a validation.
#[derive(Serialize, Deserialize)]
pub struct Conclude {
    pub validate: Validate,
    /// The cohort's short name.
    pub source: String,
    pub product: Conclusion,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Conclusion {
    Report,
    RecordedModel,
    RecalibratedModel(Update),
}

impl Task for Conclude {
    type Answer = ByteBuf;

    fn run(self, state: &mut WorkerState) -> Result<ByteBuf, Problem> {
        let Self { validate, source, product } = self;
        let (calculator, file) = state.model.as_ref().ok_or("no model is open")?;
        let model = calculator.model();
        Ok(ByteBuf::from(match product {
            Conclusion::Report => riskglass_report::validation::report(
                &validate.validation(state)?,
                model,
                &source,
                &fingerprint(file),
            )
            .into(),
            Conclusion::RecordedModel => {
                validate.validation(state)?.recorded_on(model, &source)?.to_bytes()?
            }
            Conclusion::RecalibratedModel(update) => {
                validate.cohort(state)?.recalibrate(&source, update)?.to_bytes()?
            }
        }))
    }
}
