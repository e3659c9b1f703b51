//! Reads one input's cells from its column, and stops where its unit or its levels are in doubt.

use foldhash::HashMap;
use riskglass_core::input::units::{Unit, tidy};
use riskglass_core::input::{Category, Refusal, level_key};
use riskglass_core::text::unit_key;
use riskglass_core::{Input, Level, MIN_PATIENTS};

use crate::mapping::{Source, StatedUnit};
use crate::notation::{is_minutes, minutes};
use crate::numbers::NumberReader;
use crate::{Table, TableError};

/// Values looked at to judge a column's unit, or to learn how it spells its levels.
const SAMPLE: usize = 500;

/// The fewest values that can show a column to be in the input's second unit, and in any other.
const MIN_FOR_SECOND_UNIT: usize = 5;

const MIN_FOR_ANY_UNIT: usize = 20;

/// A level in this share of the rows is not a rare one.
const COMMON_SHARE: f64 = 0.1;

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

impl ColumnReader {
    /// Applies the input's codes for a blank to `table`.
    pub fn new(
        table: &mut Table,
        input: &Input,
        source: &Source,
    ) -> Result<Option<Self>, TableError> {
        let Some(column) = source.column(table, input)? else { return Ok(None) };
        if wants_codes(input, source, &table.info(column).codes) {
            table.use_codes(column);
        }
        let mut source = source.clone();
        let is_second_unit = input
            .conversion()
            .is_some_and(|other| unit_key(&other.unit) == unit_key(&table.info(column).unit));
        if is_second_unit && source.unit.is_none() {
            source.unit = Some(StatedUnit::Known(Unit::Other));
        }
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

    /// The column's [`Table::plain_numbers`], if they are the input's values as they stand.
    pub fn plain_numbers(&self, table: &Table) -> Option<Vec<f64>> {
        (self.category.is_none() && self.source.unit.is_none()).then_some(())?;
        table.plain_numbers(self.column).map(Vec::from)
    }

    /// In the input's own unit. `cell` is not blank.
    pub fn number(&self, input: &Input, cell: &str) -> Result<f64, Refusal> {
        if let Some(Ok(level)) = self.category.as_ref().map(|flag| self.level(flag, cell)) {
            return Ok(level as f64);
        }
        if let Some(minutes) = input
            .as_number()
            .filter(|number| cell.contains(':') && is_minutes(&number.unit))
            .and_then(|_| minutes(cell))
        {
            return Ok(minutes);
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

/// Whether an input knows a labelled column's values by their codes, and by none of their labels.
fn wants_codes(input: &Input, source: &Source, codes: &[[String; 2]]) -> bool {
    let Some(category) = input.levels() else { return true };
    let known = |part: usize| {
        codes.iter().filter(|pair| source.level(&category, &pair[part]).is_ok()).count()
    };
    known(1) == 0 && known(0) > 0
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
