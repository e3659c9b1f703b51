//! How timed measurements become one row per patient. A name that is left empty is looked for
//! among the usual ones, and `none` says that there is no such column or measure.

pub use riskglass_stats::kdigo::CreatinineUnit;
use serde::{Deserialize, Serialize};

use super::error::RecipeError;
use super::{is_default, texts};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Timeline {
    pub patient: String,
    pub time: String,
    /// The columns that say what was measured, and its value. A table with no such columns has one
    /// for each measure.
    pub measure: String,
    pub value: String,
    /// The column with each value's unit.
    #[serde(skip_serializing_if = "is_default")]
    pub unit: String,
    /// Of a time that is a plain number. By default, the one in its column's name.
    pub time_unit: Option<TimeUnit>,
    /// Where hour 0 is: [`Self::FIRST_ROW`], [`Self::LATEST_STAY`], or a column or measure that marks it.
    #[serde(skip_serializing_if = "is_default")]
    pub start: String,
    /// Measures that do not change, and so get one column under their own name.
    #[serde(skip_serializing_if = "is_default")]
    pub fixed: Vec<String>,
    /// Codes that mean a blank.
    #[serde(deserialize_with = "texts")]
    pub missing: Vec<String>,
    /// The hours that the inputs come from, both ends included.
    pub window: [f64; 2],
    pub summaries: Vec<Summary>,
    pub aki: Option<Aki>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Summary {
    First,
    Last,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TimeUnit {
    Minutes,
    Hours,
    Days,
}

impl TimeUnit {
    pub(crate) fn hours(self) -> f64 {
        match self {
            Self::Minutes => 1.0 / 60.0,
            Self::Hours => 1.0,
            Self::Days => 24.0,
        }
    }
}

/// The measures that kidney injury is staged from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Aki {
    pub creatinine: String,
    pub urine: String,
    pub weight: String,
    pub dialysis: String,
    /// By default, the one that the values can be in.
    pub unit: Option<CreatinineUnit>,
    /// The hour by which it must come, after the window. Staging alone needs none.
    pub horizon: Option<u32>,
}

impl Aki {
    /// The label's column.
    pub const COLUMN: &str = "aki";
}

impl Summary {
    pub const ALL: [Self; 4] = [Self::First, Self::Last, Self::Min, Self::Max];

    pub fn name(self) -> &'static str {
        match self {
            Self::First => "first",
            Self::Last => "last",
            Self::Min => "min",
            Self::Max => "max",
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::First | Self::Last => self.name(),
            Self::Min => "minimum",
            Self::Max => "maximum",
        }
    }
}

impl Default for Timeline {
    fn default() -> Self {
        let [patient, time, measure, value, unit, start] = Default::default();
        Self {
            patient,
            time,
            measure,
            value,
            unit,
            time_unit: None,
            start,
            fixed: Vec::new(),
            missing: Vec::new(),
            window: [0.0, 24.0],
            summaries: Summary::ALL.into(),
            aki: None,
        }
    }
}

impl Timeline {
    pub const NONE: &str = "none";
    pub const FIRST_ROW: &str = "first-row";
    /// The first row after the last gap of over a week.
    pub const LATEST_STAY: &str = "latest-stay";

    pub(crate) fn check(&self) -> Result<(), RecipeError> {
        let [start, end] = self.window;
        match self.aki.as_ref().and_then(|aki| aki.horizon) {
            _ if !(start <= end && (end - start).is_finite()) => Err(RecipeError::Window),
            _ if self.summaries.is_empty() => Err(RecipeError::NoSummary),
            Some(horizon) if f64::from(horizon) <= end => Err(RecipeError::HorizonInWindow),
            Some(_) if end.fract() != 0.0 => Err(RecipeError::FractionalWindow),
            _ => Ok(()),
        }
    }
}
