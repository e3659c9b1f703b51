//! What there is to know of the cohort before a model is fitted.

use riskglass_core::model::card::Flow;
use riskglass_study::Recipe;
use riskglass_study::cohort::grouping::Grouping;
use riskglass_study::explore::baseline::{Baseline, baseline};
use riskglass_study::explore::blanks::{Blanks, impute};
use riskglass_study::explore::flow;
use riskglass_study::explore::survival::{Survival, survival};
use riskglass_study::recipe::Outcome;
use riskglass_table::{Sheet, csv_file, workbook};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Problem, Task, WorkerState};

#[derive(Serialize, Deserialize)]
pub struct Explore(pub Recipe, pub Topic);

#[derive(Serialize, Deserialize)]
pub enum Topic {
    Flow,
    Baseline {
        /// The column with the groups, if it is not the outcome's.
        by: Option<String>,
        /// The variables of the multivariable model.
        adjust: Vec<String>,
    },
    Blanks,
    Survival(Grouping),
}

#[derive(Serialize, Deserialize)]
pub enum Explored {
    Flow(Flow),
    Baseline(Baseline),
    Blanks(Blanks),
    Survival(Survival),
}

impl Task for Explore {
    type Answer = Explored;

    fn run(self, state: &mut WorkerState) -> Result<Explored, Problem> {
        let (Self(recipe, topic), table) = (self, state.cohort()?);
        Ok(match topic {
            Topic::Flow => Explored::Flow(flow(table, &recipe)?),
            Topic::Baseline { by, adjust } => {
                let outcome = by.map_or(recipe.outcome.clone(), |column| Outcome {
                    column,
                    ..Outcome::default()
                });
                Explored::Baseline(baseline(table, &Recipe { outcome, ..recipe }, &adjust)?)
            }
            Topic::Blanks => Explored::Blanks(impute(table, &recipe)?.0),
            Topic::Survival(grouping) => Explored::Survival(survival(table, &recipe, &grouping)?),
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct WriteTable {
    pub contents: Contents,
    pub as_workbook: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Contents {
    /// A header, rows and a footnote.
    Given(Vec<String>, Vec<Vec<String>>, String),
    /// The cohort, with its blanks filled.
    Completed(Box<Recipe>),
    /// The row per patient that the timeline made.
    Widened,
    /// Each hour's stages of kidney injury.
    Stages(Box<riskglass_study::recipe::Timeline>),
}

impl Task for WriteTable {
    type Answer = ByteBuf;

    fn run(self, state: &mut WorkerState) -> Result<ByteBuf, Problem> {
        let cells = |table: &riskglass_table::Table| (table.names().to_vec(), table.to_rows());
        let mut note = String::new();
        let (header, rows) = match self.contents {
            Contents::Given(header, rows, footnote) => {
                note = footnote;
                (header, rows)
            }
            Contents::Completed(recipe) => cells(&impute(state.cohort()?, &recipe)?.1),
            Contents::Widened => cells(state.cohort()?),
            Contents::Stages(timeline) => {
                cells(&riskglass_study::cohort::timeline::stages(state.file()?, &timeline)?)
            }
        };
        Ok(if self.as_workbook {
            workbook([Sheet { note: &note, ..Sheet::of_text("Table", &header, &rows) }])?
        } else {
            csv_file(&header, &rows)
        }
        .into())
    }
}
