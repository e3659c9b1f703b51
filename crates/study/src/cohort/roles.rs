//! The columns that a recipe names, found in a table.

use std::collections::HashMap;

use riskglass_core::input::MAX_INPUTS;
use riskglass_table::{Table, TableError};

use crate::error::StudyError;
use crate::recipe::{InputNotes, Recipe};

pub(crate) struct Roles<'a> {
    /// By name, since the order of a table's columns must not change the model.
    pub candidates: Vec<usize>,
    pub patient: Option<usize>,
    pub allowed: Vec<usize>,
    pub notes: HashMap<usize, &'a InputNotes>,
}

impl<'a> Roles<'a> {
    pub fn new(table: &Table, recipe: &'a Recipe) -> Result<Self, StudyError> {
        let find_all = |names: &[String]| {
            names.iter().map(|name| table.find(name)).collect::<Result<Vec<_>, _>>()
        };
        let included = find_all(&recipe.columns.include)?;
        let patient = recipe.columns.patient.as_ref().map(|name| table.find(name)).transpose()?;
        let mut others = find_all(&recipe.columns.exclude)?;
        others.extend(find_all(recipe.columns.centre.as_slice())?);
        let outcome = Some(&recipe.outcome.column).filter(|name| !name.is_empty());
        others.extend(
            find_all(&recipe.outcome.time)?
                .into_iter()
                .chain(outcome.map(|name| table.find(name)).transpose()?),
        );
        // A timeline's first column names its patients.
        others.extend(patient.into_iter().chain(recipe.timeline.as_ref().map(|_| 0)));

        let is_candidate = |column: &usize| {
            (included.is_empty() || included.contains(column)) && !others.contains(column)
        };
        let mut candidates: Vec<usize> = (0..table.names().len()).filter(is_candidate).collect();
        if candidates.len() > MAX_INPUTS {
            return Err(StudyError::TooMany {
                what: "candidate columns".into(),
                count: candidates.len(),
                limit: MAX_INPUTS,
            });
        }
        // Refuses a repeated name, which could not be told from its twin when scoring.
        candidates.iter().try_for_each(|&column| table.find(&table.names()[column]).map(drop))?;
        candidates.sort_by_key(|&column| table.names()[column].to_lowercase());

        let notes = recipe.inputs.iter().map(|(name, notes)| Ok((table.find(name)?, notes)));
        let notes = notes.collect::<Result<_, TableError>>()?;
        Ok(Self { candidates, patient, allowed: find_all(&recipe.columns.allow)?, notes })
    }

    pub fn notes_on(&self, column: usize) -> InputNotes {
        self.notes.get(&column).copied().cloned().unwrap_or_default()
    }

    /// The table with what the recipe says of each column's cells applied.
    pub fn mended(table: &Table, recipe: &Recipe) -> Result<Table, TableError> {
        let mut table = table.clone();
        for (name, notes) in &recipe.inputs {
            let column = table.find(name)?;
            notes.apply(&mut table, column)?;
        }
        Ok(table)
    }

    /// The columns that the author has named as inputs, whatever they look like.
    pub fn vouched_for(table: &Table, recipe: &Recipe) -> Vec<usize> {
        // A label says nothing of whether a column is an input.
        let described = recipe
            .inputs
            .iter()
            .filter(|(_, notes)| notes.describes_number() || notes.describes_category());
        let names = described
            .map(|(name, _)| name)
            .chain(&recipe.columns.include)
            .chain(&recipe.columns.allow)
            .chain(&recipe.columns.force);
        names.filter_map(|name| table.find(name).ok()).collect()
    }
}
