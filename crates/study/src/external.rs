//! A finished model, measured on a table with outcomes.

use riskglass_core::Calculator;
use riskglass_core::card::Measures;
use riskglass_core::input::Refusal;
use riskglass_stats::{Prediction, measures};
use riskglass_table::{Events, Reading, RowReader, Table};

use crate::cohort::{counted, known_outcomes};
use crate::{StudyError, require_events};

/// The fewest of each class that give an interval.
const MIN_FOR_INTERVALS: usize = 2;

pub struct Observed {
    pub patients: usize,
    pub events: usize,
    pub measures: Measures,
    pub warnings: Vec<String>,
}

/// As in training, an impossible value counts as a blank. Any other refusal stops the run.
pub fn validate(
    calculator: &Calculator,
    table: &Table,
    reader: &RowReader,
    outcomes: Events,
) -> Result<Observed, StudyError> {
    let mut warnings = Vec::new();
    let (known, events, outcome) = known_outcomes(outcomes, &mut warnings);
    require_events(&events, MIN_FOR_INTERVALS)?;

    let (mut predictions, mut impossible, mut qualified) = (Vec::new(), Vec::new(), Vec::new());
    for (&index, &event) in known.iter().zip(&events) {
        let row = reader.read(index);
        for note in row.notes {
            match note.reading {
                Reading::Refused(refusal @ Refusal::Impossible { .. }) => {
                    impossible.push(table.error_at(index, note.column, refusal))
                }
                Reading::Refused(refusal) => {
                    return Err(table.error_at(index, note.column, refusal).into());
                }
                Reading::Qualified(remark) => {
                    qualified.push(table.error_at(index, note.column, remark))
                }
            }
        }
        predictions.push(Prediction::new(
            calculator.risk(&row.values),
            event,
            calculator.model().threshold,
        ));
    }
    for (cells, what) in [(impossible, "taken as blank"), (qualified, "scored with a caution")] {
        warnings.extend(cells.first().map(|first| {
            format!("{} {what}; the first is {first}", counted(cells.len(), "value"))
        }));
    }
    Ok(Observed {
        patients: known.len(),
        events: outcome.events,
        measures: measures(&predictions),
        warnings,
    })
}
