//! Number cells. `1,250` has two readings, which the rest of its column or table may settle.

use riskglass_core::input::Refusal;
use riskglass_core::number::Readings;

use crate::Table;

/// Reads the number cells of one column.
pub(crate) struct NumberReader {
    /// What a lone point before three digits is, if that is evident.
    point_is_decimal: Option<bool>,
    comma_is_decimal: Option<bool>,
}

/// Whether any cell can only be read with a decimal point, and any only with a decimal comma.
fn evidence<'a>(cells: impl Iterator<Item = &'a str>) -> [bool; 2] {
    let mut found = [false; 2];
    for readings in cells.filter_map(readings) {
        found = [found[0] || readings.comma.is_none(), found[1] || readings.point.is_none()];
    }
    found
}

/// A laboratory's `<0.5` or `>1000` counts as the limit itself.
pub(crate) fn readings(cell: &str) -> Option<Readings> {
    Readings::of(cell.trim_start_matches(['<', '>', '≤', '≥', '=']))
}

pub(crate) fn is_limit(cell: &str) -> bool {
    cell.starts_with(['<', '>', '≤', '≥'])
}

impl NumberReader {
    pub fn new(table: &Table, column: usize) -> Self {
        let has_two_readings =
            |cell| readings(cell).is_some_and(|both| both.unambiguous().is_none());
        let (point_is_decimal, comma_is_decimal) = match table.cells(column).any(has_two_readings) {
            false => (None, None),
            true => match evidence(table.cells(column)) {
                [true, true] => (None, None),
                [false, false] => Self::from_other_columns(table),
                [points, commas] => (Some(points), Some(commas)),
            },
        };
        Self { point_is_decimal, comma_is_decimal }
    }

    /// Columns of one table can differ in convention, so a point is never taken to group
    /// thousands on their word alone.
    fn from_other_columns(table: &Table) -> (Option<bool>, Option<bool>) {
        let [points, commas] =
            evidence((0..table.names().len()).flat_map(|column| table.cells(column)));
        let point_is_decimal = table.separator == b',' && (points || !commas)
            || !commas && (points || table.separator != b';');
        (point_is_decimal.then_some(true), (points != commas).then_some(commas))
    }

    /// `cell` is not blank.
    pub fn read(&self, cell: &str) -> Result<f64, Refusal> {
        let both = readings(cell).ok_or_else(|| Refusal::NotANumber(cell.into()))?;
        let settled = || match cell.contains('.') {
            true => self.point_is_decimal.and_then(|is| if is { both.point } else { both.comma }),
            false => self.comma_is_decimal.and_then(|is| if is { both.comma } else { both.point }),
        };
        both.unambiguous().or_else(settled).ok_or_else(|| Refusal::Ambiguous {
            text: cell.into(),
            readings: [both.point, both.comma].map(Option::unwrap_or_default),
        })
    }
}
