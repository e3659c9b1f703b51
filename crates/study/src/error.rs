//! Why a job cannot be done. A recipe and a timeline each have an error type of their own.

use riskglass_core::ModelError;
use riskglass_core::input::Refusal;
use riskglass_core::model::HorizonError;
use riskglass_learn::OutOfRange;
use riskglass_table::TableError;
use thiserror::Error;

use crate::recipe::RecipeError;

#[derive(Debug, Error)]
pub enum StudyError {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Model(#[from] ModelError),

    #[error(transparent)]
    Setting(#[from] OutOfRange),
    #[error(transparent)]
    Recipe(#[from] RecipeError),
    #[error(transparent)]
    Horizon(#[from] HorizonError),

    // Making a cohort.
    #[error("no row is left: {0}")]
    NoRowLeft(String),
    #[error(
        "the filter “{0}” should be like “age >= 18”, “ward = east | west” or “lactate is present”"
    )]
    FilterSyntax(String),
    #[error("the filter “{filter}” names “{level}”, which no row has")]
    FilterLevel { filter: String, level: String },
    #[error("the filter “{filter}” should end with a number: {problem}")]
    FilterLimit { filter: String, problem: Box<Refusal> },
    #[error("the filter “{0}” should end with a date, such as 2024-03-14")]
    FilterDate(String),
    #[error("an outcome in time needs a horizon")]
    NoHorizon,
    #[error("no patient had the competing event, which is that {0}")]
    NoCompetingEvent(String),
    #[error("the horizon, {horizon}, is beyond the longest follow-up, {longest}")]
    HorizonBeyondFollowUp { horizon: f64, longest: f64 },
    #[error("“{input}” is said to be in {stated}, and its cells are in {written}")]
    OtherUnit { input: String, stated: String, written: String },
    #[error(
        "“{0}” is forced in, but is no candidate: it is excluded, too often blank or the same for nearly everyone"
    )]
    ForcedNonCandidate(String),
    #[error("subgroup “{0}” is not one of the candidate inputs")]
    UnknownSubgroup(String),
    #[error("example “{example}”, input “{input}”: no candidate has that name")]
    ExampleInput { example: String, input: String },
    #[error("example “{example}”, input “{input}”: {problem}")]
    ExampleValue { example: String, input: String, problem: Box<Refusal> },
    #[error(
        "{events} patients had the event and {non_events} did not; at least {needed} of each are needed"
    )]
    TooFewEvents { events: usize, non_events: usize, needed: usize },
    #[error("these columns nearly give {given_away} away:\n  {}", .findings.join("\n  "))]
    Leaks { given_away: &'static str, columns: Vec<String>, findings: Vec<String> },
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
    #[error("without the centre “{0}”, fewer than {min} patients have one of the outcomes, so it cannot be left out", min = crate::recipe::MIN_EVENTS)]
    EssentialCentre(String),
    #[error("no column varies enough to serve as an input")]
    NoInputs,
    #[error("there are {count} {what}, and the limit is {limit}")]
    TooMany { what: String, count: usize, limit: usize },

    // Training.
    #[error(
        "only an EBM can keep to the constraint on “{input}”, and “{model}” is not one; choose an EBM, or remove the constraint"
    )]
    ConstraintIgnored { input: String, model: String },
    /// A runner could not get a job done.
    #[error("{0}")]
    Runner(String),
    #[error("“{model}” could not be fitted: {reason}")]
    NotFitted { model: String, reason: String },

    // Exploring a cohort.
    #[error("every row has the same “{0}”, so there are no groups to compare")]
    OneGroup(String),
    #[error("“{0}” cannot be adjusted for, since it is not among the candidates")]
    AdjustedNonCandidate(String),
    #[error("name the column that holds the follow-up time")]
    NoTimeColumn,

    #[error("no row has a time, an outcome and a group")]
    NoCompleteRow,
    #[error("“{column}” makes {count} groups, and the limit is {limit}; give a number a cut")]
    TooManyGroups { column: String, count: usize, limit: usize },

    // Applying a model to another cohort.
    #[error("a follow-up time needs a horizon, and the model has none")]
    TimeWithoutHorizon,
    #[error(
        "the model ranks these patients backwards: its AUC is {auc:.2} where the event is that {event}; check which level is the event"
    )]
    RanksBackwards { auc: f64, event: String },

    #[error("the rival “{name}” {problem}")]
    Rival { name: String, problem: String },
    #[error("the model counts time in {}, and the rival in {}", .0[0], .0[1])]
    OtherTimeUnit([String; 2]),
    #[error(
        "the two models have different units for “{0}”, so what was stated of its column cannot serve both"
    )]
    OtherInputUnit(String),
    /// A model's derived columns could not be made.
    #[error("{0}")]
    Shaping(String),
    #[error("a range of thresholds must rise from at least 0 to below 1, as in 0.05 to 0.3")]
    ThresholdRange,
    #[error("a validation is recorded under its cohort’s name, and none was given")]
    NoSource,
    #[error(
        "this cohort has as many patients and events as the one that the model was made from, so it is no external validation"
    )]
    SameCohort,

    // Importing.
    #[error("there is no model to import")]
    NoModelFile,
    #[error("outcomes and predictions come from a table, and there is none")]
    OutcomeWithoutTable,
    #[error("filters and timed measurements apply to a table, and there is none")]
    FiltersWithoutTable,
    #[error("measuring or recalibrating the model needs an outcome column")]
    NoOutcomeColumn,
    #[error(
        "the formula {problem}, for {patient}; if those values cannot occur, state each input’s possible range"
    )]
    FormulaUndefined { problem: String, patient: String },
    #[error(
        "the model gives the probability of “{0}”; say which level is the event, and it is turned round if need be"
    )]
    UnclearClass(String),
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
