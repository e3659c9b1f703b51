//! Which rows had the event. It is never guessed: each level is evident, or has been placed.

use riskglass_core::input::{is_listed, level_key};
use serde::{Deserialize, Serialize};

use crate::error::list;
use crate::{Table, TableError};

/// Pairs of level keys, no event then event, that leave no doubt. `1` and `2` are not among them.
const EVIDENT: [[&str; 2]; 6] = [
    ["0", "1"],
    ["no", "yes"],
    ["n", "y"],
    ["alive", "dead"],
    ["survived", "died"],
    ["unchecked", "checked"],
];

/// What an outcome's levels mean.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coding {
    /// The event. May be empty where that is evident.
    pub positive: Vec<String>,
    /// No event. May be empty where only one level is left.
    pub negative: Vec<String>,
    /// Another event, after which this one cannot come.
    pub competing: Vec<String>,
}

#[derive(Clone)]
pub struct Events {
    /// The outcome's name as the table spells it.
    pub column: String,
    /// Every level that the table has, as it spells them.
    pub coding: Coding,
    /// The codes that were read as blanks.
    pub missing: Vec<String>,
    /// `None` where the outcome is blank.
    pub by_row: Vec<Option<bool>>,
    /// By row.
    pub is_competing: Vec<bool>,
}

/// Whether a level plainly says that nothing happened, as `survived` does.
pub fn is_evident_non_event(level: &str) -> bool {
    EVIDENT.iter().any(|[non_event, _]| *non_event == level_key(level))
}

impl Coding {
    pub fn of_event(positive: &[String]) -> Self {
        Self { positive: positive.into(), ..Self::default() }
    }

    fn is_evident(&self) -> bool {
        let is_pair = |[non_event, event]: &[&str; 2]| {
            matches!(&self.positive[..], [level] if level_key(level) == *event)
                && self.negative.iter().all(|level| level_key(level) == *non_event)
        };
        self.competing.is_empty() && EVIDENT.iter().any(is_pair)
    }
}

impl Table {
    /// The events in a table that must have the coding that a model was `trained` with. It may be
    /// spelt otherwise, as `Yes` for `1`, only where both spellings are evident.
    pub fn events_like(&self, name: &str, trained: &Coding) -> Result<Events, TableError> {
        let column = self.find(name)?;
        let (levels, trained) = (self.levels(column).names, &self.labelled_coding(column, trained));
        let is_spelt_alike =
            trained.positive.iter().chain(&trained.negative).all(|level| is_listed(level, &levels))
                && !trained.negative.is_empty();
        let stated =
            if trained.is_evident() && !is_spelt_alike { &Coding::default() } else { trained };
        self.events(name, stated)
    }

    pub fn events(&self, name: &str, stated: &Coding) -> Result<Events, TableError> {
        let index = self.find(name)?;
        let (column, levels) = (self.names[index].clone(), self.levels(index));
        let stated = &self.labelled_coding(index, stated);
        let positive = self.event_levels(index, &levels.names, stated)?;
        let among = |listed: &[String]| -> Vec<String> {
            levels.names.iter().filter(|level| is_listed(level, listed)).cloned().collect()
        };
        let (mut negative, competing) = (among(&stated.negative), among(&stated.competing));
        let placings = |level: &&String| {
            [&positive, &negative, &competing]
                .into_iter()
                .filter(|placed| placed.contains(level))
                .count()
        };
        if let Some(level) = levels.names.iter().find(|level| placings(level) > 1) {
            return Err(TableError::LevelPlacedTwice { column, level: level.clone() });
        }
        let left: Vec<String> =
            levels.names.iter().filter(|level| placings(level) == 0).cloned().collect();
        if left.len() > usize::from(stated.negative.is_empty()) {
            return Err(TableError::UnplacedLevels { column, levels: left });
        }
        negative.extend(left);

        let is_among = |code: usize, placed: &[String]| placed.contains(&levels.names[code]);
        Ok(Events {
            by_row: levels
                .codes
                .iter()
                .map(|code| code.map(|code| is_among(code, &positive)))
                .collect(),
            is_competing: levels
                .codes
                .iter()
                .map(|code| code.is_some_and(|code| is_among(code, &competing)))
                .collect(),
            coding: Coding { positive, negative, competing },
            missing: self.missing[index].clone(),
            column,
        })
    }

    /// A level may be stated by its code, where the cells hold labels.
    fn labelled_coding(&self, column: usize, stated: &Coding) -> Coding {
        let labelled = |levels: &[String]| {
            levels.iter().map(|level| self.as_labelled(column, level)).collect()
        };
        Coding {
            positive: labelled(&stated.positive),
            negative: labelled(&stated.negative),
            competing: labelled(&stated.competing),
        }
    }

    /// Those of a column's `levels` that are the event.
    fn event_levels(
        &self,
        column: usize,
        levels: &[String],
        stated: &Coding,
    ) -> Result<Vec<String>, TableError> {
        let column = self.names[column].clone();
        let find = |wanted: &str| {
            levels.iter().find(|level| level_key(level) == level_key(wanted)).cloned()
        };
        if !stated.positive.is_empty() {
            let missing = |level: &String| TableError::NoSuchLevel {
                column: column.clone(),
                level: level.clone(),
                levels: list(levels),
            };
            return stated
                .positive
                .iter()
                .map(|level| find(level).ok_or_else(|| missing(level)))
                .collect();
        }
        let unplaced = levels.iter().filter(|level| !is_listed(level, &stated.competing));
        let keys: Vec<String> = unplaced.map(|level| level_key(level)).collect();
        // In a censoring flag, 1 is no event.
        let is_censoring_flag =
            ["cens", "cnsr"].iter().any(|mark| column.to_lowercase().contains(mark));
        let pair = EVIDENT.iter().find(|pair| keys.iter().all(|key| pair.contains(&key.as_str())));
        match pair.filter(|_| !is_censoring_flag) {
            Some([_, event]) => Ok(find(event).into_iter().collect()),
            None => Err(TableError::UnclearEvent { column, levels: list(levels) }),
        }
    }
}
