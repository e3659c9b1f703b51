//! Where a table holds each of a model's inputs, if its names, units or levels differ.

use std::collections::BTreeMap;

use riskglass_core::Input;
use riskglass_core::input::units::Unit;
use riskglass_core::input::{Category, Refusal, level_key};
use serde::{Deserialize, Serialize};

use crate::{Table, TableError};

/// By input name. An input that is not here is read from the column of its own name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mapping(pub BTreeMap<String, Source>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub place: Place,
    /// Until it is stated, values that seem to be in another unit are an error.
    pub unit: Option<StatedUnit>,
    /// From the table's levels to the input's.
    pub levels: BTreeMap<String, String>,
    /// This table's own codes for a blank.
    pub missing: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Place {
    #[default]
    OwnName,
    Column(String),
    /// The input is blank in every row.
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum StatedUnit {
    Known(Unit),
    /// The input's value is the table's × `factor` + `offset`.
    Converted {
        factor: f64,
        offset: f64,
    },
}

impl Mapping {
    /// Leaves blank those of `inputs` for which the table has no column.
    pub fn allowing_absent(table: &Table, inputs: &[String]) -> Self {
        let is_absent =
            |name: &&String| matches!(table.find(name), Err(TableError::NoColumn { .. }));
        let absent = Source { place: Place::Absent, ..Source::default() };
        Self(inputs.iter().filter(is_absent).map(|name| (name.clone(), absent.clone())).collect())
    }

    pub fn source(&self, input: &str) -> Source {
        self.0.get(input).cloned().unwrap_or_default()
    }

    pub fn edit(&mut self, input: &str) -> &mut Source {
        self.0.entry(input.into()).or_default()
    }

    pub(crate) fn check(&self, inputs: &[Input]) -> Result<(), TableError> {
        inputs.iter().try_for_each(|input| {
            let problem = self.source(&input.name).problem(input);
            problem.map_or(Ok(()), |problem| {
                Err(TableError::Mapping { input: input.name.clone(), problem })
            })
        })
    }
}

impl Source {
    /// The input's column, if it is to have one.
    pub fn column(&self, table: &Table, input: &Input) -> Result<Option<usize>, TableError> {
        match &self.place {
            Place::OwnName => table.find_only(&input.name).map(Some),
            Place::Column(name) => table.find(name).map(Some),
            Place::Absent => Ok(None),
        }
    }

    /// The level that `cell` has been stated to be.
    pub(crate) fn stated_level(&self, cell: &str) -> Option<&String> {
        self.levels.iter().find(|(from, _)| level_key(from) == level_key(cell)).map(|(_, to)| to)
    }

    /// Which of an input's levels `cell` is.
    pub fn level(&self, category: &Category, cell: &str) -> Result<usize, Refusal> {
        let name = self.stated_level(cell).map_or(cell, String::as_str);
        category.read(name).or_else(|refusal| match name {
            "Y" | "y" => category.read("yes").or(Err(refusal)),
            "N" | "n" => category.read("no").or(Err(refusal)),
            _ => Err(refusal),
        })
    }

    pub(crate) fn problem(&self, input: &Input) -> Option<String> {
        match (input.levels(), self.unit) {
            (_, Some(_)) if input.as_number().is_none() => {
                Some("it is a category, and has no unit".into())
            }
            (Some(category), None) => self
                .levels
                .values()
                .find_map(|level| category.read(level).err())
                .map(|refusal| refusal.to_string()),
            _ if !self.levels.is_empty() => Some("it is a number, and has no levels".into()),
            (_, Some(StatedUnit::Converted { factor, offset })) => (factor == 0.0
                || !(factor + offset).is_finite())
            .then(|| "its factor must be a number other than 0".into()),
            _ => None,
        }
    }
}
