//! Odds ratios by logistic regression or, for an outcome in time, hazard ratios by Cox regression.
//! Both use the complete rows, and have Wald's intervals.

use ndarray::Array1;
use riskglass_core::Kind;
use riskglass_core::math::{descending, sorted};
use riskglass_core::model::card::Estimate;
use riskglass_core::text::counted;
use riskglass_stats::cox::RiskSets;
use riskglass_stats::groups::variance;
use riskglass_stats::regression::Design;
use riskglass_stats::survival::Ending;
use riskglass_stats::tails::normal_tail;
use serde::{Deserialize, Serialize};

use super::Variable;
use crate::cohort::outcomes::Outcomes;

/// In log-likelihood.
const TOLERANCE: f64 = 1e-11;
/// A standard error of this many log-odds across a term's spread means that it separates the classes.
const SEPARATED: f64 = 50.0;
const MAX_TERMS: usize = 300;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ratios {
    pub terms: Vec<Term>,
    /// The rows that have every variable of the multivariable model.
    pub complete_rows: usize,
}

/// One unit of a number, or a level against the commonest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub name: String,
    pub label: String,
    pub level: Option<String>,
    /// A number's standard deviation, and 1 for a level or a 0/1 number.
    pub step: f64,
    /// `None` where it cannot be estimated, or is not in the model.
    pub univariable: Option<Ratio>,
    pub multivariable: Option<Ratio>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ratio {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
    pub p: f64,
}

/// `adjust` has the table's columns for the multivariable model, or none for all.
pub(super) fn ratios(
    variables: &[Variable],
    outcomes: &Outcomes,
    adjust: &[usize],
    warnings: &mut Vec<String>,
) -> Ratios {
    let (mut terms, mut joint) = (Vec::new(), Vec::new());
    for variable in variables {
        let (own, columns): (Vec<Term>, Vec<Vec<f64>>) = terms_of(variable).into_iter().unzip();
        let (_, ratios) = fit(&columns.iter().collect::<Vec<_>>(), outcomes);
        for (index, (term, column)) in own.into_iter().zip(columns).enumerate() {
            if adjust.is_empty() || adjust.contains(&variable.column) {
                joint.push((terms.len(), column));
            }
            terms.push(Term {
                univariable: ratios.as_ref().and_then(|ratios| ratios[index]),
                ..term
            });
        }
    }
    let (complete_rows, ratios) =
        fit(&joint.iter().map(|(_, column)| column).collect::<Vec<_>>(), outcomes);
    if ratios.is_none() {
        let size = format!(
            "{} on {}",
            counted(joint.len(), "term"),
            counted(complete_rows, "complete row")
        );
        warnings.push(format!("the multivariable model, with {size}, cannot be fitted: it has too few patients, or terms that repeat each other; adjust for fewer"));
    }
    for ((term, _), ratio) in joint.iter().zip(ratios.unwrap_or_default()) {
        terms[*term].multivariable = ratio;
    }
    Ratios { terms, complete_rows }
}

/// Each with its value in every row.
fn terms_of(Variable { input, values, .. }: &Variable) -> Vec<(Term, Vec<f64>)> {
    let term = |level, step| Term {
        name: input.name.clone(),
        label: input.heading(),
        level,
        step,
        univariable: None,
        multivariable: None,
    };
    let present = sorted(values.iter().copied());
    if present.first() == present.last() {
        return Vec::new();
    }
    let Kind::Category(category) = &input.kind else {
        let is_yes_or_no = present.iter().all(|&value| value == 0.0 || value == 1.0);
        return vec![(
            term(None, if is_yes_or_no { 1.0 } else { variance(&present).sqrt() }),
            values.clone(),
        )];
    };
    let counts: Vec<f64> = category
        .values()
        .iter()
        .map(|level| present.iter().filter(|value| *value == level).count() as f64)
        .collect();
    let reference = descending(&counts)[0];
    let against = |level: usize| {
        let name = format!(
            "{} against {}",
            category.levels[level].label, category.levels[reference].label
        );
        (
            term(Some(name), 1.0),
            values
                .iter()
                .map(|&value| if value.is_nan() { value } else { f64::from(value == level as f64) })
                .collect(),
        )
    };
    (0..counts.len())
        .filter(|&level| level != reference && counts[level] > 0.0)
        .map(against)
        .collect()
}

/// The complete rows, and each column's ratio unless the model as a whole cannot be fitted.
fn fit(columns: &[&Vec<f64>], outcomes: &Outcomes) -> (usize, Option<Vec<Option<Ratio>>>) {
    let is_complete = |&row: &usize| columns.iter().all(|column| !column[row].is_nan());
    let rows: Vec<usize> = (0..outcomes.events.len()).filter(is_complete).collect();
    let varying: Vec<usize> = (0..columns.len())
        .filter(|&column| rows.iter().any(|&row| columns[column][row] != columns[column][rows[0]]))
        .collect();
    let ratios = || {
        let had_event = |row: usize| {
            outcomes
                .follow_up
                .as_ref()
                .map_or(outcomes.events[row], |all| all[row].ending == Ending::Event)
        };
        let events = rows.iter().filter(|&&row| had_event(row)).count();
        let evidence =
            if outcomes.follow_up.is_some() { events } else { events.min(rows.len() - events) };
        (1..=evidence.min(MAX_TERMS)).contains(&varying.len()).then_some(())?;
        let design =
            Design::new(varying.len(), rows.len(), |term, row| columns[varying[term]][rows[row]]);
        let weights = Array1::ones(rows.len());
        let (fitted, covariance) = match &outcomes.follow_up {
            Some(all) => {
                let sets = RiskSets::new(
                    &rows.iter().map(|&row| all[row]).collect::<Vec<_>>(),
                    Ending::Event,
                    &weights.to_vec(),
                );
                design.cox_with_covariance(&sets, 0.0, TOLERANCE)?
            }
            None => {
                let targets: Array1<f64> =
                    rows.iter().map(|&row| f64::from(had_event(row))).collect();
                design.logistic_with_covariance(targets.view(), weights.view(), 0.0, TOLERANCE)?
            }
        };
        let mut ratios = vec![None; columns.len()];
        for ((&column, slope), error) in
            varying.iter().zip(fitted.slopes).zip(covariance.diag().sqrt())
        {
            let spread =
                variance(&rows.iter().map(|&row| columns[column][row]).collect::<Vec<_>>()).sqrt();
            let Estimate { estimate, low, high } = riskglass_stats::normal(slope, error * error);
            let [estimate, low, high] = [estimate, low, high].map(libm::exp);
            let is_estimable = error * spread < SEPARATED
                && low > 0.0
                && high.is_finite()
                && (outcomes.follow_up.is_some()
                    || !separates(columns[column], &rows, &outcomes.events));
            ratios[column] = is_estimable.then(|| Ratio {
                estimate,
                low,
                high,
                p: 2.0 * normal_tail(slope.abs() / error),
            });
        }
        Some(ratios)
    };
    (rows.len(), ratios())
}

/// Whether a cut in the column has all of one class on one side.
fn separates(column: &[f64], rows: &[usize], events: &[bool]) -> bool {
    let [without, with] = [false, true].map(|class| {
        sorted(rows.iter().filter(|&&row| events[row] == class).map(|&row| column[row]))
    });
    without.last() <= with.first() || with.last() <= without.first()
}
