//! Opening a table, and reviewing it against a recipe.

use std::cell::OnceCell;

use riskglass_study::Recipe;
use riskglass_study::cohort::column_review::{self, ColumnReview};
use riskglass_study::cohort::review::{self, Checked};
use riskglass_study::cohort::timeline::{self, Layout};
use riskglass_study::recipe::Timeline;
use riskglass_table::{Table, TableError};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Problem, Task, WorkerState};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    Learn,
    Apply,
}

/// The attachment is its file. If it fails, the table that was open stays open.
#[derive(Clone, Serialize, Deserialize)]
pub struct OpenTable {
    pub purpose: Purpose,
    pub sheet: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Opening {
    Opened(Outline),
    /// Any of these sheets could be the data.
    WhichSheet(Vec<String>),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub columns: Vec<String>,
    pub rows: usize,
    /// All the sheets of its workbook, and the one that it is.
    pub sheets: Option<(Vec<String>, String)>,
    pub warnings: Vec<String>,
    /// Columns that seem to name patients who have several rows.
    pub repeating_ids: Vec<String>,
}

impl Outline {
    pub(crate) fn of(table: &Table) -> Self {
        let warnings = table.flow().remarks(table.warnings());
        Self {
            columns: table.names().into(),
            rows: table.row_count(),
            sheets: table.sheets().cloned(),
            warnings,
            repeating_ids: review::repeating_ids(table),
        }
    }
}

impl Task for OpenTable {
    type Answer = Opening;

    fn run(self, state: &mut WorkerState) -> Result<Opening, Problem> {
        let table = match Table::read_sheet(&state.take_attachment(), self.sheet.as_deref()) {
            Err(TableError::UnclearSheet(sheets)) => return Ok(Opening::WhichSheet(sheets)),
            table => table?,
        };
        let outline = Outline::of(&table);
        match self.purpose {
            Purpose::Learn => {
                (state.file, state.cohort, state.profiles) = (Some(table), None, Vec::new())
            }
            Purpose::Apply => (state.other, state.other_for_model) = (Some(table), OnceCell::new()),
        }
        Ok(Opening::Opened(outline))
    }
}

/// A recipe's file, for the open table.
#[derive(Serialize, Deserialize)]
pub struct ReadRecipe {
    pub file: ByteBuf,
    /// Whether what it says of columns that the table lacks is dropped, and not refused.
    pub drops_absent: bool,
}

impl Task for ReadRecipe {
    /// With the columns that were dropped.
    type Answer = (Recipe, Vec<String>);

    fn run(self, state: &mut WorkerState) -> Result<Self::Answer, Problem> {
        let mut recipe = Recipe::from_toml(&riskglass_table::decode(&self.file))?;
        recipe.timeline = timeline::of_recipe(state.file()?, &recipe);
        let table = timeline::table_for(state.file()?, &recipe)?;
        let dropped =
            if self.drops_absent { review::drop_absent(&mut recipe, &table) } else { Vec::new() };
        Ok((review::respelled(recipe, &table)?, dropped))
    }
}

#[derive(Serialize, Deserialize)]
pub struct FindLayout(pub Timeline);

impl Task for FindLayout {
    type Answer = Layout;

    fn run(self, state: &mut WorkerState) -> Result<Layout, Problem> {
        Ok(timeline::layout(state.file()?, &self.0))
    }
}

/// Makes a row per patient from timed measurements, or goes back to the table as it was read.
#[derive(Serialize, Deserialize)]
pub struct Shape(pub Option<Timeline>);

impl Task for Shape {
    type Answer = Option<Outline>;

    fn run(self, state: &mut WorkerState) -> Result<Option<Outline>, Problem> {
        let file = state.file()?;
        (state.cohort, state.profiles) =
            (self.0.map(|timeline| timeline::widen(file, &timeline)).transpose()?, Vec::new());
        Ok(state.cohort.as_ref().map(Outline::of))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Review(pub Recipe);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Reviewed {
    pub profiles: Vec<ColumnReview>,
    /// `None` until the recipe says what the event is.
    pub checked: Option<Result<Checked, String>>,
}

impl Task for Review {
    type Answer = Reviewed;

    fn run(self, state: &mut WorkerState) -> Result<Reviewed, Problem> {
        let mut earlier = std::mem::take(&mut state.profiles).into_iter();
        let (Self(recipe), table) = (self, state.cohort()?);
        let profile = |(column, stated)| {
            earlier.next().filter(|(before, _)| *before == stated).unwrap_or_else(|| {
                let (notes, is_vouched_for) = &stated;
                let profile = column_review::review_column(table, column, notes, *is_vouched_for);
                (stated, profile)
            })
        };
        let profiles: Vec<_> = column_review::notes_by_column(table, &recipe)
            .into_iter()
            .enumerate()
            .map(profile)
            .collect();
        let checked = (!recipe.outcome.positive.is_empty())
            .then(|| review::check(table, &recipe).map_err(|error| error.to_string()));
        state.profiles = profiles;
        Ok(Reviewed {
            profiles: state.profiles.iter().map(|(_, profile)| profile.clone()).collect(),
            checked,
        })
    }
}
