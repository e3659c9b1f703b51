//! Clinical notation that stands for numbers: a blood pressure of `120/80`, and a duration of `1:07`.

use riskglass_core::text::unit_key;

use crate::times::clock;
use crate::{ColumnInfo, Table};

/// The unit that durations are read in.
pub(crate) const MINUTES: &str = "min";
/// How the names of a blood pressure's two columns end.
pub const PRESSURE_PARTS: [&str; 2] = ["_systolic", "_diastolic"];
/// Cells that are looked at to tell a column of pressures.
const SAMPLE: usize = 100;

/// Of hours and minutes, and perhaps seconds.
pub(crate) fn minutes(cell: &str) -> Option<f64> {
    let has_two_digits = cell.split(':').skip(1).all(|part| part.len() >= 2);
    clock(cell).filter(|_| has_two_digits).map(|hours| (hours * 3600.0).round() / 60.0)
}

pub(crate) fn is_minutes(unit: &str) -> bool {
    [MINUTES, "minute"].contains(&unit_key(unit).as_str())
}

/// A dilution such as `1:40` or `1:32`, which only looks like a duration.
pub(crate) fn is_titre(cell: &str) -> bool {
    let dilution = cell
        .strip_prefix("1:")
        .filter(|rest| !rest.starts_with('0'))
        .and_then(|rest| rest.parse::<u32>().ok());
    dilution.is_some_and(|times| {
        times.is_power_of_two() || (times % 5 == 0 && (times / 5).is_power_of_two())
    })
}

fn pressures(cell: &str) -> Option<[&str; 2]> {
    let (systolic, diastolic) = cell.trim_suffix("mmHg").trim_suffix("mmhg").split_once('/')?;
    Some([systolic.trim(), diastolic.trim()])
}

impl Table {
    /// Whether most of a column's cells are blood pressures, and not ratios, grades or dates.
    pub fn holds_pressures(&self, column: usize) -> bool {
        let is_pressure = |cell: &&str| {
            let numbers = pressures(cell).map(|parts| parts.map(|part| part.parse::<u32>().ok()));
            matches!(numbers, Some([Some(high @ 50..=300), Some(low @ 20..=200)]) if high > low)
        };
        if self.stored(column).numbers().is_some() {
            return false;
        }
        let sample: Vec<&str> =
            (0..self.row_count()).filter_map(|row| self.text(row, column)).take(SAMPLE).collect();
        2 * sample.iter().copied().filter(is_pressure).count() > sample.len()
    }

    /// Puts a systolic and a diastolic column after this one. A cell that is no pressure goes into
    /// both, where it can be mended.
    pub fn add_pressure_parts(&mut self, column: usize) {
        for (part, ending) in PRESSURE_PARTS.into_iter().enumerate() {
            let cell = |row: usize| {
                let cell = self.text(row, column).unwrap_or_default();
                pressures(cell)
                    .filter(|parts| parts[0].parse::<f64>().is_ok())
                    .map_or(cell, |parts| parts[part])
                    .into()
            };
            let cells: Vec<String> = (0..self.row_count()).map(cell).collect();
            let (name, label) = (&self.names[column], &self.info(column).label);
            let label =
                format!("{}, {}", if label.is_empty() { name } else { label }, &ending[1..]);
            let info = ColumnInfo { label, unit: "mmHg".into(), ..ColumnInfo::default() };
            self.insert_column(column + 1 + part, format!("{name}{ending}"), info, &cells);
        }
    }

    /// Replaces a column of blood pressures by its two parts.
    pub fn split_pressures(&mut self, column: usize) {
        let name = &self.names[column];
        self.warnings.push(format!(
            "split “{name}” into “{name}{}” and “{name}{}”",
            PRESSURE_PARTS[0], PRESSURE_PARTS[1]
        ));
        self.add_pressure_parts(column);
        self.remove_column(column);
    }
}
