//! A model carries its recipe, so the recipe must name no level that only a few patients have.

use riskglass_core::MIN_PATIENTS;
use riskglass_core::input::is_listed;
use riskglass_table::Table;

use crate::cohort::filters;
use crate::error::StudyError;
use crate::recipe::{Columns, Recipe};

/// Refuses a filter or an event that names such a level. `file` has every row, unfiltered.
pub(crate) fn check(file: &Table, recipe: &Recipe) -> Result<(), StudyError> {
    let mut named = vec![(file.find(&recipe.outcome.column)?, recipe.outcome.positive.clone())];
    for filter in &recipe.filters {
        named.extend(filters::named_levels(file, filter));
    }
    for (column, levels) in named {
        if let Some(level) = rare_levels(file, &recipe.columns, column)
            .into_iter()
            .find(|rare| is_listed(rare, &levels))
        {
            return Err(StudyError::RareLevel { column: file.names()[column].clone(), level });
        }
    }
    Ok(())
}

/// The levels of a column that fewer than [`MIN_PATIENTS`] patients have.
pub(crate) fn rare_levels(table: &Table, columns: &Columns, column: usize) -> Vec<String> {
    let ids = columns
        .patient
        .as_ref()
        .and_then(|name| table.find(name).ok())
        .map(|id| table.ids(id).codes);
    let levels = table.levels(column);
    let mut holders = vec![Vec::new(); levels.names.len()];
    for (row, level) in levels.codes.iter().enumerate() {
        let patient = ids.as_ref().map_or(Some(row), |ids| ids[row]);
        if let Some(own) = level.map(|level| &mut holders[level])
            && own.len() < MIN_PATIENTS
            && !own.contains(&patient)
        {
            own.push(patient);
        }
    }
    levels
        .names
        .into_iter()
        .zip(holders)
        .filter(|(_, holders)| holders.len() < MIN_PATIENTS)
        .map(|(name, _)| name)
        .collect()
}
