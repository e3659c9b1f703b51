//! Opening a table, and reviewing it against a recipe.

use std::cell::OnceCell;

use riskglass_core::text::counted;
use riskglass_dataset::Dataset;
use riskglass_study::Recipe;
use riskglass_study::cohort::column_review::{self, ColumnReview};
use riskglass_study::cohort::mending::mend;
use riskglass_study::cohort::review::{self, Checked};
use riskglass_study::cohort::shape;
use riskglass_study::cohort::timeline::{self, Layout};
use riskglass_study::recipe::{InputNotes, Timeline};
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
    pub layout: riskglass_table::Layout,
    /// Whether the attachment is a `Dataset` from the converter, in place of the file.
    pub is_dataset: bool,
    /// A REDCap data dictionary's file.
    pub dictionary: Option<ByteBuf>,
}

/// What the user must say before a file can be read.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum LayoutQuestion {
    /// Any of these could be the data.
    Sheet(Vec<String>),
    /// With its row's number.
    SecondRow(u64),
}

impl OpenTable {
    pub fn new(purpose: Purpose) -> Self {
        Self { purpose, layout: Default::default(), is_dataset: false, dictionary: None }
    }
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
    type Answer = Result<Outline, LayoutQuestion>;

    fn run(self, state: &mut WorkerState) -> Result<Self::Answer, Problem> {
        let bytes = state.take_attachment();
        let read = if self.is_dataset {
            Table::from_dataset(rmp_serde::from_slice::<Dataset>(&bytes)?)
        } else {
            Table::read_with(&bytes, &self.layout)
        };
        let mut table = match read {
            Err(TableError::UnclearSheet(sheets)) => return Ok(Err(LayoutQuestion::Sheet(sheets))),
            Err(TableError::UnclearSecondRow(row)) => {
                return Ok(Err(LayoutQuestion::SecondRow(row)));
            }
            table => table?,
        };
        if table.row_count() == 0 && self.purpose == Purpose::Learn {
            return Err(TableError::NoRows.into());
        }
        if let Some(dictionary) = &self.dictionary {
            table.apply_dictionary(&Table::read(dictionary)?)?;
        }
        let outline = Outline::of(&table);
        match self.purpose {
            Purpose::Learn => {
                (state.file, state.cohort, state.profiles) = (Some(table), None, Vec::new())
            }
            Purpose::Apply => (state.other, state.other_for_model) = (Some(table), OnceCell::new()),
        }
        Ok(Ok(outline))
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
    /// With a note on each kind of thing that was dropped.
    type Answer = (Recipe, Vec<String>);

    fn run(self, state: &mut WorkerState) -> Result<Self::Answer, Problem> {
        let mut recipe = Recipe::from_toml(&riskglass_table::decode(&self.file))?;
        recipe.timeline = timeline::of_recipe(state.file()?, &recipe);
        let (file, mut notes) = (state.file()?, Vec::new());
        if self.drops_absent {
            let plain =
                shape::table_for(file, &Recipe { derived: Default::default(), ..recipe.clone() })?;
            recipe.derived.retain(|name, it| {
                plain.find(name).is_err() && plain.find(&it.from).and(plain.find(&it.to)).is_ok()
            });
            let moved = review::drop_moved_corrections(&mut recipe, &plain);
            if moved > 0 {
                notes.push(format!(
                    "{} could not be kept, since those rows have changed",
                    counted(moved, "correction")
                ));
            }
            let table = shape::table_for(file, &recipe)?;
            if let absent @ [_, ..] = &review::drop_absent(&mut recipe, &table)[..] {
                notes.push(format!(
                    "these columns are no longer in the table, so their settings are dropped: {}",
                    absent.join(", ")
                ));
            }
        }
        let table = shape::prepare(file, &mut recipe)?;
        Ok((review::respelled(recipe, &table)?, notes))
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

/// Makes the table that a recipe is about.
#[derive(Serialize, Deserialize)]
pub struct Shape(pub Recipe);

impl Task for Shape {
    /// `None` if it has the file's own rows and columns.
    type Answer = Option<Outline>;

    fn run(self, state: &mut WorkerState) -> Result<Option<Outline>, Problem> {
        let file = state.file()?;
        let table = shape::table_for(file, &self.0)?;
        let mut outline = (self.0.timeline.is_some() || table.names() != file.names())
            .then(|| Outline::of(&table));
        if let Some(outline) = &mut outline {
            outline.warnings.retain(|warning| !file.warnings().contains(warning));
        }
        (state.cohort, state.profiles) = (Some(table), Vec::new());
        Ok(outline)
    }
}

/// Has the recipe change a column's `cell` to `to`, or to a blank if that is empty.
#[derive(Serialize, Deserialize)]
pub struct Mend {
    pub recipe: Recipe,
    pub column: String,
    pub cell: String,
    pub to: String,
}

impl Task for Mend {
    /// The column's new notes.
    type Answer = InputNotes;

    fn run(mut self, state: &mut WorkerState) -> Result<InputNotes, Problem> {
        mend(state.cohort()?, &mut self.recipe, &self.column, &self.cell, &self.to)?;
        Ok(self.recipe.notes_mut(&self.column).clone())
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
