//! Time stamps, as hours.

use chrono::Datelike;

use crate::{Table, TableError};

/// A spreadsheet counts dates in days since 1900, and no record starts this many hours in.
const MIN_SERIAL: f64 = 10_000.0;

pub struct Hours {
    /// `None` for a blank.
    pub by_row: Vec<Option<f64>>,
    /// Whether they are dates, and so count from no start that means anything.
    pub are_dates: bool,
}

/// `26:30` or `02:15:09`, with any sign.
pub(crate) fn clock(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let parts: Vec<f64> = text
        .split(':')
        .map(|part| part.parse().ok().filter(|part: &f64| *part >= 0.0 && part.is_finite()))
        .collect::<Option<_>>()?;
    let is_sound = (2..=3).contains(&parts.len()) && parts[1..].iter().all(|&part| part < 60.0);
    is_sound.then(|| sign * parts.iter().rev().fold(0.0, |smaller, part| part + smaller / 60.0))
}

/// The hours since midnight in a cell that starts with a date, in UTC if it has an offset.
fn time_of_day(cell: &str) -> Option<f64> {
    let Some(colon) = cell.find(':') else { return Some(0.0) };
    let text = cell[cell[..colon].rfind([' ', 'T'])? + 1..].trim_end_matches('Z').to_lowercase();
    let (text, offset) = text.find(['+', '-']).map_or((&*text, "0:0"), |at| text.split_at(at));
    let half = |name: &str| clock(text.strip_suffix(name)?.trim()).map(|hours| hours % 12.0);
    Some(
        half("am").or(half("pm").map(|hours| hours + 12.0)).or(clock(text.trim()))?
            - clock(offset.trim_start_matches('+'))?,
    )
}

impl Table {
    /// Reads numbers of hours, elapsed times such as `26:30`, or dates with a time of day.
    pub fn hours(&self, column: usize) -> Result<Hours, TableError> {
        let rows = 0..self.row_count();
        let fail = |row: usize| {
            self.error_at(row, column, format!("“{}” is not a time", self.cell(row, column)))
        };
        let are_dates = rows
            .clone()
            .find_map(|row| self.text(row, column))
            .is_some_and(|cell| crate::dates::readings(cell) != [None; 2]);
        let by_row = if are_dates {
            let hours = |(row, date): (usize, Option<chrono::NaiveDate>)| {
                date.map(|date| {
                    Ok::<_, TableError>(
                        24.0 * f64::from(date.num_days_from_ce())
                            + time_of_day(self.cell(row, column)).ok_or_else(|| fail(row))?,
                    )
                })
                .transpose()
            };
            rows.zip(self.dates(column)?).map(hours).collect::<Result<_, _>>()?
        } else {
            let hours = |(row, number): (usize, Option<Result<f64, _>>)| {
                number
                    .map(|number| {
                        number.ok().or(clock(self.cell(row, column))).ok_or_else(|| fail(row))
                    })
                    .transpose()
            };
            rows.zip(self.mixed_numbers(column)).map(hours).collect::<Result<_, _>>()?
        };
        let hours = Hours { by_row, are_dates };
        let is_serial = !are_dates && hours.by_row.iter().flatten().all(|&time| time > MIN_SERIAL);
        match hours.by_row.iter().position(Option::is_some).filter(|_| is_serial) {
            Some(row) => Err(self.error_at(row, column, "these look like dates stored as numbers; format them as dates, or give hours since admission")),
            None => Ok(hours),
        }
    }
}

/// The seconds in a duration such as `PT01H30M00S`, as ODS stores times.
pub(crate) fn iso_duration(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let parts = text.strip_prefix('P')?.replace('T', "");
    let seconds = |part: &str| {
        let (count, unit) = part.split_at_checked(part.len() - 1)?;
        let length = match unit {
            "D" => 86_400.0,
            "H" => 3600.0,
            "M" => 60.0,
            "S" => 1.0,
            _ => return None,
        };
        Some(sign * length * count.parse::<f64>().ok()?)
    };
    parts.split_inclusive(char::is_alphabetic).map(seconds).sum()
}
