//! Where a table holds each of a model's inputs, if its names, units or levels differ.

use std::collections::BTreeMap;

use foldhash::HashMap;
use riskglass_core::input::{Category, Refusal, level_key};
use riskglass_core::number::unit_key;
use riskglass_core::units::{Unit, tidy};
use riskglass_core::{Input, Level, MIN_PATIENTS};
use serde::{Deserialize, Serialize};

use crate::numbers::NumberReader;
use crate::{Table, TableError};

/// Values looked at to judge a column's unit, or to learn how it spells its levels.
const SAMPLE: usize = 500;
/// The fewest values that can show a column to be in the input's second unit, and in any other.
const MIN_FOR_SECOND_UNIT: usize = 5;
const MIN_FOR_ANY_UNIT: usize = 20;
/// A level in this share of the rows is not a rare one.
const COMMON_SHARE: f64 = 0.1;

/// By input name. An input that is not here is read from the column of its own name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mapping(pub BTreeMap<String, Source>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub place: Place,
    /// Until it is stated, values that seem to be in another unit are an error.
    pub unit: Option<StatedUnit>,
    /// From the table's levels to the input's.
    pub levels: BTreeMap<String, String>,
    /// This table's own codes for a blank.
    pub missing: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Place {
    #[default]
    OwnName,
    Column(String),
    /// The input is blank in every row.
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum StatedUnit {
    Known(Unit),
    /// The input's value is the table's × `factor` + `offset`.
    Converted {
        factor: f64,
        offset: f64,
    },
}

/// Reads one input's cells.
pub(crate) struct ColumnReader {
    pub column: usize,
    numbers: NumberReader,
    source: Source,
    /// The input's levels, if it is a category or a flag.
    category: Option<Category>,
    /// The level that each common spelling stands for, since matching one loosely is slow.
    spellings: HashMap<String, Result<usize, Refusal>>,
}

impl Mapping {
    /// Leaves blank those of `inputs` for which the table has no column.
    pub fn allowing_absent(table: &Table, inputs: &[String]) -> Self {
        let is_absent =
            |name: &&String| matches!(table.find(name), Err(TableError::NoColumn { .. }));
        let absent = Source { place: Place::Absent, ..Source::default() };
        Self(inputs.iter().filter(is_absent).map(|name| (name.clone(), absent.clone())).collect())
    }

    pub fn source(&self, input: &str) -> Source {
        self.0.get(input).cloned().unwrap_or_default()
    }

    pub fn edit(&mut self, input: &str) -> &mut Source {
        self.0.entry(input.into()).or_default()
    }

    pub(crate) fn check(&self, inputs: &[Input]) -> Result<(), TableError> {
        inputs.iter().try_for_each(|input| {
            let problem = self.source(&input.name).problem(input);
            problem.map_or(Ok(()), |problem| {
                Err(TableError::Mapping { input: input.name.clone(), problem })
            })
        })
    }
}

impl Source {
    /// The input's column, if it is to have one.
    pub fn column(&self, table: &Table, input: &Input) -> Result<Option<usize>, TableError> {
        match &self.place {
            Place::OwnName => table.find(&input.name).map(Some),
            Place::Column(name) => table.find(name).map(Some),
            Place::Absent => Ok(None),
        }
    }

    /// The level that `cell` has been stated to be.
    fn stated_level(&self, cell: &str) -> Option<&String> {
        self.levels.iter().find(|(from, _)| level_key(from) == level_key(cell)).map(|(_, to)| to)
    }

    /// Which of an input's levels `cell` is.
    pub fn level(&self, category: &Category, cell: &str) -> Result<usize, Refusal> {
        let name = self.stated_level(cell).map_or(cell, String::as_str);
        category.read(name).or_else(|refusal| match name {
            "Y" | "y" => category.read("yes").or(Err(refusal)),
            "N" | "n" => category.read("no").or(Err(refusal)),
            _ => Err(refusal),
        })
    }

    fn problem(&self, input: &Input) -> Option<String> {
        match (input.levels(), self.unit) {
            (_, Some(_)) if input.as_number().is_none() => {
                Some("it is a category, and has no unit".into())
            }
            (Some(category), None) => self
                .levels
                .values()
                .find_map(|level| category.read(level).err())
                .map(|refusal| refusal.to_string()),
            _ if !self.levels.is_empty() => Some("it is a number, and has no levels".into()),
            (_, Some(StatedUnit::Converted { factor, offset })) => (factor == 0.0
                || !(factor + offset).is_finite())
            .then(|| "its factor must be a number other than 0".into()),
            _ => None,
        }
    }
}

impl ColumnReader {
    /// Applies the input's codes for a blank to `table`.
    pub fn new(
        table: &mut Table,
        input: &Input,
        source: &Source,
    ) -> Result<Option<Self>, TableError> {
        let Some(column) = source.column(table, input)? else { return Ok(None) };
        table.set_missing(column, &input.missing);
        table.set_missing(column, &source.missing);
        let mut reader = Self {
            column,
            numbers: NumberReader::new(table, column),
            source: source.clone(),
            category: input.levels().filter(|_| source.unit.is_none()),
            spellings: HashMap::default(),
        };
        let doubt = match &reader.category {
            Some(category) => {
                for cell in table.cells(column).take(SAMPLE) {
                    reader
                        .spellings
                        .entry(cell.into())
                        .or_insert_with(|| source.level(category, cell));
                }
                let counted = counted_levels(table, column);
                let (input, column) = (input.name.clone(), table.names()[column].clone());
                match (
                    reader.shifted_codes(category, &counted),
                    reader.common_unknown_levels(category, &counted),
                ) {
                    (Some(levels), _) => Some(TableError::OtherCodes { input, column, levels }),
                    (None, Some(levels)) => {
                        Some(TableError::UnknownLevels { input, column, levels })
                    }
                    (None, None) => None,
                }
            }
            None if source.unit.is_none() => reader.unit_doubt(table, input),
            None => None,
        };
        doubt.map_or(Ok(Some(reader)), Err)
    }

    /// In the input's own unit. `cell` is not blank.
    pub fn number(&self, input: &Input, cell: &str) -> Result<f64, Refusal> {
        if let Some(Ok(level)) = self.category.as_ref().map(|flag| self.level(flag, cell)) {
            return Ok(level as f64);
        }
        let (value, written) = self.numbers.read_with_unit(cell)?;
        let value = match (self.source.unit, written) {
            (Some(StatedUnit::Converted { factor, offset }), _) => tidy(value * factor + offset),
            (_, Some(written)) => input.to_own_unit(value, written_unit(input, written, cell)?),
            (Some(StatedUnit::Known(unit)), None) => input.to_own_unit(value, unit),
            (None, None) => value,
        };
        if value.is_finite() { Ok(value) } else { Err(Refusal::NotANumber(cell.into())) }
    }

    pub fn level(&self, category: &Category, cell: &str) -> Result<usize, Refusal> {
        self.spellings.get(cell).cloned().unwrap_or_else(|| self.source.level(category, cell))
    }

    /// Where the model has 0 and 1 and the table 1 and 2, a 1 must not be taken at its word.
    fn shifted_codes(&self, category: &Category, cells: &[CountedLevel]) -> Option<Vec<String>> {
        let is_code = |name: &str| level_key(name).parse::<f64>().is_ok();
        let codes = || cells.iter().filter(|cell| is_code(&cell.name));
        let is_foreign = |cell: &CountedLevel| match self.source.stated_level(&cell.name) {
            Some(level) => category.read(level).ok() != category.read(&cell.name).ok(),
            None => cell.is_common && category.read(&cell.name).is_err(),
        };
        let is_unused = |(index, level): (usize, &Level)| {
            is_code(&level.name)
                && cells.iter().all(|cell| self.level(category, &cell.name) != Ok(index))
        };
        let unstated: Vec<String> = codes()
            .filter(|cell| self.source.stated_level(&cell.name).is_none())
            .map(|cell| cell.name.clone())
            .collect();
        (!unstated.is_empty()
            && codes().any(is_foreign)
            && category.levels.iter().enumerate().any(is_unused))
        .then_some(unstated)
    }

    /// A level that the model does not know is scored as a rare one, unless it is plainly not rare.
    fn common_unknown_levels(
        &self,
        category: &Category,
        cells: &[CountedLevel],
    ) -> Option<Vec<String>> {
        category.pooled?;
        let unknown = || cells.iter().filter(|cell| self.level(category, &cell.name).is_err());
        let total: usize = cells.iter().map(|cell| cell.rows).sum();
        let are_most = 2 * unknown().map(|cell| cell.rows).sum::<usize>() > total;
        let levels: Vec<String> = unknown()
            .filter(|cell| are_most || cell.is_common)
            .map(|cell| cell.name.clone())
            .collect();
        (!levels.is_empty()).then_some(levels)
    }

    fn unit_doubt(&self, table: &Table, input: &Input) -> Option<TableError> {
        let number = input.as_number()?;
        let values: Vec<f64> = table
            .cells(self.column)
            .filter_map(|cell| self.numbers.read_with_unit(cell).ok())
            // A unit that is written beside the value leaves no doubt, if the input has one to match.
            .filter(|(_, written)| written.is_none() || number.unit.is_empty())
            .map(|(value, _)| value)
            .take(SAMPLE)
            .collect();
        let share = |test: &dyn Fn(f64) -> bool| {
            values.iter().filter(|&&value| test(value)).count() as f64 / values.len() as f64
        };
        let suits_second = |value| {
            !number.usual.contains(value)
                && number.usual.contains(input.to_own_unit(value, Unit::Other))
        };
        let other = if values.len() >= MIN_FOR_SECOND_UNIT && share(&suits_second) > 0.5 {
            input.conversion()?.unit.clone()
        } else if values.len() >= MIN_FOR_ANY_UNIT
            && number.seen.low < number.seen.high
            && share(&|value| number.seen.contains(value)) < 0.1
        {
            "another unit".into()
        } else {
            return None;
        };
        Some(TableError::DoubtfulUnit {
            input: input.name.clone(),
            column: table.names()[self.column].clone(),
            usual: number.show_range(number.usual),
            other,
        })
    }
}

struct CountedLevel {
    name: String,
    rows: usize,
    is_common: bool,
}

fn counted_levels(table: &Table, column: usize) -> Vec<CountedLevel> {
    let levels = table.levels(column);
    let counts = levels.counts();
    let fewest = (COMMON_SHARE * counts.iter().sum::<usize>() as f64).max(MIN_PATIENTS as f64);
    let counted = |(name, rows)| CountedLevel { name, rows, is_common: rows as f64 >= fewest };
    levels.names.into_iter().zip(counts).map(counted).collect()
}

/// Which of an input's units is `written` in a cell. An input with no unit takes any.
fn written_unit(input: &Input, written: &str, cell: &str) -> Result<Unit, Refusal> {
    let own = input.as_number().map_or("", |number| &number.unit);
    if own.is_empty() || unit_key(own) == unit_key(written) {
        Ok(Unit::Own)
    } else if input.conversion().is_some_and(|other| unit_key(&other.unit) == unit_key(written)) {
        Ok(Unit::Other)
    } else {
        Err(Refusal::OtherUnit { text: cell.into(), expected: own.into() })
    }
}
