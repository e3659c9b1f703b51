//! Logistic and Cox regression on restricted cubic splines, as in Harrell's Regression Modeling
//! Strategies (2015).
//!
//! `terms` makes the columns. Unless the penalty is stated, the smooth fit's code chooses it, so that
//! weak terms and slight bends are shrunk most. With a penalty of 0 the fit is by maximum likelihood.

mod column;
mod terms;

use ndarray::{Array1, Array2, ArrayView2, aview1};
use riskglass_core::math::by_magnitude;
use riskglass_core::model::card::{Ratio, ratios};
use riskglass_core::predictor::feature::MAX_WEIGHT;
use riskglass_core::predictor::linear::Linear;
use riskglass_core::{Input, Predictor};
use riskglass_stats::regression::Design;
use riskglass_stats::survival::Ending;
use serde::{Deserialize, Serialize};

use super::interface::{Learn, Learnt};
use crate::data::Data;
use crate::error::{Failure, OutOfRange, Setting};
use crate::hazards::History;
use crate::linalg::columns::padded;
use crate::smooth::{Block, Outcomes, cross_validated_penalties};
use column::Column;
use terms::Term;

/// The fit takes the cube of their number.
const MAX_COLUMNS: usize = 1000;
/// In log-likelihood.
const TOLERANCE: f64 = 1e-9;
/// A standard error of this many log-odds for one standard deviation means that there is no maximum.
const SEPARATED: f64 = 50.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// For each number that `terms` does not name. With fewer than 3, it is a straight line.
    pub knots: usize,
    /// In patients' worth of evidence for no effect. With none, it is cross-validated.
    pub penalty: Option<f64>,
    /// Such as `spline(age, 5)`, `ln(crea)` and `age * sex`.
    pub terms: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Logistic(pub Settings);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Cox(pub Settings);

impl Default for Settings {
    fn default() -> Self {
        Self { knots: 4, penalty: None, terms: Vec::new() }
    }
}

impl Learn for Logistic {
    fn check(&self) -> Result<(), OutOfRange> {
        self.0.check()
    }

    fn fit(&self, data: &Data, _: u64) -> Result<Learnt, Failure> {
        let terms = self.0.terms(&data.inputs, data.rows.view())?;
        let outcomes =
            Outcomes::new(&data.events, data.weights.clone(), (0..data.events.len()).collect());
        let fit = self.0.fit(&terms, &data.inputs, &outcomes)?;
        Ok(Learnt { predictor: Predictor::Linear(fit.linear), doubt: None, ratios: fit.ratios })
    }
}

impl Learn for Cox {
    fn check(&self) -> Result<(), OutOfRange> {
        self.0.check()
    }

    /// See [`Self::fit_in_time`].
    fn fit(&self, _: &Data, _: u64) -> Result<Learnt, Failure> {
        Err(Failure::NeedsFollowUp)
    }
}

impl Cox {
    /// A regression for each cause. `rows` has no blanks, and has those who were censored too.
    pub fn fit_in_time(
        &self,
        inputs: &[Input],
        rows: ArrayView2<f64>,
        history: &History,
    ) -> Result<Learnt, Failure> {
        let (terms, mut ratios, mut causes) = (self.0.terms(inputs, rows)?, Vec::new(), Vec::new());
        for cause in history.causes() {
            let fit = self.0.fit(&terms, inputs, &history.outcomes(cause))?;
            ratios.extend(
                fit.ratios
                    .into_iter()
                    .map(|ratio| Ratio { is_competing: cause == Ending::Competing, ..ratio }),
            );
            causes.push((Predictor::Linear(fit.linear), fit.scores));
        }
        Ok(Learnt { predictor: history.with_baselines(causes)?, doubt: None, ratios })
    }
}

struct Fit {
    linear: Linear,
    /// By row.
    scores: Vec<f64>,
    ratios: Vec<Ratio>,
}

impl Settings {
    fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            Setting::new("knots", self.knots as f64, 0.0..=terms::MAX_KNOTS as f64),
            Setting::new("penalty", self.penalty.unwrap_or(0.0), 0.0..=1e6),
        ])
    }

    fn terms(&self, inputs: &[Input], rows: ArrayView2<f64>) -> Result<Vec<Term>, Failure> {
        let terms = terms::all(inputs, rows, self.knots, &self.terms)?;
        match terms.iter().map(|term| term.columns.len()).sum() {
            ..=MAX_COLUMNS => Ok(terms),
            count => Err(Failure::TooMany { what: "coefficients", count, limit: MAX_COLUMNS }),
        }
    }

    /// One for each column, once that is standardised.
    fn penalties(&self, terms: &[Term], outcomes: &Outcomes) -> Vec<f64> {
        let block = |term: &Term| {
            let scaled = |column: &Column| {
                padded(column.values.iter().map(|value| value * column.expected_size))
            };
            Block { columns: term.columns.iter().map(scaled).collect(), bends: term.bends }
        };
        let columns = terms.iter().flat_map(|term| &term.columns);
        let unscaled = match self.penalty {
            Some(penalty) => vec![penalty; columns.clone().count()],
            None => cross_validated_penalties(terms.iter().map(block).collect(), outcomes),
        };
        columns
            .zip(unscaled)
            .map(|(column, penalty)| penalty / (column.expected_size * column.expected_size))
            .collect()
    }

    fn fit(&self, terms: &[Term], inputs: &[Input], outcomes: &Outcomes) -> Result<Fit, Failure> {
        let (names, columns): (Vec<&str>, Vec<&Column>) = terms
            .iter()
            .flat_map(|term| term.columns.iter().map(|column| (&*term.name, column)))
            .unzip();
        let (targets, weights) = (aview1(&outcomes.targets), aview1(&outcomes.weights));
        let design =
            Design::new(columns.len(), targets.len(), |column, row| columns[column].values[row])
                .with_ridge_factors(self.penalties(terms, outcomes));
        let fitted = match outcomes.risk_sets() {
            Some(sets) => design.cox_with_covariance(sets, 1.0, TOLERANCE),
            None => design.logistic_with_covariance(targets, weights, 1.0, TOLERANCE),
        };
        let (fit, covariance) = fitted.ok_or_else(|| no_maximum(&design, &names, outcomes))?;
        if covariance.diag().iter().any(|variance| variance.sqrt() > SEPARATED) {
            return Err(no_maximum(&design, &names, outcomes));
        }

        let mut sum = Column::constant(fit.intercept, targets.len());
        for (column, &slope) in columns.iter().zip(&fit.slopes) {
            sum.add_scaled(slope, column);
        }
        if !sum
            .linear
            .terms
            .iter()
            .map(|term| term.coefficient)
            .chain([sum.linear.intercept])
            .all(|it| it.abs() <= MAX_WEIGHT)
        {
            return Err(Failure::Diverged);
        }
        let ratios =
            ratios(inputs, |from, to| contrast(&columns, &fit.slopes, &covariance, [from, to]));
        Ok(Fit { linear: sum.linear, scores: sum.values.to_vec(), ratios })
    }
}

/// Names the term that runs away under a faint penalty, if one does.
fn no_maximum(design: &Design, names: &[&str], outcomes: &Outcomes) -> Failure {
    /// How far a standardised coefficient must move between the two penalties.
    const RUNAWAY: f64 = 0.2;
    let design = design.clone().with_ridge_factors(vec![1.0; names.len()]);
    let fits = [1e-2, 1e-4].map(|ridge| match outcomes.risk_sets() {
        Some(sets) => design.cox(sets, ridge, TOLERANCE),
        None => {
            design.logistic(aview1(&outcomes.targets), aview1(&outcomes.weights), ridge, TOLERANCE)
        }
    });
    let [Some(firmer), Some(fainter)] = fits else { return Failure::NoMaximum };
    let moves: Vec<f64> = firmer.slopes.iter().zip(&fainter.slopes).map(|(a, b)| a - b).collect();
    let furthest =
        by_magnitude(&moves).into_iter().next().filter(|&column| moves[column].abs() > RUNAWAY);
    furthest.map_or(Failure::NoMaximum, |column| Failure::Separation(names[column].into()))
}

/// The change in the sum from one row to another, and its standard error.
fn contrast(
    columns: &[&Column],
    slopes: &[f64],
    covariance: &Array2<f64>,
    [from, to]: [&[f64]; 2],
) -> (f64, Option<f64>) {
    let changes: Array1<f64> = columns
        .iter()
        .map(|column| column.linear.log_odds(to) - column.linear.log_odds(from))
        .collect();
    let spread: Array1<f64> = covariance.rows().into_iter().map(|row| row.dot(&changes)).collect();
    (changes.dot(&aview1(slopes)), Some(changes.dot(&spread).sqrt()))
}
