//! What the user says about an import.

use std::collections::BTreeMap;

use riskglass_core::input::level_key;
use riskglass_core::model::MAX_MEMBERS;
use riskglass_core::{Combine, Level};
use riskglass_import::Context;
use riskglass_table::{Events, Table, TableError};
use serde::{Deserialize, Serialize};

use crate::{Recipe, StudyError};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ImportOptions {
    /// Needed with more than one file.
    pub combine: Option<Combine>,
    /// The table's outcome column, to measure the model on.
    pub outcome: Option<String>,
    /// The levels that are the event. By default, the class that the model predicts.
    pub positive: Vec<String>,
    /// Whether the model was fitted without the table's patients.
    pub held_out: bool,
    /// Whether to fit a calibration to the outcomes. A maximum of several is always given one.
    pub recalibrate: bool,
    /// A column of the library's own risks, which the import must reproduce.
    pub check: Option<String>,
    /// The columns of a model that names none, in order. By default, the table's.
    pub columns: Vec<String>,
    /// By column, its levels in the order of their codes, for a file that holds only the codes.
    pub codes: BTreeMap<String, Vec<String>>,
    /// Whether to keep the trees that XGBoost grew after its best iteration.
    pub all_trees: bool,
    /// Only its `about`, `inputs` and `examples` are used.
    pub recipe: Recipe,
}

impl ImportOptions {
    pub(super) fn check(&self, files: usize, has_table: bool) -> Result<(), StudyError> {
        let refuse = |problem: &str| Err(StudyError::Recipe(problem.into()));
        let needs_outcome = self.held_out || self.recalibrate || !self.positive.is_empty();
        match files {
            0 => refuse("there is no model to import"),
            count if count > MAX_MEMBERS => {
                Err(StudyError::TooMany { what: "files".into(), count, limit: MAX_MEMBERS })
            }
            2.. if self.combine.is_none() => Err(StudyError::NoCombiner),
            _ if !has_table && (self.outcome.is_some() || self.check.is_some()) => {
                refuse("outcomes and predictions come from a table, and there is none")
            }
            _ if needs_outcome && self.outcome.is_none() => {
                refuse("measuring or recalibrating the model needs an outcome column")
            }
            _ => self.recipe.check(),
        }
    }

    pub(super) fn context<'a>(&'a self, table: &'a Table) -> Result<Context<'a>, TableError> {
        let level =
            |[name, label]: &[String; 2]| Level { name: name.clone(), label: label.clone() };
        let mut categories = BTreeMap::new();
        for (name, notes) in
            self.recipe.inputs.iter().filter(|(_, notes)| notes.describes_category())
        {
            categories.insert(table.find(name)?, notes.levels.iter().map(level).collect());
        }
        let codes = self.codes.iter().map(|(name, levels)| Ok((table.find(name)?, &levels[..])));
        let reserved = self.outcome.iter().chain(&self.check).map(|name| table.find(name));
        Ok(Context {
            table,
            reserved: reserved.collect::<Result<_, _>>()?,
            order: &self.columns,
            categories,
            codes: codes.collect::<Result<_, TableError>>()?,
            is_checked: self.check.is_some(),
            all_trees: self.all_trees,
        })
    }

    /// `predicted` is the class whose risk the model gives, if its file says.
    pub(super) fn outcomes(
        &self,
        table: &Table,
        predicted: Option<String>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Events>, TableError> {
        let Some(column) = &self.outcome else { return Ok(None) };
        if self.positive.is_empty() {
            return table.events_like(column, predicted.as_slice()).map(Some);
        }
        let is_event =
            |class: &String| self.positive.iter().any(|level| level_key(level) == level_key(class));
        let is_other = |class: &String| {
            !is_event(class) && table.events(column, std::slice::from_ref(class)).is_ok()
        };
        warnings.extend(predicted.filter(is_other).map(|class| {
            format!("the model gives the risk of “{class}”, which is not the stated event")
        }));
        table.events(column, &self.positive).map(Some)
    }
}
