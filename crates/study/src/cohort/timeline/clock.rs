//! What a table's times count, and where each patient's hour 0 is.

use riskglass_core::input::level_key;
use riskglass_table::{Hours, Table};

use super::error::TimelineError;
use super::records::{Patient, Records};
use crate::recipe::{TimeUnit, Timeline};

/// Rows that are further apart than this are not of one stay.
const MAX_GAP_HOURS: f64 = 7.0 * 24.0;

/// A column of times, in hours.
pub(super) fn hours(
    table: &Table,
    column: usize,
    timeline: &Timeline,
) -> Result<Hours, TimelineError> {
    let mut hours = table.hours(column)?;
    let is_clock = |row: usize| table.cell(row, column).contains(':');
    if !hours.are_dates && !(0..table.row_count()).any(is_clock) {
        let unit = timeline.time_unit.or(unit_in_name(&timeline.time));
        let unit = unit.ok_or_else(|| TimelineError::UnclearTimeUnit(timeline.time.clone()))?;
        for time in hours.by_row.iter_mut().flatten() {
            *time *= unit.hours();
        }
    }
    Ok(hours)
}

fn unit_in_name(name: &str) -> Option<TimeUnit> {
    let name = name.to_lowercase();
    let unit_of = |word: &str| match word {
        "min" | "mins" | "minute" | "minutes" => Some(TimeUnit::Minutes),
        "h" | "hr" | "hrs" | "hour" | "hours" => Some(TimeUnit::Hours),
        "d" | "day" | "days" => Some(TimeUnit::Days),
        _ => None,
    };
    let stated = name.split(|letter: char| !letter.is_alphabetic()).find_map(unit_of);
    stated.or((name == "time").then_some(TimeUnit::Hours))
}

impl Records<'_> {
    /// Each patient's hour 0, on the table's own clock. `stated` has, by row, the times of a column
    /// that marks it.
    pub(super) fn starts(
        &self,
        timeline: &Timeline,
        are_dates: bool,
        stated: Option<&Hours>,
    ) -> Result<Vec<f64>, TimelineError> {
        let marker =
            self.measures.iter().position(|it| level_key(&it.name) == level_key(&timeline.start));
        let start = |patient: &Patient| {
            let last_gap = patient
                .times
                .array_windows()
                .rfind(|[before, after]| after - before > MAX_GAP_HOURS);
            let found = match (timeline.start.as_str(), last_gap) {
                ("", _) if !are_dates => Some(0.0),
                ("", Some(&[before, after])) => {
                    return Err(TimelineError::UnclearStart {
                        line: patient.line_at(before),
                        gap: (after - before) / 24.0,
                    });
                }
                (Timeline::LATEST_STAY, Some(&[_, after])) => Some(after),
                ("" | Timeline::FIRST_ROW | Timeline::LATEST_STAY, _) => Some(patient.times[0]),
                _ => match stated {
                    Some(stated) => patient.rows.iter().find_map(|&row| stated.by_row[row]),
                    None => marker.and_then(|marker| {
                        patient.series[marker].iter().map(|it| it.time).reduce(f64::min)
                    }),
                },
            };
            found.ok_or_else(|| TimelineError::NoStart {
                line: patient.line_at(patient.times[0]),
                start: timeline.start.clone(),
            })
        };
        self.patients.iter().map(start).collect()
    }
}
