//! Kaplan-Meier or Aalen-Johansen curves by group, with the log-rank test and Gray's.

use riskglass_core::model::card::{Flow, event_in_words};
use riskglass_stats::gray::gray;
use riskglass_stats::survival::{Ending, FollowUp, GroupTest, KaplanMeier, log_rank};
use riskglass_table::Table;
use serde::{Deserialize, Serialize};

use crate::cohort::grouping::{Grouping, Groups};
use crate::cohort::{outcomes, patients};
use crate::error::StudyError;
use crate::recipe::Recipe;

const MAX_GROUPS: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Survival {
    pub flow: Flow,
    /// What the time is, for an axis.
    pub time: String,
    /// Which level is the event, in words.
    pub event: String,
    /// The column that makes the groups.
    pub by: Option<String>,
    /// Each with at least one patient.
    pub groups: Vec<(String, KaplanMeier)>,
    pub log_rank: Option<GroupTest>,
    /// Which levels compete with the event, in words, if any do.
    pub competing: Option<String>,
    pub gray: Option<GroupTest>,
    pub warnings: Vec<String>,
}

pub fn survival(
    table: &Table,
    recipe: &Recipe,
    grouping: &Grouping,
) -> Result<Survival, StudyError> {
    let stated = &recipe.outcome;
    let time = stated.time.first().ok_or(StudyError::NoTimeColumn)?;
    let mut table = patients::with_outcome(table, recipe)?;
    if let Some(name) = &grouping.column {
        table.set_aside_blanks(name)?;
    }
    let (times, coded) =
        (outcomes::times(&table, &stated.time)?, outcomes::events(&table, stated)?);
    let competing = (!coded.coding.competing.is_empty())
        .then(|| event_in_words(&coded.column, &coded.coding.competing));
    let event = event_in_words(&coded.column, &coded.coding.positive);
    let Groups { names, of_row, .. } = grouping.of(&table, recipe, MAX_GROUPS)?;

    let mut patients = vec![Vec::new(); names.len()];
    for (row, group) in of_row.into_iter().flatten().enumerate() {
        patients[group].push(FollowUp {
            time: times[row],
            ending: Ending::of(coded.by_row[row] == Some(true), coded.is_competing[row]),
        });
    }
    let remark = |(name, own): (&String, &Vec<FollowUp>)| {
        (!own.iter().any(|it| it.ending == Ending::Event)).then(|| {
            format!("“{name}” has no {}", if own.is_empty() { "patients" } else { "events" })
        })
    };
    let mut warnings: Vec<String> = names.iter().zip(&patients).filter_map(remark).collect();
    let (names, curves): (Vec<String>, Vec<KaplanMeier>) = names
        .into_iter()
        .zip(&patients)
        .filter(|(_, own)| !own.is_empty())
        .map(|(name, own)| (name, KaplanMeier::new(own)))
        .unzip();
    if curves.is_empty() {
        return Err(StudyError::NoCompleteRow);
    }
    let log_rank = log_rank(&curves);
    if grouping.column.is_some() && log_rank.is_none() {
        warnings.push(
            "there is no log-rank test: it needs two groups with patients at risk at an event"
                .into(),
        );
    }
    let time = if stated.time_unit.is_empty() {
        time.clone()
    } else {
        riskglass_core::text::capitalised(&stated.time_unit)
    };
    Ok(Survival {
        flow: table.flow(),
        time,
        event,
        by: grouping.column.clone(),
        gray: competing.as_ref().and_then(|_| gray(&curves)),
        competing,
        groups: names.into_iter().zip(curves).collect(),
        log_rank,
        warnings,
    })
}
