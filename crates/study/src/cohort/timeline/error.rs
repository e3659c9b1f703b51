//! Why timed measurements cannot be summarised or staged, or dates cannot give an interval.

use riskglass_core::text::significant;
use riskglass_table::TableError;
use thiserror::Error;

use crate::recipe::RecipeError;

#[derive(Debug, Error)]
pub enum TimelineError {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Recipe(#[from] RecipeError),
    #[error("“{0}” cannot be made from dates, since the table already has a column of that name")]
    NameTaken(String),
    #[error("“{0}” does not hold dates")]
    NotDates(String),
    #[error("name the column that holds the {0}")]
    UnnamedColumn(&'static str),
    #[error("there are {count} measures, and the limit is {limit}")]
    TooManyMeasures { count: usize, limit: usize },
    #[error("row {line}, “{measure}”: “{text}” {problem}")]
    Measurement { line: u64, measure: String, text: String, problem: String },
    #[error("nothing was measured from hour {start} to hour {end}")]
    EmptyWindow { start: f64, end: f64 },

    #[error("it is not evident whether “{0}” counts minutes, hours or days; state its unit")]
    UnclearTimeUnit(String),
    #[error(
        "row {line}: {gap:.0} days pass between this row and the patient’s next. Mend the date if it is mistyped, or else say where hour 0 is"
    )]
    UnclearStart { line: u64, gap: f64 },
    #[error("the patient in row {line} has no “{start}” to count hours from")]
    NoStart { line: u64, start: String },
    #[error("“{start}” and “{time}” must both be dates, or both be hours")]
    DatesAndHours { start: String, time: String },

    #[error("a label for kidney injury needs a horizon")]
    NoHorizon,
    #[error(
        "the horizon, hour {horizon}, is beyond the longest follow-up, which ends in hour {longest}"
    )]
    HorizonBeyondFollowUp { horizon: i64, longest: i64 },
    #[error("name the measure of creatinine or of urine output; the measures are: {}", .0.join(", "))]
    NothingToStage(Vec<String>),
    #[error("there is no measure “{0}”")]
    NoSuchMeasure(String),
    #[error("“{measure}” is in {found}, and must be in {needed}; convert it")]
    OtherUnit { measure: String, found: String, needed: &'static str },
    #[error("the median creatinine is {}, which cannot be in the stated unit", significant(*.0, 3))]
    CreatinineNotInUnit(f64),
    #[error("the median creatinine is {}, which is unlikely in mg/dL and in µmol/L; state its unit", significant(*.0, 3))]
    UnclearCreatinineUnit(f64),
    #[error("the urine output is too small to be in mL; convert it")]
    UrineNotInMillilitres,
    #[error("the median weight is {}, which is not an adult’s in kg; convert it", significant(*.0, 3))]
    WeightNotInKilograms(f64),
    #[error(
        "dialysis is above 0 in every row, and may be coded 1 and 2; write 1 or yes while it is given, and otherwise 0 or no"
    )]
    DialysisCodes,
}
