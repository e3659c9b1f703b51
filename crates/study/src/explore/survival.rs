//! Kaplan-Meier curves by group, and their log-rank test.

use riskglass_core::card::Flow;
use riskglass_core::math::sorted;
use riskglass_stats::survival::{FollowUp, KaplanMeier, LogRank, log_rank};
use riskglass_table::Table;
use serde::{Deserialize, Serialize};

use crate::{Recipe, StudyError, filters, outcomes};

const MAX_GROUPS: usize = 20;

/// A category's levels, or a number's bands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grouping {
    pub column: Option<String>,
    /// A value on a cut is in the band above it.
    pub cuts: Vec<f64>,
}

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
    pub log_rank: Option<LogRank>,
    pub warnings: Vec<String>,
}

pub fn survival(
    table: &Table,
    recipe: &Recipe,
    grouping: &Grouping,
) -> Result<Survival, StudyError> {
    let stated = &recipe.outcome;
    let time = stated.time.first().ok_or_else(|| {
        StudyError::Recipe("name the column that holds the follow-up time".into())
    })?;
    let mut table = filters::with_outcome(table, recipe)?;
    grouping.column.iter().try_for_each(|name| filters::without_blanks(&mut table, name))?;
    let (times, coded) =
        (outcomes::times(&table, &stated.time)?, outcomes::events(&table, stated)?);
    if let Some(level) = coded.coding.competing.first() {
        return Err(StudyError::Recipe(format!(
            "Kaplan-Meier curves overstate the risk where “{level}” competes with the event; count it as the event too, for survival free of both"
        )));
    }
    let event = format!("“{}” is {}", coded.column, coded.coding.positive.join(" or "));
    let events = coded.by_row;
    let (names, of_row) = grouping.of(&table, recipe)?;

    let mut patients = vec![Vec::new(); names.len()];
    of_row.into_iter().enumerate().for_each(|(row, group)| {
        patients[group].push(FollowUp { time: times[row], event: events[row] == Some(true) })
    });
    let remark = |(name, own): (&String, &Vec<FollowUp>)| {
        (!own.iter().any(|it| it.event)).then(|| {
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
        return Err(StudyError::Recipe("no row has a time, an outcome and a group".into()));
    }
    let log_rank = log_rank(&curves);
    warnings.extend((grouping.column.is_some() && log_rank.is_none()).then(|| {
        "there is no log-rank test: it needs two groups with patients at risk at an event".into()
    }));
    let time = if stated.time_unit.is_empty() {
        time.clone()
    } else {
        riskglass_core::number::capitalised(&stated.time_unit)
    };
    Ok(Survival {
        flow: table.flow(),
        time,
        event,
        by: grouping.column.clone(),
        groups: names.into_iter().zip(curves).collect(),
        log_rank,
        warnings,
    })
}

impl Grouping {
    /// The groups' names, and each row's group. No row is blank in the column.
    fn of(&self, table: &Table, recipe: &Recipe) -> Result<(Vec<String>, Vec<usize>), StudyError> {
        let Some(name) = &self.column else {
            return Ok((vec!["all".into()], vec![0; table.row_count()]));
        };
        let (column, mut cuts) = (table.find(name)?, sorted(self.cuts.iter().copied()));
        cuts.dedup();
        let (names, of_row): (Vec<String>, _) = if let (Some(first), Some(last)) =
            (cuts.first(), cuts.last())
        {
            let between = cuts.windows(2).map(|pair| format!("{} to under {}", pair[0], pair[1]));
            let names = [format!("under {first}")]
                .into_iter()
                .chain(between)
                .chain([format!("{last} and over")]);
            (
                names.collect(),
                table
                    .numbers(column)?
                    .into_iter()
                    .map(|value| cuts.partition_point(|&cut| cut <= value))
                    .collect(),
            )
        } else {
            let (levels, notes) = (table.levels(column), recipe.inputs.get(&table.names()[column]));
            let label = |level: String| {
                notes.and_then(|notes| notes.label_of(&level)).cloned().unwrap_or(level)
            };
            (
                levels.names.into_iter().map(label).collect(),
                levels.codes.into_iter().flatten().collect(),
            )
        };
        if names.len() > MAX_GROUPS {
            return Err(StudyError::Recipe(format!(
                "“{name}” makes {} groups, and the limit is {MAX_GROUPS}; give a number a cut",
                names.len()
            )));
        }
        Ok((names, of_row))
    }
}
