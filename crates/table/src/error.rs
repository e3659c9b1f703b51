use riskglass_core::input::Refusal;
use riskglass_core::text::grouped;
use riskglass_dataset::limits::{MAX_FILE_MB, TooMany};
use thiserror::Error;

use crate::delimited::MAX_ROW_MB;

#[derive(Debug, Error, PartialEq)]
pub enum TableError {
    #[error("the file is empty")]
    Empty,
    #[error("it cannot be read: {0}")]
    Unreadable(String),
    #[error("it is larger than the limit of {} MB, packed or unpacked", grouped(MAX_FILE_MB))]
    TooLarge,
    #[error("it has more than the limit of {} {}: it reaches row {} and column {}", grouped(.0.limit), .0.what, grouped(.0.rows), grouped(.0.columns))]
    TooMany(#[from] TooMany),
    #[error(
        "it has more than the limit of {} cells, counting empty ones; look for a stray cell far from the data",
        grouped(*.0)
    )]
    TooManyCells(usize),
    #[error(
        "row {0} is longer than the limit of {MAX_ROW_MB} MB; it may open a quotation mark that is never closed"
    )]
    LongRow(u64),
    #[error("this is not a readable workbook; it may be damaged or have a password ({0})")]
    Workbook(String),
    #[error("more than one sheet could be the data; the sheets are: {}", list(.0))]
    UnclearSheet(Vec<String>),
    #[error("there is no sheet “{name}”; the sheets are: {present}")]
    NoSheet { name: String, present: String },
    #[error("this is not a text table or a workbook")]
    NotText,
    #[error("this is {name}, which riskglass does not read; {remedy}")]
    OtherFormat { name: &'static str, remedy: &'static str },
    #[error("this gzip file is damaged or cut short ({0})")]
    Gzip(String),
    #[error(
        "row {0} holds only words, so it may be a second header row; say whether it holds names, units, labels or data"
    )]
    UnclearSecondRow(u64),
    #[error("it is not a REDCap data dictionary, since it has no column “{0}”")]
    NotDictionary(&'static str),
    #[error("the table has a header and no rows, so it holds no patients")]
    NoRows,
    #[error("row {0} should name the columns, and holds only numbers")]
    NoHeader(u64),
    #[error("row {line} has {found} cells, and the header has {expected}")]
    Ragged { line: u64, found: usize, expected: usize },
    #[error("row {0} opens a quotation mark that is never closed")]
    OpenQuote(u64),
    #[error("there is no column “{name}”; the columns are: {present}")]
    NoColumn { name: String, present: String },
    #[error("more than one column is named “{0}”; say which is meant, as “{0} (1)” or “{0} (2)”")]
    RepeatedColumn(String),
    #[error("the model needs columns that the table lacks: {}", list(.0))]
    AbsentInputs(Vec<String>),
    #[error(
        "most values of “{column}” lie outside the usual {usual}, so they may be in {other}; say which unit they are in"
    )]
    DoubtfulUnit { input: String, column: String, usual: String, other: String },
    #[error("“{input}” cannot be read so: {problem}")]
    Mapping { input: String, problem: String },
    #[error(
        "the recipe corrects “{column}” in row {line}, and that row has changed or moved since; remove the correction, and make it again"
    )]
    MovedCorrection { line: u64, column: String },
    #[error(
        "the recipe corrects “{column}” in row {line}, and a model’s copy of it leaves out a single patient’s value; use the settings that you saved, or write the value as `to`"
    )]
    WithheldCorrection { line: u64, column: String },
    #[error("the results cannot be written: {0}")]
    Unwritable(String),
    #[error("row {line}, column “{column}”: {problem}")]
    Cell { line: u64, column: String, problem: Box<CellProblem> },
    #[error("it is not evident which level of “{column}” is the event; its levels are: {levels}")]
    UnclearEvent { column: String, levels: String },
    #[error("“{column}” has levels that are not the event, and may or may not mean that it did not happen: {}; say what each means", list(.levels))]
    UnplacedLevels { column: String, levels: Vec<String> },
    #[error("“{level}” of “{column}” is given two meanings; keep one")]
    LevelPlacedTwice { column: String, level: String },
    #[error("the model does not know these levels of “{column}”, and they are too common to be its rare ones: {}; say which level each is", list(.levels))]
    UnknownLevels { input: String, column: String, levels: Vec<String> },
    #[error("“{column}” seems to be coded otherwise than the model’s table was; say which level each of these is: {}", list(.levels))]
    OtherCodes { input: String, column: String, levels: Vec<String> },
    #[error("“{column}” has no level “{level}”; its levels are: {levels}")]
    NoSuchLevel { column: String, level: String, levels: String },
}

impl From<std::io::Error> for TableError {
    fn from(error: std::io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

/// The first names, for a message.
pub(crate) fn list(names: &[String]) -> String {
    const MAX_LISTED: usize = 20;
    let listed = names[..names.len().min(MAX_LISTED)].join(", ");
    match names.len().saturating_sub(MAX_LISTED) {
        0 => listed,
        others => format!("{listed} and {others} more"),
    }
}

#[derive(Debug, Error, PartialEq)]
pub enum CellProblem {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{0}")]
    Other(String),
}

impl From<String> for CellProblem {
    fn from(problem: String) -> Self {
        Self::Other(problem)
    }
}

impl From<&str> for CellProblem {
    fn from(problem: &str) -> Self {
        Self::Other(problem.into())
    }
}
