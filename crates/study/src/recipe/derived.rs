//! A column that is worked out from two dates.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Interval {
    pub unit: IntervalUnit,
    pub from: String,
    pub to: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum IntervalUnit {
    /// Completed years, as a person gives their age.
    Age,
    Days,
    /// Of 365.25 days, with their fraction.
    Years,
}

impl IntervalUnit {
    pub const ALL: [Self; 3] = [Self::Age, Self::Days, Self::Years];

    /// That of the new column's values.
    pub fn unit_name(self) -> &'static str {
        if self == Self::Days { "days" } else { "years" }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Age => "age",
            Self::Days => "days",
            Self::Years => "years",
        }
    }
}

/// `days from admitted to discharged`.
impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} from {} to {}", self.unit.word(), self.from, self.to)
    }
}
