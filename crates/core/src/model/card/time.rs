//! The time by which a model gives a risk, and the words for it.

use serde::{Deserialize, Serialize};

use crate::text::significant;

pub const DAYS_IN_A_YEAR: f64 = 365.25;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Time {
    pub horizon: f64,
    /// In the plural. May be empty.
    pub unit: String,
    /// The column of follow-up times, which stands in for an unknown unit.
    pub column: String,
}

impl Time {
    /// The unit that a reader is shown, and its length. It is years where the horizon is a whole
    /// number of them, given in days.
    pub fn shown_unit(&self) -> (&str, f64) {
        let years = (self.horizon / DAYS_IN_A_YEAR).round();
        if self.unit == "days" && years > 0.0 && (self.horizon - years * DAYS_IN_A_YEAR).abs() < 1.0
        {
            ("years", self.horizon / years)
        } else {
            (&self.unit, 1.0)
        }
    }

    /// Completes "the risk …".
    pub fn within(&self, time: f64) -> String {
        let (unit, length) = self.shown_unit();
        let count = significant(time / length, 6);
        match unit {
            "" if self.column.is_empty() => format!("by time {count}"),
            "" => format!("by “{}” = {count}", self.column),
            _ if count == "1" => format!("within 1 {}", unit.trim_end_matches('s')),
            _ => format!("within {count} {unit}"),
        }
    }
}
