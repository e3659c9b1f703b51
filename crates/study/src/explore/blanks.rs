//! Where a table's blanks are, and what filling them does to it.

use std::collections::BTreeMap;

use ndarray::Array2;
use riskglass_core::input::units::tidy;
use riskglass_core::math::{descending, mean, sorted};
use riskglass_core::model::card::Flow;
use riskglass_core::text::precise;
use riskglass_core::{Input, Kind};
use riskglass_learn::missing::mice::Chain;
use riskglass_stats::groups::variance;
use riskglass_table::Table;
use serde::{Deserialize, Serialize};

use super::{Variable, variables};
use crate::cohort::filters;
use crate::cohort::prepared_input::{describe, nearest_whole};
use crate::error::StudyError;
use crate::recipe::Recipe;

const MAX_PATTERNS: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blanks {
    pub flow: Flow,
    pub rows: usize,
    /// The variables that have any, the blankest first.
    pub columns: Vec<BlankColumn>,
    /// The commonest: whether each of `columns` is blank, and the rows that are so.
    pub patterns: Vec<(Vec<bool>, usize)>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlankColumn {
    pub name: String,
    pub blanks: usize,
    pub is_dropped: bool,
    /// For a number that was filled: its mean and standard deviation, before and after.
    pub shift: Option<[[f64; 2]; 2]>,
}

/// Also returns the table, less what was dropped and with its variables' blanks filled.
pub fn impute(table: &Table, recipe: &Recipe) -> Result<(Blanks, Table), StudyError> {
    let (table, mut warnings) = (&filters::included(table, recipe)?, Vec::new());
    let (all, rows) = (variables(table, recipe, &mut warnings)?, table.row_count());
    let blanks =
        |variable: &Variable| variable.values.iter().filter(|value| value.is_nan()).count();
    let is_dropped = |variable: &Variable| {
        blanks(variable) == rows
            || blanks(variable) as f64 / rows as f64 > recipe.missing.max_column_share
    };
    let (dropped, kept): (Vec<&Variable>, Vec<&Variable>) =
        all.iter().partition(|variable| is_dropped(variable));
    warnings.extend(dropped.iter().map(|it| {
        format!(
            "dropped “{}”, which is {} blank",
            it.input.name,
            precise(blanks(it) as f64 / rows as f64)
        )
    }));

    let inputs: Vec<Input> = kept.iter().map(|variable| with_fill(variable)).collect();
    let given = Array2::from_shape_fn((rows, kept.len()), |(row, place)| kept[place].values[row]);
    let completed = match recipe.missing.chained() {
        Some(settings) => Chain::run(&inputs, given.view(), settings, recipe.seed.into()).completed,
        None => Array2::from_shape_fn(given.dim(), |(row, place)| {
            inputs[place].filled(given[[row, place]])
        }),
    };
    let place_of = |column: usize| kept.iter().position(|variable| variable.column == column);

    let order = descending(&all.iter().map(|variable| blanks(variable) as f64).collect::<Vec<_>>());
    let incomplete: Vec<&Variable> = order
        .into_iter()
        .map(|index| &all[index])
        .filter(|variable| blanks(variable) > 0)
        .collect();
    let column = |variable: &&Variable| {
        let moments = |values: Vec<f64>| [mean(values.iter().copied()), variance(&values).sqrt()];
        let shift = variable.input.as_number().and(place_of(variable.column)).map(|place| {
            [given.column(place), completed.column(place)]
                .map(|values| moments(sorted(values.iter().copied())))
        });
        let shift =
            shift.filter(|shift| shift.as_flattened().iter().all(|moment| moment.is_finite()));
        BlankColumn {
            name: variable.input.name.clone(),
            blanks: blanks(variable),
            is_dropped: is_dropped(variable),
            shift,
        }
    };
    let summary = Blanks {
        flow: table.flow(),
        rows,
        columns: incomplete.iter().map(column).collect(),
        patterns: patterns(&incomplete, rows),
        warnings,
    };

    let columns: Vec<(usize, Option<usize>)> = (0..table.names().len())
        .filter(|&column| dropped.iter().all(|it| it.column != column))
        .map(|column| (column, place_of(column)))
        .collect();
    // Numbers are all written anew, so that a column does not mix decimal marks.
    let cell = |row: usize, &(column, place): &(usize, Option<usize>)| match place
        .map(|place| (&inputs[place].kind, completed[[row, place]]))
    {
        Some((Kind::Number(_), value)) => {
            if given[[row, place.unwrap_or_default()]].is_nan() { tidy(value) } else { value }
                .to_string()
        }
        Some((Kind::Category(category), level)) => category.levels[level as usize].name.clone(),
        None => table.cell(row, column).into(),
    };
    let names = columns.iter().map(|&(column, _)| table.names()[column].clone()).collect();
    Ok((
        summary,
        Table::from_rows(
            names,
            (0..rows).map(|row| columns.iter().map(|column| cell(row, column)).collect()),
            Vec::new(),
        ),
    ))
}

/// The completed table is the author's own, so its range need hide no one.
fn with_fill(variable: &Variable) -> Input {
    let (mut input, present) = (variable.input.clone(), sorted(variable.values.iter().copied()));
    let typical = describe(&mut input, &present);
    input.fill = Some(nearest_whole(&present, typical).unwrap_or(typical));
    if let Kind::Number(number) = &mut input.kind {
        (number.seen.low, number.seen.high) = (present[0], present[present.len() - 1]);
    }
    input
}

fn patterns(variables: &[&Variable], rows: usize) -> Vec<(Vec<bool>, usize)> {
    let mut counts = BTreeMap::<Vec<bool>, usize>::new();
    for row in 0..rows {
        *counts
            .entry(variables.iter().map(|variable| variable.values[row].is_nan()).collect())
            .or_default() += 1;
    }
    let mut patterns: Vec<_> = counts.into_iter().collect();
    patterns.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));
    patterns.truncate(MAX_PATTERNS);
    patterns
}
