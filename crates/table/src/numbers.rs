//! Number cells. `1,250` has two readings, which the rest of its column or table may settle.

use std::fmt::Write;
use std::sync::{Arc, OnceLock};

use riskglass_core::input::Refusal;
use riskglass_core::text::{Readings, split_unit};

use crate::records::{Parsed, Records, Survey};
use crate::{StoredColumn, Table};

/// Reads the number cells of one column.
pub(crate) struct NumberReader {
    records: Arc<Records>,
    column: StoredColumn,
    separator: u8,
    /// Whether a lone point before three digits is a decimal mark, and whether a lone comma is,
    /// where that is evident. It is worked out when a cell first has two readings.
    is_decimal: OnceLock<[Option<bool>; 2]>,
}

/// A laboratory's `<0.5` or `>1000` counts as the limit itself, and so does an age of `90+`.
#[inline(always)]
pub(crate) fn readings(cell: &str) -> Option<Readings> {
    Readings::of_plain(cell).or_else(|| {
        Readings::of(
            before_plus(cell).unwrap_or(cell.trim_start_matches(['<', '>', '≤', '≥', '='])),
        )
    })
}

/// As [`readings`], of a number that may be followed by its unit.
pub(crate) fn readings_with_unit(cell: &str) -> Option<Readings> {
    readings(cell).or_else(|| readings(split_unit(cell)?.0))
}

pub(crate) fn is_limit(cell: &str) -> bool {
    cell.starts_with(['<', '>', '≤', '≥']) || before_plus(cell).is_some()
}

/// With a single digit, as in `2+`, it is a grade and no number.
fn before_plus(cell: &str) -> Option<&str> {
    let number = cell.strip_suffix('+')?.trim_end();
    (number.len() >= 2 && number.bytes().all(|byte| byte.is_ascii_digit())).then_some(number)
}

/// `(5)` or `5-`: a negative number in a ledger, and perhaps a level elsewhere. It is never read as one.
pub(crate) fn is_accountants(cell: &str) -> bool {
    let bracketed = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    bracketed.or(cell.strip_suffix('-')).and_then(Readings::of).is_some()
}

impl Table {
    /// By record, for a column whose cells need not be read one by one. Its codes for a blank are
    /// still among them.
    pub(crate) fn ready_numbers(&self, column: usize) -> Option<&[f64]> {
        self.stored(column).numbers().or_else(|| self.plain_numbers(column))
    }

    /// By record, for a column in which each cell is a blank or a number that leaves no doubt.
    pub(crate) fn plain_numbers(&self, column: usize) -> Option<&[f64]> {
        let StoredColumn { records, field, .. } = &self.columns[column];
        self.missing[column].is_empty().then_some(())?;
        records.column(*field).numbers().or_else(|| {
            let Parsed { numbers, assumes_decimal, .. } = records.parsed(*field)?;
            let is_right = |mark: usize| {
                !assumes_decimal[mark]
                    || NumberReader::new(self, column).convention()[mark] == Some(true)
            };
            (is_right(0) && is_right(1)).then_some(numbers)
        })
    }
}

impl NumberReader {
    pub fn new(table: &Table, column: usize) -> Self {
        let (records, column) = (table.records.clone(), table.columns[column].clone());
        Self { records, column, separator: table.separator, is_decimal: OnceLock::new() }
    }

    fn convention(&self) -> [Option<bool>; 2] {
        match self.column.survey() {
            Survey { points: true, commas: true, .. } => [None, None],
            Survey { points: false, commas: false, .. } => self.by_other_columns(),
            Survey { points, commas, .. } => [Some(points), Some(commas)],
        }
    }

    /// Columns of one table can differ in convention, so a point is never taken to group
    /// thousands on their word alone.
    fn by_other_columns(&self) -> [Option<bool>; 2] {
        let all = (0..self.records.width()).map(|field| self.records.survey(field));
        let Survey { points, commas, .. } = all.fold(Survey::default(), Survey::and);
        let point_is_decimal = self.separator == b',' && (points || !commas)
            || !commas && (points || self.separator != b';');
        [point_is_decimal.then_some(true), (points != commas).then_some(commas)]
    }

    /// `cell` is not blank.
    #[inline(always)]
    pub fn read(&self, cell: &str) -> Result<f64, Refusal> {
        match Readings::of_plain(cell).and_then(|both| self.choose(cell, both)) {
            Some(value) => Ok(value),
            None => self.read_any(cell),
        }
    }

    /// As [`Self::read`], with any unit that follows the number.
    #[inline(always)]
    pub fn read_with_unit<'a>(&self, cell: &'a str) -> Result<(f64, Option<&'a str>), Refusal> {
        self.read(cell).map(|value| (value, None)).or_else(|refusal| {
            let (number, unit) =
                split_unit(cell).filter(|(number, _)| readings(number).is_some()).ok_or(refusal)?;
            Ok((self.read(number)?, Some(unit)))
        })
    }

    #[cold]
    fn read_any(&self, cell: &str) -> Result<f64, Refusal> {
        let both = readings(cell).ok_or_else(|| Refusal::NotANumber(cell.into()))?;
        self.choose(cell, both).ok_or_else(|| Refusal::ambiguous(cell, both))
    }

    #[inline(always)]
    fn choose(&self, cell: &str, both: Readings) -> Option<f64> {
        if let Some(value) = both.unambiguous() {
            return Some(value);
        }
        let [point, comma] = *self.is_decimal.get_or_init(|| self.convention());
        let takes_point = if cell.bytes().any(|byte| byte == b'.') { point? } else { !comma? };
        if takes_point { both.point } else { both.comma }
    }
}

/// Writes a stored number so that it is read back as the same.
pub(crate) fn write_number(text: &mut String, value: f64) -> std::fmt::Result {
    let start = text.len();
    // Whole numbers are the commonest, and print much sooner as such.
    if value.fract() == 0.0 && value.abs() < 1e15 {
        return write!(text, "{}", value as i64);
    }
    write!(text, "{value}")?;
    // A fourth decimal keeps 1.234 from ever being read as thousands.
    if Readings::of(&text[start..]).and_then(Readings::unambiguous).is_none() {
        text.push('0');
    }
    Ok(())
}
