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

use super::prepared_input::{level_counts, varies};
use crate::error::StudyError;
use identifiers::names_patients;

/// Why a column cannot be an input, if it cannot. `values` has one for each patient.
pub(crate) fn unusable(
    input: &Input,
    kind: ColumnKind,
    values: &[f64],
    is_vouched_for: bool,
) -> Result<Option<Unusable>, StudyError> {
    let known = values.iter().filter(|value| !value.is_nan()).count();
    let mut common_levels = match &input.kind {
        Kind::Category(category) => level_counts(category, values),
        Kind::Number(_) => Vec::new(),
    };
    common_levels.retain(|&patients| patients >= MIN_PATIENTS);
    // Such as the names of surgeons or of towns.
    let has_many_levels = matches!(input.kind, Kind::Category(_))
        && (2 * common_levels.iter().sum::<usize>() < known || common_levels.len() >= MAX_LEVELS);
    if !is_vouched_for && (has_many_levels || names_patients(input, kind, values)) {
        // A spreadsheet often names each patient once, above their other rows.
        if input.as_number().is_some() && !values[0].is_nan() && 2 * known < values.len() {
            return Err(StudyError::SparseIdentifier(input.name.clone()));
        }
        return Ok(Some(Unusable::Identifier));
    }
    if common_levels.len() >= MAX_LEVELS {
        let what = format!("levels in “{}”", input.name);
        return Err(StudyError::TooMany {
            what,
            count: common_levels.len(),
            limit: MAX_LEVELS - 1,
        });
    }
    Ok((!varies(input, values)).then_some(Unusable::Constant))
}
