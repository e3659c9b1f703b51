//! What the user says about an import.

use std::collections::BTreeMap;

use riskglass_core::input::is_listed;
use riskglass_core::model::MAX_MEMBERS;
use riskglass_core::{Combine, Level};
use riskglass_import::Context;
use riskglass_table::{Coding, Events, Table, TableError, is_evident_non_event};
use serde::{Deserialize, Serialize};

use crate::error::StudyError;
use crate::recipe::Recipe;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ImportOptions {
    /// Needed with more than one file.
    pub combine: Option<Combine>,
    /// The table's outcome column, to measure the model on.
    pub outcome: Option<String>,
    /// The levels that are the event. By default, the class that the model predicts.
    pub positive: Vec<String>,
    /// The levels that are no event, where more than one is left.
    pub negative: Vec<String>,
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
    /// Its wording, filters, patient column, follow-up time, horizon and competing levels are used.
    pub recipe: Recipe,
}

impl ImportOptions {
    pub(super) fn check(&self, files: usize, has_table: bool) -> Result<(), StudyError> {
        let needs_outcome = self.held_out || self.recalibrate || !self.negative.is_empty();
        match files {
            0 => Err(StudyError::NoModelFile),
            count if count > MAX_MEMBERS => {
                Err(StudyError::TooMany { what: "files".into(), count, limit: MAX_MEMBERS })
            }
            2.. if self.combine.is_none() => Err(StudyError::NoCombiner),
            _ if !has_table && (self.outcome.is_some() || self.check.is_some()) => {
                Err(StudyError::OutcomeWithoutTable)
            }
            _ if needs_outcome && self.outcome.is_none() => Err(StudyError::NoOutcomeColumn),
            _ if !self.recipe.outcome.time.is_empty() && self.outcome.is_none() => {
                Err(StudyError::NoOutcomeColumn)
            }
            _ if !has_table
                && (self.recipe.timeline.is_some() || !self.recipe.filters.is_empty()) =>
            {
                Err(StudyError::FiltersWithoutTable)
            }
            _ => Ok(self.recipe.check()?),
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
        let reserved = self
            .outcome
            .iter()
            .chain(&self.check)
            .chain(&self.recipe.outcome.time)
            .map(|name| table.find(name));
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

    /// Whether the model must be turned round, since it gives the probability of `predicted` and
    /// that is not the event.
    pub(super) fn reverses(
        &self,
        table: &Table,
        predicted: Option<&String>,
    ) -> Result<bool, StudyError> {
        let Some(class) = predicted else { return Ok(false) };
        if self.positive.is_empty() {
            return if is_evident_non_event(class) {
                Err(StudyError::UnclearClass(class.clone()))
            } else {
                Ok(false)
            };
        }
        // The table may spell the classes otherwise than the model does, and then nothing links them.
        let is_in_table = |column: &String| {
            table.find(column).is_ok_and(|column| is_listed(class, &table.levels(column).names))
        };
        let is_event = is_listed(class, &self.positive);
        Ok(!is_event
            && (is_evident_non_event(class) || self.outcome.as_ref().is_none_or(is_in_table)))
    }

    /// `predicted` is the class whose risk the model gives, if its file says.
    pub(super) fn outcomes(
        &self,
        table: &Table,
        predicted: Option<String>,
    ) -> Result<Option<Events>, TableError> {
        let Some(column) = &self.outcome else { return Ok(None) };
        let coding = |positive: Vec<String>| Coding {
            positive,
            negative: self.negative.clone(),
            competing: self.recipe.outcome.competing.clone(),
        };
        if self.positive.is_empty() {
            table.events_like(column, &coding(predicted.into_iter().collect())).map(Some)
        } else {
            table.events(column, &coding(self.positive.clone())).map(Some)
        }
    }
}
