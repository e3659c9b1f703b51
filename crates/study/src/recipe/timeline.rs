//! How timed measurements become one row per patient. A name that is left empty is looked for
//! among the usual ones.

pub use riskglass_stats::kdigo::CreatinineUnit;
use serde::{Deserialize, Serialize};

use super::texts;
use crate::StudyError;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Timeline {
    pub patient: String,
    pub time: String,
    /// The columns that say what was measured, and its value. A table with no such columns has one
    /// for each measure.
    pub measure: String,
    pub value: String,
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
        ["first", "last", "min", "max"][self as usize]
    }
}

impl Default for Timeline {
    fn default() -> Self {
        let [patient, time, measure, value] = Default::default();
        Self {
            patient,
            time,
            measure,
            value,
            missing: Vec::new(),
            window: [0.0, 24.0],
            summaries: Summary::ALL.into(),
            aki: None,
        }
    }
}

impl Timeline {
    pub(crate) fn check(&self) -> Result<(), StudyError> {
        let [start, end] = self.window;
        let problem = match self.aki.as_ref().and_then(|aki| aki.horizon) {
            _ if !(start <= end && (end - start).is_finite()) => {
                "the window must be two hours, the earlier first"
            }
            _ if self.summaries.is_empty() => "choose at least one summary of each measure",
            Some(horizon) if f64::from(horizon) <= end => {
                "the horizon for kidney injury must come after the window"
            }
            Some(_) if end.fract() != 0.0 => {
                "kidney injury is staged by the hour, so the window must end on one"
            }
            _ => return Ok(()),
        };
        Err(StudyError::Recipe(problem.into()))
    }
}
