//! The open model on another table: matching its columns, and scoring it.

use riskglass_study::apply::matching::{Matched, match_inputs};
use riskglass_study::apply::scoring::{ScoreColumns, scorable};
use riskglass_study::cohort::column_review::MAX_LISTED_LEVELS;
use riskglass_study::cohort::shape;
use riskglass_study::{Recipe, StatedOutcome, outcomes_for};
use riskglass_table::{Cell, Coding, Mapping, Row, RowReader, ScoredWorkbook, Table, csv_file};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::tables::Outline;
use crate::{Problem, Task, WorkerState};

impl WorkerState {
    fn other(&self) -> Result<&Table, Problem> {
        if let Some(table) = self.other_for_model.get() {
            return Ok(table);
        }
        let file = self.other.as_ref().ok_or("no table is open")?;
        let model = self.calculator()?.model();
        let mut table = shape::rows_for_model(file, model)?.unwrap_or_else(|| file.clone());
        shape::add_model_columns(&mut table, model, &Recipe::of_model(model)?)?;
        Ok(self.other_for_model.get_or_init(|| table))
    }

    pub(crate) fn reader(&self, mapping: &Mapping) -> Result<RowReader<'_>, Problem> {
        let (mut table, inputs) = (self.other()?.clone(), &self.calculator()?.model().inputs);
        table.keep_blank_patients(inputs, mapping);
        Ok(RowReader::mapped(&table, inputs, mapping)?.defined_for(self.calculator()?.model()))
    }
}

/// The table as the model reads it. One of timed measurements has become a row for each patient.
#[derive(Serialize, Deserialize)]
pub struct OutlineOther;

impl Task for OutlineOther {
    type Answer = Outline;

    fn run(self, state: &mut WorkerState) -> Result<Outline, Problem> {
        Ok(Outline::of(state.other()?))
    }
}

#[derive(Serialize, Deserialize)]
pub struct MatchInputs(pub Mapping);

impl Task for MatchInputs {
    type Answer = Vec<Matched>;

    fn run(self, state: &mut WorkerState) -> Result<Vec<Matched>, Problem> {
        Ok(match_inputs(state.other()?, &state.calculator()?.model().inputs, &self.0))
    }
}

/// With the column's codes for a missing value.
#[derive(Serialize, Deserialize)]
pub struct OutcomeLevels(pub String, pub Vec<String>);

impl Task for OutcomeLevels {
    /// Each level with its rows, and what they mean if that is as in training.
    type Answer = (Vec<(String, usize)>, Coding);

    fn run(self, state: &mut WorkerState) -> Result<Self::Answer, Problem> {
        let (mut table, model) = (state.other()?.clone(), state.calculator()?.model());
        let stated = StatedOutcome { column: self.0, missing: self.1, ..StatedOutcome::default() };
        let column = table.find(&stated.column)?;
        table.set_missing(column, &stated.missing);
        if let Some(trained) = &model.card.outcome {
            table.set_missing(column, &trained.missing);
        }
        let levels = table.levels(column);
        if levels.names.len() > MAX_LISTED_LEVELS {
            return Err(format!(
                "“{}” has too many different values to be an outcome",
                stated.column
            )
            .into());
        }
        let coding = outcomes_for(model, &table, &stated).map_or_default(|events| events.coding);
        Ok((levels.names.iter().cloned().zip(levels.counts()).collect(), coding))
    }
}

/// Rows that are scored together.
#[derive(Serialize, Deserialize)]
pub struct Block {
    pub rows: usize,
    /// Those with no refused cell.
    pub scorable: usize,
    /// Those of them of which something must be said, such as that a value is outside the training range.
    pub with_notes: usize,
    /// Each row's values if it has them, and each row's notes. They are packed so that the page need
    /// not read them to pass them on.
    packed: ByteBuf,
}

#[derive(Serialize, Deserialize)]
pub struct ReadRows {
    pub mapping: Mapping,
    pub wanted: ScoreColumns,
    /// If so, a table that no sheet can hold is refused before it is scored.
    pub as_workbook: bool,
}

impl Task for ReadRows {
    type Answer = Vec<Block>;

    fn run(self, state: &mut WorkerState) -> Result<Vec<Block>, Problem> {
        let (reader, size) = (state.reader(&self.mapping)?, self.wanted.block());
        if self.as_workbook {
            reader.table().check_fits_sheet()?;
        }
        let count = reader.table().row_count();
        let block = |start: usize| {
            let rows: Vec<Row> = (start..count).take(size).map(|row| reader.read(row)).collect();
            let values: Vec<Option<&[f64]>> = rows.iter().map(scorable).collect();
            let notes: Vec<Vec<String>> = rows.iter().map(|row| reader.notes(row)).collect();
            Ok(Block {
                rows: rows.len(),
                scorable: values.iter().flatten().count(),
                with_notes: rows
                    .iter()
                    .filter(|row| scorable(row).is_some() && !row.notes.is_empty())
                    .count(),
                packed: rmp_serde::to_vec(&(values, notes))?.into(),
            })
        };
        (0..count).step_by(size).map(block).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct AnswerRows(pub ScoreColumns, pub Block);

/// The cells for a [`Block`], packed like its values.
#[derive(Serialize, Deserialize)]
pub struct Answers(ByteBuf);

impl Task for AnswerRows {
    type Answer = Answers;

    fn run(self, state: &mut WorkerState) -> Result<Answers, Problem> {
        let Self(wanted, block) = self;
        let (values, notes): (Vec<Option<Vec<f64>>>, Vec<Vec<String>>) =
            rmp_serde::from_slice(&block.packed)?;
        let rows: Vec<Option<&[f64]>> = values.iter().map(Option::as_deref).collect();
        let mut answers = wanted.answers(state.calculator()?, &rows);
        for (answer, notes) in answers.iter_mut().zip(notes) {
            wanted.annotate(answer, &notes);
        }
        Ok(Answers(rmp_serde::to_vec(&answers)?.into()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct WriteScores {
    pub mapping: Mapping,
    pub wanted: ScoreColumns,
    /// For every row, in order.
    pub answers: Vec<Answers>,
    pub as_workbook: bool,
}

impl Task for WriteScores {
    /// The file, and any warnings.
    type Answer = (ByteBuf, Vec<String>);

    fn run(self, state: &mut WorkerState) -> Result<Self::Answer, Problem> {
        let reader = state.reader(&self.mapping)?;
        let (table, mut start) = (reader.table(), 0);
        let (header, warnings) = self.wanted.header(table, state.calculator()?.model());
        let mut workbook =
            self.as_workbook.then(|| ScoredWorkbook::new(table, &header)).transpose()?;
        let mut text = csv_file(&header, &[]);
        for Answers(packed) in self.answers {
            let answers: Vec<Vec<Cell>> = rmp_serde::from_slice(&packed)?;
            let count = answers.len();
            match &mut workbook {
                Some(workbook) => workbook.push(answers)?,
                None => text.extend(table.csv_rows(start, &answers)),
            }
            start += count;
        }
        Ok((workbook.map_or(Ok(text), ScoredWorkbook::finish)?.into(), warnings))
    }
}
