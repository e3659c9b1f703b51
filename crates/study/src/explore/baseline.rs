//! The baseline table: each variable by outcome, with the test that suits it.

use riskglass_core::Kind;
use riskglass_core::math::{interpolated_quantile, mean, sorted};
use riskglass_core::model::card::Flow;
use riskglass_stats::counts::{CountTest, independence};
use riskglass_stats::groups::{
    holm, rank_test, shapiro_francia, standardised_difference, variance, welch,
};
use riskglass_table::{Table, TableError};
use serde::{Deserialize, Serialize};

use super::ratios::{Ratios, ratios};
use super::{Variable, variables};
use crate::cohort::outcomes::Outcomes;
use crate::cohort::patients;
use crate::error::StudyError;
use crate::recipe::Recipe;

const MAX_GROUPS: usize = 10;
/// A number counts as normal if no group's Shapiro-Francia p is under this.
const NORMALITY: f64 = 0.05;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    pub flow: Flow,
    /// Each one's name and patients. Of two, the second had the event.
    pub groups: Vec<(String, usize)>,
    pub variables: Vec<Compared>,
    /// Only where it is known which level is the event.
    pub odds_ratios: Option<Ratios>,
    /// In their place, for an outcome in time.
    pub hazard_ratios: Option<Ratios>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compared {
    pub name: String,
    pub label: String,
    pub missing: usize,
    /// One for a number; one for each level of a category.
    pub lines: Vec<SummaryRow>,
    /// `None` where the values allow no test.
    pub test: Option<String>,
    pub p: Option<f64>,
    pub p_holm: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SummaryRow {
    pub level: Option<String>,
    /// By group. `None` where it has no values.
    pub summaries: Vec<Option<Summary>>,
    /// Of all the groups together.
    pub overall: Option<Summary>,
    /// The second group less the first, where there are two.
    pub standardised_difference: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Summary {
    Mean { mean: f64, sd: f64 },
    Median { median: f64, q1: f64, q3: f64 },
    Count { count: usize, share: f64 },
}

/// `adjust` names the variables of the multivariable model. With none, it has them all.
pub fn baseline(table: &Table, recipe: &Recipe, adjust: &[String]) -> Result<Baseline, StudyError> {
    let (table, mut warnings) = (&patients::with_outcome(table, recipe)?, Vec::new());
    let outcomes = match Outcomes::new(table, &recipe.outcome) {
        Err(StudyError::Table(TableError::UnclearEvent { .. }))
            if recipe.outcome.time.is_empty() =>
        {
            None
        }
        outcomes => Some(outcomes?),
    };
    let (names, of_row) = groups(table, recipe, outcomes.as_ref())?;
    let sizes = (0..names.len()).map(|group| of_row.iter().filter(|&&own| own == group).count());
    let groups: Vec<(String, usize)> = names.into_iter().zip(sizes).collect();
    if groups.iter().filter(|(_, size)| *size > 0).count() < 2 {
        return Err(StudyError::OneGroup(recipe.outcome.column.clone()));
    }

    let all = variables(table, recipe, &mut warnings)?;
    let mut variables: Vec<Compared> =
        all.iter().map(|variable| compare(variable, &of_row, groups.len())).collect();
    let adjusted = holm(&variables.iter().map(|variable| variable.p).collect::<Vec<_>>());
    for (variable, p) in variables.iter_mut().zip(adjusted) {
        variable.p_holm = p;
    }
    let untested: Vec<&str> = variables
        .iter()
        .filter(|variable| variable.p.is_none())
        .map(|variable| variable.name.as_str())
        .collect();
    if !untested.is_empty() {
        warnings.push(format!(
            "these are constant, or blank in a whole group, and have no test: {}",
            untested.join(", ")
        ));
    }

    let adjust: Vec<usize> =
        adjust.iter().map(|name| table.find(name)).collect::<Result<_, _>>()?;
    if let Some(&column) = adjust.iter().find(|&&column| all.iter().all(|it| it.column != column)) {
        return Err(StudyError::AdjustedNonCandidate(table.names()[column].clone()));
    }
    let is_clear = outcomes.is_some();
    let ratios = outcomes
        .filter(|_| !all.is_empty())
        .map(|outcomes| ratios(&all, &outcomes, &adjust, &mut warnings));
    let (odds_ratios, hazard_ratios) =
        if recipe.outcome.time.is_empty() { (ratios, None) } else { (None, ratios) };
    if !is_clear {
        warnings
            .push("it is not evident which level is the event, so there are no odds ratios".into());
    }
    Ok(Baseline { flow: table.flow(), groups, variables, odds_ratios, hazard_ratios, warnings })
}

/// Their names, and each row's.
fn groups(
    table: &Table,
    recipe: &Recipe,
    outcomes: Option<&Outcomes>,
) -> Result<(Vec<String>, Vec<usize>), StudyError> {
    let (column, levels) =
        (&recipe.outcome.column, table.levels(table.find(&recipe.outcome.column)?));
    let Some(Outcomes { events, weights, outcome, .. }) = outcomes else {
        if levels.names.len() > MAX_GROUPS {
            return Err(StudyError::TooMany {
                what: format!("groups in “{column}”"),
                count: levels.names.len(),
                limit: MAX_GROUPS,
            });
        }
        return Ok((levels.names, levels.codes.into_iter().flatten().collect()));
    };
    let others: Vec<&str> = levels
        .names
        .iter()
        .filter(|level| !outcome.positive.contains(level))
        .map(String::as_str)
        .collect();
    let names = match &outcome.timing {
        None => vec![
            format!("{column} {}", others.join(", ")),
            format!("{column} {}", outcome.positive.join(", ")),
        ],
        Some(timing) => ["No event by the horizon", "Event by the horizon", "Censored before it"]
            [..2 + timing.censored.min(1)]
            .iter()
            .map(|&name| name.into())
            .collect(),
    };
    Ok((
        names,
        events
            .iter()
            .zip(weights)
            .map(|(&event, &weight)| if weight > 0.0 { event.into() } else { 2 })
            .collect(),
    ))
}

fn compare(
    Variable { input, values, .. }: &Variable,
    of_row: &[usize],
    group_count: usize,
) -> Compared {
    let of_group = |group: usize| {
        sorted(values.iter().zip(of_row).filter(|(_, own)| **own == group).map(|(&value, _)| value))
    };
    let groups: Vec<Vec<f64>> = (0..group_count).map(of_group).collect();
    let is_yes_or_no = values.iter().all(|&value| value.is_nan() || value == 0.0 || value == 1.0);
    let (lines, test) = match &input.kind {
        Kind::Category(category) => {
            levels(&groups, category.levels.iter().map(|level| Some(level.label.clone())).collect())
        }
        Kind::Number(_) if is_yes_or_no => {
            let (mut lines, test) = levels(&groups, vec![None, Some("1".into())]);
            if lines.is_empty() {
                let none = |group: &Vec<f64>| {
                    (!group.is_empty()).then_some(Summary::Count { count: 0, share: 0.0 })
                };
                lines.push(SummaryRow {
                    level: Some("1".into()),
                    summaries: groups.iter().map(none).collect(),
                    overall: none(&groups.concat()),
                    standardised_difference: None,
                });
            }
            (lines, test)
        }
        Kind::Number(_) => number(&groups),
    };
    let (test, p) = test.map(|(name, p)| (name.into(), p)).unzip();
    let missing = values.iter().filter(|value| value.is_nan()).count();
    Compared {
        name: input.name.clone(),
        label: input.heading(),
        missing,
        lines,
        test,
        p,
        p_holm: None,
    }
}

type Tested = (Vec<SummaryRow>, Option<(&'static str, f64)>);

fn number(groups: &[Vec<f64>]) -> Tested {
    let is_normal =
        groups.iter().all(|group| shapiro_francia(group).is_some_and(|p| p >= NORMALITY));
    let summary = |group: &Vec<f64>| match is_normal {
        _ if group.is_empty() => None,
        true => {
            Some(Summary::Mean { mean: mean(group.iter().copied()), sd: variance(group).sqrt() })
        }
        false => {
            let [q1, median, q3] =
                [0.25, 0.5, 0.75].map(|share| interpolated_quantile(group, share));
            Some(Summary::Median { median, q1, q3 })
        }
    };
    let difference = <&[_; 2]>::try_from(groups).ok().and_then(|two| {
        standardised_difference(
            two.each_ref().map(|group| mean(group.iter().copied())),
            two.each_ref().map(|group| variance(group)),
        )
    });
    let names = if is_normal {
        ["Welch’s t", "Welch’s ANOVA"]
    } else {
        ["Mann-Whitney", "Kruskal-Wallis"]
    };
    let p = if is_normal { welch(groups) } else { rank_test(groups) };
    let line = SummaryRow {
        level: None,
        summaries: groups.iter().map(summary).collect(),
        overall: summary(&sorted(groups.concat())),
        standardised_difference: difference,
    };
    (vec![line], p.map(|p| (names[usize::from(groups.len() > 2)], p)))
}

/// A level with no label, or no rows, gets no line.
fn levels(groups: &[Vec<f64>], labels: Vec<Option<String>>) -> Tested {
    let count = |level: usize| {
        groups
            .iter()
            .map(|group| group.iter().filter(|&&value| value == level as f64).count())
            .collect()
    };
    let counts: Vec<Vec<usize>> = (0..labels.len()).map(count).collect();
    let line = |(label, counts): (Option<String>, &Vec<usize>)| {
        counts.iter().find(|&&count| count > 0)?;
        let shares: Vec<f64> = counts
            .iter()
            .zip(groups)
            .map(|(&count, group)| count as f64 / group.len() as f64)
            .collect();
        let difference = <[f64; 2]>::try_from(&shares[..])
            .ok()
            .and_then(|two| standardised_difference(two, two.map(|share| share * (1.0 - share))));
        let summaries = counts
            .iter()
            .zip(shares)
            .map(|(&count, share)| share.is_finite().then_some(Summary::Count { count, share }));
        let (count, total) =
            (counts.iter().sum::<usize>(), groups.iter().map(Vec::len).sum::<usize>());
        Some(SummaryRow {
            level: Some(label?),
            overall: Some(Summary::Count { count, share: count as f64 / total as f64 }),
            summaries: summaries.collect(),
            standardised_difference: difference,
        })
    };
    let test = independence(&counts).map(|(test, p)| match test {
        CountTest::ChiSquare => ("Chi-square", p),
        CountTest::Fisher => ("Fisher", p),
        CountTest::SimulatedFisher => ("Fisher, simulated", p),
    });
    (labels.into_iter().zip(&counts).filter_map(line).collect(), test)
}
