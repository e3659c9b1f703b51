//! A model carries its recipe, so the recipe must name no level that only a few patients have.

use riskglass_core::MIN_PATIENTS;
use riskglass_core::input::is_listed;
use riskglass_table::Table;

use crate::cohort::filters;
use crate::error::StudyError;
use crate::recipe::{Columns, Recipe};

/// Refuses a filter or an event that names such a level. `file` has every row, unfiltered.
pub(crate) fn check(file: &Table, recipe: &Recipe) -> Result<(), StudyError> {
    let outcome = file.find(&recipe.outcome.column)?;
    let events = recipe.outcome.positive.iter().map(|level| file.as_labelled(outcome, level));
    let mut named = vec![(outcome, events.collect::<Vec<_>>())];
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

/// The values that cells were corrected to and that few patients have, each with its column.
pub(crate) fn rare_corrections(mended: &Table, recipe: &Recipe) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for (name, notes) in recipe.inputs.iter().filter(|(_, notes)| !notes.corrections.is_empty()) {
        let Ok(column) = mended.find(name) else { continue };
        let (all, rare) =
            (mended.levels(column).names, rare_levels(mended, &recipe.columns, column));
        let values = notes.corrections.iter().filter_map(|correction| correction.to.clone());
        let is_rare = |value: &String| {
            !value.is_empty() && (is_listed(value, &rare) || !is_listed(value, &all))
        };
        found.extend(values.filter(is_rare).map(|value| (name.clone(), value)));
    }
    found
}
