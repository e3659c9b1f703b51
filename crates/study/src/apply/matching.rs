//! What another table's columns are read as, input by input, before any row is scored.

use riskglass_core::input::units::Unit;
use riskglass_core::input::{Category, Number, Refusal};
use riskglass_core::math::{quantile, sorted};
use riskglass_core::text::{counted, grouped};
use riskglass_core::{Input, Range};
use riskglass_table::{Mapping, Place, RowReader, Source, StatedUnit, Table, TableError};
use serde::{Deserialize, Serialize};

use crate::cohort::column_review::MAX_LISTED_LEVELS;
use crate::cohort::guards::odd_values::likely_code;

/// With more than this share of a column outside the training range, its unit must be stated.
const MAX_OUTSIDE: f64 = 0.25;
/// Fewer values than this say little of their unit.
const MIN_TO_JUDGE: usize = 20;
const MAX_SUSPECTS: usize = 3;

/// How one input fares in the table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Matched {
    pub column: Option<String>,
    /// With no column, one that is named like the input's label.
    pub suggestion: Option<String>,
    /// Of a category or a flag. Empty past [`MAX_LISTED_LEVELS`].
    pub levels: Vec<MatchedLevel>,
    /// Of a number: the values that it is read as, beside those that the model learnt from.
    pub values: Option<String>,
    /// Cells that may well mean a missing value.
    pub suspects: Vec<String>,
    /// What must be settled before any row is scored.
    pub obstacle: Option<String>,
    /// What is wrong with some of its cells.
    pub remark: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatchedLevel {
    pub cell: String,
    pub rows: usize,
    pub meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Meaning {
    Unknown,
    Missing,
    /// The name of one of the input's levels.
    Level(String),
}

pub fn match_inputs(table: &Table, inputs: &[Input], mapping: &Mapping) -> Vec<Matched> {
    let mut all: Vec<Matched> = inputs.iter().map(|input| matched(table, input, mapping)).collect();
    for (index, input) in inputs.iter().enumerate() {
        let Some(column) = all[index].column.clone() else { continue };
        let shares = |&other: &usize| other != index && all[other].column.as_ref() == Some(&column);
        if let Some(other) = (0..inputs.len()).find(shares) {
            let problem =
                Some(format!("“{column}” is also the column for {}", inputs[other].label));
            if mapping.source(&input.name).place == Place::OwnName && input.name != column {
                all[index] = Matched { obstacle: problem, ..Matched::default() };
            } else if all[index].remark.is_none() {
                all[index].remark = problem;
            }
        }
    }
    all
}

fn matched(table: &Table, input: &Input, mapping: &Mapping) -> Matched {
    let (source, inputs) = (mapping.source(&input.name), std::slice::from_ref(input));
    let column = match source.column(table, input) {
        Ok(Some(column)) => column,
        Ok(None) => return Matched::default(),
        Err(_) => {
            let mut named_alike = [&input.label]
                .into_iter()
                .chain(&input.other_names)
                .filter_map(|name| table.find(name).ok());
            return Matched {
                suggestion: named_alike.next().map(|column| table.names()[column].clone()),
                obstacle: Some("choose its column, or leave it blank".into()),
                ..Matched::default()
            };
        }
    };
    let doubt = RowReader::mapped(table, inputs, mapping).err();
    let mut matched = Matched {
        column: Some(table.names()[column].clone()),
        obstacle: doubt.as_ref().map(TableError::to_string),
        ..Matched::default()
    };
    // With its unit taken as stated, a number can be described in spite of any doubt.
    let mut undoubted = mapping.clone();
    match input.levels() {
        Some(category) => {
            matched.levels = levels(table, column, (input, &category), &source, doubt.as_ref())
        }
        None => {
            undoubted.edit(&input.name).unit = source.unit.or(Some(StatedUnit::Known(Unit::Own)))
        }
    }
    if let Ok(reader) = RowReader::mapped(table, inputs, &undoubted) {
        let present = matched.read_cells(&reader);
        if let Some(number) =
            input.as_number().filter(|number| !number.is_flag && !present.is_empty())
        {
            matched.describe_values((input, number), &present, source.unit.is_some());
        }
    }
    matched
}

fn levels(
    table: &Table,
    column: usize,
    (input, category): (&Input, &Category),
    source: &Source,
    doubt: Option<&TableError>,
) -> Vec<MatchedLevel> {
    let mut table = table.clone();
    table.set_missing(column, &input.missing);
    table.set_levels(column, category.levels.iter().map(|level| &level.name));
    let levels = table.levels(column);
    if levels.names.len() > MAX_LISTED_LEVELS {
        return Vec::new();
    }
    let doubted = match doubt {
        Some(TableError::OtherCodes { levels, .. } | TableError::UnknownLevels { levels, .. }) => {
            &levels[..]
        }
        _ => &[],
    };
    let level = |(cell, rows): (&String, usize)| {
        let meaning = match source.level(category, cell).ok().or(category.pooled) {
            _ if source.missing.contains(cell) => Meaning::Missing,
            Some(level) if !doubted.contains(cell) => {
                Meaning::Level(category.levels[level].name.clone())
            }
            _ => Meaning::Unknown,
        };
        MatchedLevel { cell: cell.clone(), rows, meaning }
    };
    levels.names.iter().zip(levels.counts()).map(level).collect()
}

impl Matched {
    /// Notes the cells that are refused, and returns the values of the others, sorted.
    fn read_cells(&mut self, reader: &RowReader) -> Vec<f64> {
        let (mut values, mut refused, mut first) = (Vec::new(), 0, None);
        for index in 0..reader.table().row_count() {
            let row = reader.read(index);
            values.push(row.values[0]);
            let Some((column, refusal)) = row.refusals().next() else { continue };
            refused += 1;
            first = first.or_else(|| reader.refusal(index, &row));
            let cell = reader.table().cell(index, column).to_owned();
            let may_be_code =
                matches!(refusal, Refusal::NotANumber(_) | Refusal::Impossible { .. });
            if may_be_code && self.suspects.len() < MAX_SUSPECTS && !self.suspects.contains(&cell) {
                self.suspects.push(cell);
            }
        }
        self.remark = first.map(|first| {
            format!("{} cannot be read; the first is {first}", counted(refused, "cell"))
        });
        sorted(values)
    }

    fn describe_values(
        &mut self,
        (input, number): (&Input, &Number),
        present: &[f64],
        has_stated_unit: bool,
    ) {
        let (low, high) = (present[0], present[present.len() - 1]);
        let outside = present.iter().filter(|&&value| !number.seen.contains(value)).count();
        let against = match outside {
            0 => "Every value is within".into(),
            1 => "One value is outside".into(),
            _ => format!("{} of {} values are outside", grouped(outside), grouped(present.len())),
        };
        self.values = Some(format!(
            "Read as {}, with a median of {}. {against} the model’s {}.",
            number.show_range(Range { low, high }),
            input.show(quantile(present, 0.5)),
            number.show_range(number.seen)
        ));
        if has_stated_unit || self.obstacle.is_some() {
            return;
        }
        if let Some((code, rows)) =
            likely_code(present).filter(|(code, _)| !number.seen.contains(*code))
        {
            self.suspects.push(code.to_string());
            self.obstacle = Some(format!(
                "it is {code} in {}, far from its other values. Say if that means missing, or else choose its unit",
                counted(rows, "row")
            ));
        } else if present.len() >= MIN_TO_JUDGE
            && outside as f64 > MAX_OUTSIDE * present.len() as f64
        {
            self.obstacle = Some("many of its values are outside the training range, perhaps in another unit. Mend the file, or else choose its unit".into());
        }
    }
}
