//! What a recipe makes of a whole table, for its author to look over before training.

use riskglass_core::model::card::Evidence;
use riskglass_table::{Table, TableError};
use serde::{Deserialize, Serialize};

use super::Cohort;
use super::guards::identifiers::repeating_id;
use super::guards::leaks::Leak;
use crate::error::StudyError;
use crate::recipe::{Columns, Outcome, Recipe};

/// What training would start from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checked {
    pub candidates: usize,
    /// The patients with the event, and all those that are left.
    pub tally: [usize; 2],
    pub size: String,
    /// The patients needed, against those had.
    pub evidence: Evidence,
    pub caution: Option<String>,
    pub warnings: Vec<String>,
    /// Training is refused until there are none.
    pub leaks: Vec<Leak>,
}

pub fn check(table: &Table, recipe: &Recipe) -> Result<Checked, StudyError> {
    let (cohort, leaks) = Cohort::new_with_leaks_listed(table, recipe)?;

    Ok(Checked {
        candidates: cohort.inputs.len(),
        tally: [cohort.outcome.events, cohort.events.len()],
        size: cohort.size_summary(),
        evidence: cohort.evidence(),
        caution: cohort.caution().map(String::from),
        warnings: cohort.warnings(),
        leaks,
    })
}

/// The recipe with each column named exactly as the table names it.
pub fn respelled(mut recipe: Recipe, table: &Table) -> Result<Recipe, TableError> {
    let respell = |name: &String| table.find(name).map(|column| table.names()[column].clone());
    let Columns { include, exclude, allow, force, patient, not_patient, centre, .. } =
        &mut recipe.columns;
    let outcome = Some(&mut recipe.outcome.column).filter(|name| !name.is_empty());
    for name in [include, exclude, allow, force, not_patient, &mut recipe.outcome.time]
        .into_iter()
        .flatten()
        .chain(patient)
        .chain(centre)
        .chain(outcome)
    {
        *name = respell(name)?;
    }
    let inputs = recipe
        .inputs
        .into_iter()
        .map(|(name, notes)| Ok::<_, TableError>((respell(&name)?, notes)));
    Ok(Recipe { inputs: inputs.collect::<Result<_, _>>()?, ..recipe })
}

/// Takes from a recipe what it says of columns that `table` lacks, and returns their names.
pub fn drop_absent(recipe: &mut Recipe, table: &Table) -> Vec<String> {
    let mut dropped = Vec::new();
    let mut keeps = |name: &String| {
        let is_present = table.find(name).is_ok();
        if !is_present && !name.is_empty() && !dropped.contains(name) {
            dropped.push(name.clone());
        }
        is_present
    };
    let Columns { include, exclude, allow, force, patient, not_patient, centre, subgroups } =
        &mut recipe.columns;
    for names in [include, exclude, allow, force, not_patient].into_iter().chain(subgroups) {
        names.retain(&mut keeps);
    }
    patient.take_if(|name| !keeps(name));
    centre.take_if(|name| !keeps(name));
    recipe.inputs.retain(|name, _| keeps(name));
    for example in &mut recipe.examples {
        example.values.retain(|name, _| keeps(name));
    }
    if !(keeps(&recipe.outcome.column) && recipe.outcome.time.iter().all(&mut keeps)) {
        recipe.outcome = Outcome::default();
    }
    dropped
}

/// Takes from a recipe the corrections whose rows have changed, and returns how many there were.
pub fn drop_moved_corrections(recipe: &mut Recipe, table: &Table) -> usize {
    let all = recipe.inputs.values_mut().map(|notes| &mut notes.corrections);
    all.map(|own| own.extract_if(.., |correction| correction.find(table).is_none()).count()).sum()
}

/// The columns that seem to name patients who have several rows, in the order to ask about them.
pub fn repeating_ids(table: &Table) -> Vec<String> {
    let mut found = Vec::new();
    while let Some(column) = repeating_id(table, &found) {
        found.push(column);
    }
    found.into_iter().map(|column| table.names()[column].clone()).collect()
}
