//! Checks that keep a table's faults out of a model, with a file for each.
//!
//! A guard that judges one column is called from [`unusable`] below, and gives its reason as a
//! variant of `Unusable`. One that warns, or stops the run with a `StudyError`, is called from
//! `cohort/build.rs`. The command line and Studio show either with no more code. Only what `leaks`
//! finds, which includes predictors of `censoring`, can be allowed by the user: `Cohort::new` refuses
//! those, and Studio's `review/guards.rs` offers to exclude or allow each.

pub(crate) mod censoring;
pub(crate) mod duplicate_rows;
pub(crate) mod identifiers;
pub(crate) mod leaks;
pub(crate) mod odd_values;
pub(crate) mod privacy;

use riskglass_core::model::card::Unusable;
use riskglass_core::{Input, Kind, MIN_PATIENTS};
use riskglass_learn::learners::ebm::MAX_LEVELS;
use riskglass_table::ColumnKind;

use super::prepared_input::PreparedInput;
use crate::error::StudyError;
use identifiers::names_patients;

/// Why a column cannot be an input, if it cannot. `values` has one for each patient, and `present`
/// is those sorted.
pub(crate) fn unusable(
    input: &Input,
    kind: ColumnKind,
    values: &[f64],
    present: &[f64],
    is_vouched_for: bool,
) -> Result<Option<Unusable>, StudyError> {
    let runs: Vec<usize> = present.chunk_by(|a, b| a == b).map(<[f64]>::len).collect();
    let common = runs.iter().filter(|&&patients| patients >= MIN_PATIENTS);
    // Such as the names of surgeons or of towns.
    let has_many_levels = matches!(input.kind, Kind::Category(_))
        && (2 * common.clone().sum::<usize>() < present.len()
            || common.clone().count() >= MAX_LEVELS);
    if (names_patients(input, kind, values, present) || has_many_levels) && !is_vouched_for {
        // A spreadsheet often names each patient once, above their other rows.
        if input.as_number().is_some() && !values[0].is_nan() && 2 * present.len() < values.len() {
            return Err(StudyError::SparseIdentifier(input.name.clone()));
        }
        return Ok(Some(Unusable::Identifier));
    }
    if matches!(input.kind, Kind::Category(_)) && common.clone().count() >= MAX_LEVELS {
        let what = format!("levels in “{}”", input.name);
        return Err(StudyError::TooMany { what, count: common.count(), limit: MAX_LEVELS - 1 });
    }
    Ok(PreparedInput::fit(input, present).is_none().then_some(Unusable::Constant))
}
