//! Date cells. Whether the day or the month comes first is decided for a whole column.

use chrono::{Datelike, NaiveDate};

use crate::{Table, TableError, Unreadable, is_blank};

const UNAMBIGUOUS: [&str; 5] = ["%Y-%m-%d", "%d %B %Y", "%d-%B-%Y", "%B %d, %Y", "%d-%B-%y"];
const DAY_FIRST: [&str; 2] = ["%d-%m-%Y", "%d-%m-%y"];
const MONTH_FIRST: [&str; 2] = ["%m-%d-%Y", "%m-%d-%y"];

/// The cell as a date with the day first, and with the month first. A time of day is ignored.
pub(crate) fn readings(cell: &str) -> [Option<NaiveDate>; 2] {
    if let Some(date) = plain_iso(cell) {
        return [Some(date); 2];
    }
    let cell = cell.replace(['/', '.'], "-");
    let read = |format: &&str| {
        let (date, rest) = NaiveDate::parse_and_remainder(&cell, format).ok()?;
        // `%Y` would take the 12 of 12/03/24 for a year.
        (date.year() >= 1000 && (rest.is_empty() || rest.starts_with([' ', 'T']))).then_some(date)
    };
    [DAY_FIRST, MONTH_FIRST].map(|formats| UNAMBIGUOUS.iter().chain(&formats).find_map(read))
}

/// The commonest form, which is read much sooner than by trying the formats.
fn plain_iso(cell: &str) -> Option<NaiveDate> {
    let [b'1'..=b'9', _, _, _, b'-', _, _, b'-', _, _, rest @ ..] = cell.as_bytes() else {
        return None;
    };
    let part = |range: std::ops::Range<usize>| {
        cell.get(range).filter(|_| matches!(rest, [] | [b' ' | b'T', ..]))?.parse::<u32>().ok()
    };
    NaiveDate::from_ymd_opt(part(0..4)? as i32, part(5..7)?, part(8..10)?)
}

/// A date that can be read in only one way, as a setting must be.
pub fn unambiguous_date(text: &str) -> Option<NaiveDate> {
    match readings(text) {
        [Some(one), Some(other)] if one != other => None,
        [day_first, month_first] => day_first.or(month_first),
    }
}

impl Table {
    pub fn dates(&self, column: usize) -> Result<Vec<Option<NaiveDate>>, TableError> {
        let (dates, unreadable) = self.readable_dates(column);
        self.first_error(column, unreadable).map_or(Ok(dates), Err)
    }

    /// As [`Self::dates`], with a blank for each cell that cannot be read.
    pub fn readable_dates(&self, column: usize) -> (Vec<Option<NaiveDate>>, Vec<Unreadable>) {
        let by_row: Vec<_> =
            self.cells(column).map(|cell| (!is_blank(cell)).then(|| readings(cell))).collect();
        // The first cell that can be read in only one order settles it.
        let order = by_row.iter().flatten().find_map(|both| match both {
            [Some(_), None] => Some(0),
            [None, Some(_)] => Some(1),
            _ => None,
        });
        let (mut dates, mut unreadable) = (vec![None; by_row.len()], Vec::new());
        for (row, both) in by_row.into_iter().enumerate() {
            let Some(both) = both else { continue };
            let problem = match order {
                _ if both == [None; 2] => "is not a date",
                None if both[0] != both[1] => {
                    "could have the day or the month first; write the dates as 2024-03-14"
                }
                Some(order) if both[order].is_none() => {
                    "has its day and month the other way round from earlier rows"
                }
                _ => {
                    dates[row] = both[order.unwrap_or(0)];
                    continue;
                }
            };
            unreadable.push(Unreadable {
                row,
                problem: format!("“{}” {problem}", self.cell(row, column)).into(),
            });
        }
        (dates, unreadable)
    }
}
