//! The flag that answers an error, which the libraries cannot know.

use riskglass_core::input::Refusal;
use riskglass_core::model::HorizonError;
use riskglass_import::{FileError, ImportError};
use riskglass_study::StudyError;
use riskglass_study::cohort::timeline::TimelineError;
use riskglass_table::{CellProblem, TableError};

const NAME_THE_EVENT: &str = "name the event's level with --positive";

pub fn hint(error: &anyhow::Error) -> Option<String> {
    if let Some(error) = error.downcast_ref() {
        for_study(error)
    } else if let Some(error) = error.downcast_ref() {
        for_timeline(error)
    } else {
        for_table(error.downcast_ref()?)
    }
}

fn for_study(error: &StudyError) -> Option<String> {
    Some(match error {
        StudyError::Table(error) => for_table(error)?,
        StudyError::Import(FileError { problem, .. }) => for_import(problem)?,
        StudyError::Leaks { columns, .. } => format!(
            "add --exclude {}, or --allow those that are truly known at the moment of prediction",
            columns.join(",")
        ),
        StudyError::SparseIdentifier(name) => {
            format!("add --patient {name} once it is filled down, or --exclude {name}")
        }
        StudyError::RepeatingId(name) => format!(
            "add --patient {name}, or --not-patient {name}, with --exclude {name} if it is no input either"
        ),
        StudyError::RanksBackwards { .. } | StudyError::UnclearClass(_) => NAME_THE_EVENT.into(),
        StudyError::TimeWithoutHorizon | StudyError::NoHorizon => "add --horizon T".into(),
        StudyError::Horizon(HorizonError::NotStated { .. }) => {
            "to choose among a model’s own times, use --at T".into()
        }
        StudyError::NoCombiner => "add --combine max or --combine mean".into(),
        StudyError::DoubtfulOrder(_) => "add --columns A,B,…".into(),
        _ => return None,
    })
}

fn for_timeline(error: &TimelineError) -> Option<String> {
    Some(match error {
        TimelineError::Table(error) => for_table(error)?,
        TimelineError::UnclearStart { .. } => {
            "add --start latest-stay, --start first-row, or --start with a column or a measure"
                .into()
        }
        TimelineError::UnclearTimeUnit(_) => "add --time-unit minutes, hours or days".into(),
        _ => return None,
    })
}

fn for_import(error: &ImportError) -> Option<String> {
    Some(match error {
        ImportError::ColumnOrder { .. } => {
            "add --columns A,B,…, or name the outcome's column with --outcome".into()
        }
        ImportError::UnknownCodes(name) => format!("add --codes {name}=A,B,… or --check COL"),
        ImportError::NeedsTable | ImportError::NeedsTypicalValues(_) => {
            "give the table with --data".into()
        }
        _ => return None,
    })
}

fn for_table(error: &TableError) -> Option<String> {
    Some(match error {
        TableError::UnclearEvent { .. } | TableError::NoSuchLevel { .. } => NAME_THE_EVENT.into(),
        TableError::DoubtfulUnit { input, .. } => format!(
            "add --unit {input}=UNIT, or --convert {input}=FACTOR, where 1 takes the values as they are"
        ),
        TableError::UnplacedLevels { column, .. } => format!(
            "for each, add --negative LEVEL if it is no event, --missing {column}=LEVEL if the outcome is not known, or --competing LEVEL if it rules the event out"
        ),
        TableError::UnknownLevels { input, .. } => {
            format!("for each, add --level {input}=CELL=LEVEL; the rare ones are “(other)”")
        }
        TableError::OtherCodes { input, .. } => format!("for each, add --level {input}=CELL=LEVEL"),
        TableError::Cell { column, problem, .. } => match &**problem {
            CellProblem::Refused(Refusal::NotANumber(_)) => format!(
                "if that means a missing value, add --missing {column}=CODE; `riskglass describe` lists every such cell, and the ways to mend them"
            ),
            CellProblem::Refused(Refusal::UnknownLevel { text, .. })
                if ["None", "null"].contains(&text.as_str()) =>
            {
                format!(
                    "pandas reads “{text}” as a missing value; add --missing {column}={text}, or missing = [\"{text}\"] in the recipe"
                )
            }
            _ => return None,
        },
        TableError::UnclearSecondRow(_) => "add --second-row names, units, labels or data".into(),
        TableError::UnclearSheet(_) => "name one with --sheet".into(),
        _ => return None,
    })
}
