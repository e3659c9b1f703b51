//! Imputation by chained equations (van Buuren and Groothuis-Oudshoorn, J Stat Softw 2011).
//!
//! Blanks start at their input's fill. In each iteration, each input is regressed on the terms that
//! are most correlated with it, and its blanks are replaced: a category's or a 0/1 number's by
//! logistic regression, and any other number's by a line. The outcome takes no part.
//!
//! Departures from mice: one completed table, with no draw of the coefficients; a small ridge; and
//! a category of several levels has a logistic regression for each.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ShapeBuilder};
use riskglass_core::math::binning::{quantile_groups, typical};
use riskglass_core::math::random::{Rng, RngExt, seeded};
use riskglass_core::math::{ascending, descending, sigmoid, sorted};
use riskglass_core::model::imputer::{Equation, Imputer, LinearScore, Output, Regressor};
use riskglass_core::{Input, Kind};
use riskglass_stats::regression::{Coefficients, Design};

use crate::linalg::correlations;

/// Patients with the nearest predictions, of whom one lends their value.
const DONORS: usize = 5;
/// An equation has at least this many patients for each term, so that it cannot describe one.
const PATIENTS_PER_TERM: usize = 10;
/// In patients' worth of evidence for no effect.
const RIDGE: f64 = 1.0;
/// In log-likelihood. Imputation needs no more.
const TOLERANCE: f64 = 0.5;
const MAX_MATCHES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// Predictive mean matching, and categories drawn by their chances. It keeps a column's spread.
    Matching,
    /// The line's own prediction, and the likeliest category. It errs least, and narrows the spread.
    Predicting,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub method: Method,
    pub iterations: usize,
    /// The most terms in an equation.
    pub predictors: usize,
}

/// A table in the course of being completed.
pub struct Chain<'a> {
    inputs: &'a [Input],
    given: ArrayView2<'a, f64>,
    settings: Settings,
    /// `given`, with the latest values in its blanks.
    pub completed: Array2<f64>,
    /// By input.
    terms: Vec<Vec<Regressor>>,
}

impl<'a> Chain<'a> {
    /// Every input has a fill, and a value in some row.
    pub fn run(
        inputs: &'a [Input],
        given: ArrayView2<'a, f64>,
        settings: Settings,
        seed: u64,
    ) -> Self {
        let completed = Array2::from_shape_fn(given.raw_dim().f(), |(row, input)| {
            inputs[input].filled(given[[row, input]])
        });
        let terms = choose_terms(inputs, given, &completed, settings.predictors);
        let (mut chain, rng) =
            (Self { inputs, given, settings, completed, terms }, &mut seeded(seed, 0));
        let incomplete: Vec<usize> = (0..inputs.len())
            .filter(|&input| given.column(input).iter().any(|value| value.is_nan()))
            .collect();
        for &input in incomplete.iter().cycle().take(settings.iterations * incomplete.len()) {
            chain.replace_blanks(input, rng);
        }
        chain
    }

    /// An equation for every input, since any may be blank at the bedside.
    pub fn imputer(&self) -> Imputer {
        Imputer {
            equations: (0..self.inputs.len()).filter_map(|input| self.equation(input)).collect(),
            sweeps: self.settings.iterations,
        }
    }

    fn rows(&self, input: usize, is_blank: bool) -> Vec<usize> {
        let column = self.given.column(input);
        (0..column.len()).filter(|&row| column[row].is_nan() == is_blank).collect()
    }

    /// `None` leaves the input at its fill.
    fn equation(&self, input: usize) -> Option<Equation> {
        let (rows, terms) = (self.rows(input, false), self.terms[input].clone());
        let targets: Array1<f64> = rows.iter().map(|&row| self.given[[row, input]]).collect();
        let columns: Vec<&[f64]> = terms
            .iter()
            .map(|term| self.completed.column(term.input).to_slice())
            .collect::<Option<_>>()?;
        let design = Design::new(terms.len(), rows.len(), |term, row| {
            terms[term].value(columns[term][rows[row]])
        });
        let line = |Coefficients { intercept, slopes }| LinearScore { intercept, slopes };
        let present = sorted(targets.iter().copied());
        let mut distinct = present.clone();
        distinct.dedup();
        distinct.get(1)?;

        let Some(number) = self.inputs[input].as_number().filter(|_| distinct != [0.0, 1.0]) else {
            let against_rest = |&class: &f64| {
                let is_class = targets.mapv(|value| f64::from(value == class));
                design
                    .logistic(is_class.view(), Array1::ones(rows.len()).view(), RIDGE, TOLERANCE)
                    .map(line)
            };
            // Of two classes, the first is whatever the second is not.
            let lines = distinct[usize::from(distinct.len() == 2)..]
                .iter()
                .map(against_rest)
                .collect::<Option<_>>()?;
            return Some(Equation { input, terms, lines, output: Output::Class(distinct) });
        };
        // Among whole numbers, a fraction would mark the blank.
        let output = if self.settings.method == Method::Matching
            || distinct.iter().all(|value| value.fract() == 0.0)
        {
            Output::Nearest(shared_values(&present))
        } else {
            Output::Within(number.seen)
        };
        Some(Equation {
            input,
            terms,
            lines: vec![line(design.linear(targets.view(), RIDGE)?)],
            output,
        })
    }

    fn replace_blanks(&mut self, input: usize, rng: &mut Rng) {
        let Some(equation) = self.equation(input) else { return };
        let (blanks, completed) = (self.rows(input, true), &self.completed);
        let scores = |row: usize| equation.scores(move |input| completed[[row, input]]);
        let values: Vec<f64> = match (self.settings.method, &equation.output) {
            (Method::Predicting, _) => {
                blanks.iter().map(|&row| equation.value(|input| completed[[row, input]])).collect()
            }
            (Method::Matching, Output::Class(classes)) => blanks
                .iter()
                .map(|&row| classes[draw(scores(row).map(sigmoid).collect(), rng)])
                .collect(),
            (Method::Matching, _) => {
                let donors = Donors::new(self.rows(input, false), |row| scores(row).sum());
                blanks
                    .iter()
                    .map(|&row| self.given[[donors.near(scores(row).sum(), rng), input]])
                    .collect()
            }
        };
        blanks
            .into_iter()
            .zip(values)
            .for_each(|(row, value)| self.completed[[row, input]] = value);
    }
}

/// For each input, the other inputs' terms that are most correlated with one of its own.
fn choose_terms(
    inputs: &[Input],
    given: ArrayView2<f64>,
    filled: &Array2<f64>,
    most: usize,
) -> Vec<Vec<Regressor>> {
    let of_input = |(index, input): (usize, &Input)| match &input.kind {
        Kind::Number(number) => vec![Regressor::number(index, number.seen)],
        Kind::Category(category) => (usize::from(category.levels.len() == 2)
            ..category.levels.len())
            .map(|level| Regressor::level(index, level))
            .collect(),
    };
    let all: Vec<Regressor> = inputs.iter().enumerate().flat_map(of_input).collect();
    let values = Array2::from_shape_fn((filled.nrows(), all.len()).f(), |(row, term)| {
        all[term].value(filled[[row, all[term].input]])
    });
    let correlations = correlations(values.view());
    let choose = |(input, column): (usize, ArrayView1<f64>)| {
        let own: Vec<usize> = (0..all.len()).filter(|&term| all[term].input == input).collect();
        let closeness: Vec<f64> = (0..all.len())
            .map(|term| own.iter().map(|&own| correlations[[own, term]].abs()).fold(0.0, f64::max))
            .collect();
        let count =
            most.min(column.iter().filter(|value| !value.is_nan()).count() / PATIENTS_PER_TERM);
        descending(&closeness)
            .into_iter()
            .map(|term| all[term])
            .filter(|term| term.input != input)
            .take(count)
            .collect()
    };
    given.columns().into_iter().enumerate().map(choose).collect()
}

/// What a stored imputer has in place of donors: a round value for each group of patients.
fn shared_values(present: &[f64]) -> Vec<f64> {
    quantile_groups(present, MAX_MATCHES).into_iter().map(typical).collect()
}

/// An index, in proportion to its chance. A lone chance is that of the second of two.
fn draw(mut chances: Vec<f64>, rng: &mut Rng) -> usize {
    if let [second] = chances[..] {
        return usize::from(rng.random::<f64>() < second);
    }
    let mut left = rng.random::<f64>() * chances.iter().sum::<f64>();
    chances.pop();
    chances
        .iter()
        .take_while(|chance| {
            left -= *chance;
            left >= 0.0
        })
        .count()
}

/// The rows that have a value, by ascending prediction.
struct Donors(Vec<(f64, usize)>);

impl Donors {
    fn new(rows: Vec<usize>, predict: impl Fn(usize) -> f64) -> Self {
        let predictions: Vec<f64> = rows.iter().map(|&row| predict(row)).collect();
        Self(
            ascending(&predictions)
                .into_iter()
                .map(|index| (predictions[index], rows[index]))
                .collect(),
        )
    }

    /// One of the nearest. All that tie with the prediction itself are as near as each other.
    fn near(&self, prediction: f64, rng: &mut Rng) -> usize {
        let mut low = self.0.partition_point(|&(other, _)| other < prediction);
        let mut high = self.0.partition_point(|&(other, _)| other <= prediction);
        while high - low < DONORS.min(self.0.len()) {
            let is_lower_nearer = high == self.0.len()
                || low > 0 && prediction - self.0[low - 1].0 < self.0[high].0 - prediction;
            if is_lower_nearer { low -= 1 } else { high += 1 }
        }
        self.0[rng.random_range(low as u32..high as u32) as usize].1
    }
}
