//! Training, shared among a pool.

use riskglass_study::jobs::{AnyJob, Workbench};
use riskglass_study::{Cohort, Recipe};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Desk, Problem, Task};

/// Makes the cohort, once for the whole pool.
#[derive(Serialize, Deserialize)]
pub struct Prepare(pub Recipe);

impl Task for Prepare {
    /// With the candidates' names.
    type Answer = (SetBench, Vec<String>);

    fn run(self, desk: &mut Desk) -> Result<Self::Answer, Problem> {
        let cohort = Cohort::new(desk.cohort()?, &self.0)?;
        Ok((SetBench(rmp_serde::to_vec_named(&(&cohort, self.0))?.into()), cohort.names()))
    }
}

/// A cohort and its recipe, packed so that the page need not read them to pass them on.
#[derive(Serialize, Deserialize)]
pub struct SetBench(ByteBuf);

impl Task for SetBench {
    type Answer = ();

    fn run(self, desk: &mut Desk) -> Result<(), Problem> {
        let (cohort, recipe) = rmp_serde::from_slice(&self.0)?;
        desk.bench = Some(Workbench::new(cohort, recipe));
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
pub struct RunJob(pub AnyJob);

impl Task for RunJob {
    /// The job's output, in MessagePack.
    type Answer = ByteBuf;

    fn run(self, desk: &mut Desk) -> Result<ByteBuf, Problem> {
        let mut output = Vec::new();
        let bench = desk.bench.as_ref().ok_or("no cohort is ready")?;
        self.0.run(bench, &mut rmp_serde::Serializer::new(&mut output).with_struct_map())??;
        Ok(output.into())
    }
}
