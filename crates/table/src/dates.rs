//! Date cells. Whether the day or the month comes first is decided for a whole column.

use chrono::{Datelike, NaiveDate};

use crate::{Table, TableError, is_blank};

const UNAMBIGUOUS: [&str; 5] = ["%Y-%m-%d", "%d %B %Y", "%d-%B-%Y", "%B %d, %Y", "%d-%B-%y"];
const DAY_FIRST: [&str; 2] = ["%d-%m-%Y", "%d-%m-%y"];
const MONTH_FIRST: [&str; 2] = ["%m-%d-%Y", "%m-%d-%y"];

/// The cell as a date with the day first, and with the month first. A time of day is ignored.
pub(crate) fn readings(cell: &str) -> [Option<NaiveDate>; 2] {
    let cell = cell.replace(['/', '.'], "-");
    let read = |format: &&str| {
        let (date, rest) = NaiveDate::parse_and_remainder(&cell, format).ok()?;
        // `%Y` would take the 12 of 12/03/24 for a year.
        (date.year() >= 1000 && (rest.is_empty() || rest.starts_with([' ', 'T']))).then_some(date)
    };
    [DAY_FIRST, MONTH_FIRST].map(|formats| UNAMBIGUOUS.iter().chain(&formats).find_map(read))
}

impl Table {
    pub fn dates(&self, column: usize) -> Result<Vec<Option<NaiveDate>>, TableError> {
        let by_row: Vec<_> =
            self.cells(column).map(|cell| (!is_blank(cell)).then(|| readings(cell))).collect();
        let first = |test: &dyn Fn([Option<NaiveDate>; 2]) -> bool| {
            by_row.iter().position(|both| both.is_some_and(test))
        };
        let fail = |row, problem: &str| {
            Err(self.error_at(row, column, format!("“{}” {problem}", self.cell(row, column))))
        };
        if let Some(row) = first(&|both| both == [None; 2]) {
            return fail(row, "is not a date");
        }
        let order = match [0, 1].map(|order| first(&|both| both[order].is_none())) {
            [Some(a), Some(b)] => {
                return fail(
                    a.max(b),
                    "has its day and month the other way round from earlier rows",
                );
            }
            [Some(_), None] => 1,
            [None, Some(_)] => 0,
            [None, None] => match first(&|[a, b]| a != b) {
                Some(row) => {
                    return fail(
                        row,
                        "could have the day or the month first; write the dates as 2024-03-14",
                    );
                }
                None => 0,
            },
        };
        Ok(by_row.into_iter().map(|both| both?[order]).collect())
    }
}
