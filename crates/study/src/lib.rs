//! From a cohort and a recipe to a validated model, and the same last steps for an imported one.

mod adopt;
mod assemble;
mod candidates;
mod censoring;
mod cohort;
pub mod compare;
mod crossfit;
mod every_row;
mod examples;
pub mod explore;
mod external;
mod filters;
mod finish;
mod held_out;
pub mod jobs;
mod judge;
mod leaks;
pub mod matching;
mod outcomes;
mod patients;
mod pipeline;
mod prepare;
mod privacy;
pub mod recipe;
mod reversals;
pub mod review;
mod roles;
pub mod scoring;
mod search;
mod selection;
pub mod stability;
mod strata;
mod subgroups;
pub mod timeline;
mod train;
mod uncertainty;
mod validation;
mod variants;
mod workbench;

use riskglass_core::ModelError;
use riskglass_learn::OutOfRange;
use riskglass_table::TableError;
use thiserror::Error;

pub use adopt::{Adopted, Agreement, ImportOptions, import};
pub use cohort::Cohort;
pub use external::{External, Observed, Stated, outcomes_for};
pub use leaks::{Leak, given_away};
pub use recipe::Recipe;
pub use riskglass_import::looks_like_model;
pub use train::{effort, train};

/// The fewest patients with the event, and without it, that a model is trained or calibrated on.
pub const MIN_EVENTS: usize = 10;

#[derive(Debug, Error)]
pub enum StudyError {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Syntax(#[from] toml::de::Error),
    #[error(transparent)]
    Setting(#[from] OutOfRange),
    #[error("{0}")]
    Recipe(String),
    #[error(
        "{events} patients had the event and {non_events} did not; at least {needed} of each are needed"
    )]
    TooFewEvents { events: usize, non_events: usize, needed: usize },
    #[error("these columns nearly give {} away:{}", leaks::given_away(.0), .0.iter().map(|leak| format!("\n  {leak}")).collect::<String>())]
    Leaks(Vec<Leak>),
    #[error(
        "“{0}” seems to name each patient on their first row only; fill it down and name it as the patient column, or exclude it"
    )]
    SparseIdentifier(String),
    #[error(
        "“{0}” seems to name patients, and some have several rows; name it as the patient’s id, or say that it is not one"
    )]
    RepeatingId(String),
    #[error("fewer than {min} patients have “{level}” in “{column}”, and a recipe is published with its model; remove or recode those rows in the file", min = riskglass_core::MIN_PATIENTS)]
    RareLevel { column: String, level: String },
    #[error(
        "the model ranks these patients backwards: its AUC is {auc:.2} where the event is that {event}; check which level is the event"
    )]
    RanksBackwards { auc: f64, event: String },
    #[error(
        "the model gives the probability of “{0}”; say which level is the event, and it is turned round if need be"
    )]
    UnclearClass(String),
    #[error(
        "row {line}: {gap:.0} days pass between this row and the patient’s next. Mend the date if it is mistyped, or else say where hour 0 is"
    )]
    UnclearStart { line: u64, gap: f64 },
    #[error("it is not evident whether “{0}” counts minutes, hours or days; state its unit")]
    UnclearTimeUnit(String),
    /// A [`jobs::Runner`] could not get a job done.
    #[error("{0}")]
    Runner(String),
    #[error("“{model}” could not be fitted: {reason}")]
    NotFitted { model: String, reason: String },
    #[error("no column varies enough to serve as an input")]
    NoInputs,
    #[error("there are {count} {what}, and the limit is {limit}")]
    TooMany { what: String, count: usize, limit: usize },
    #[error("column “{0}” has too few values to give a typical one; at least {min} are needed", min = riskglass_core::MIN_PATIENTS)]
    TooFewValues(String),
    #[error(transparent)]
    Import(#[from] riskglass_import::FileError),
    #[error("say how to combine the models: by their maximum, or by their mean")]
    NoCombiner,
    #[error("the import does not give the risks in column “{column}”: {problem}")]
    Disagreement { column: String, problem: String },
    #[error(
        "the model does not name its columns, and in the table's order it mostly cuts “{0}” outside that column's values; list the columns in the order in which it was fitted"
    )]
    DoubtfulOrder(String),
}

/// Refuses outcomes with fewer than `needed` of either class.
fn require_events(events: &[bool], needed: usize) -> Result<(), StudyError> {
    let count = events.iter().filter(|&&event| event).count();
    match (count, events.len() - count) {
        (events, non_events) if events.min(non_events) < needed => {
            Err(StudyError::TooFewEvents { events, non_events, needed })
        }
        _ => Ok(()),
    }
}

fn prevalence(events: &[bool]) -> f64 {
    weighted_prevalence(events, None)
}

fn weighted_prevalence(events: &[bool], weights: Option<&[f64]>) -> f64 {
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    (0..events.len()).filter(|&row| events[row]).map(weight).sum::<f64>()
        / (0..events.len()).map(weight).sum::<f64>()
}
