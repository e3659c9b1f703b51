//! The centres that a validation leaves out in turn.

use riskglass_table::Table;

use super::grouping::{Grouping, Groups};
use super::outcomes::Outcomes;
use crate::error::StudyError;
use crate::recipe::{MIN_EVENTS, Recipe};

/// Each one costs a training.
const MAX_CENTRES: usize = 100;

/// `table` has a row for each patient. `None` unless the recipe names a column of centres.
pub(super) fn find(
    table: &Table,
    recipe: &Recipe,
    outcomes: &Outcomes,
) -> Result<Option<Groups>, StudyError> {
    let Some(name) = &recipe.columns.centre else { return Ok(None) };
    let centres =
        Grouping { column: Some(name.clone()), cuts: Vec::new() }.of(table, recipe, usize::MAX)?;
    if centres.names.len() > MAX_CENTRES {
        return Err(StudyError::TooMany {
            what: format!("centres in “{name}”"),
            count: centres.names.len(),
            limit: MAX_CENTRES,
        });
    }
    if let Some(row) = centres.of_row.iter().position(Option::is_none) {
        return Err(table
            .error_at(
                row,
                table.find(name)?,
                "the centre is blank; fill it in, or leave such rows out with a filter".to_owned(),
            )
            .into());
    }
    for (centre, centre_name) in centres.names.iter().enumerate() {
        let elsewhere = |event: bool| {
            let counts = |&row: &usize| {
                centres.of_row[row] != Some(centre)
                    && outcomes.events[row] == event
                    && outcomes.weights[row] > 0.0
            };
            (0..table.row_count()).filter(counts).count()
        };
        if elsewhere(true).min(elsewhere(false)) < MIN_EVENTS {
            return Err(StudyError::EssentialCentre(centre_name.clone()));
        }
    }
    Ok(Some(centres))
}
