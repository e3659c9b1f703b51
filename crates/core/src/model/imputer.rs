//! Fills a row's blanks from its other values, by chained regressions. It holds no patient's row,
//! and gives the same answer every time.

use serde::{Deserialize, Serialize};

use crate::input::Input;
use crate::math::Range;

pub const MAX_SWEEPS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Imputer {
    pub equations: Vec<Equation>,
    /// Times that the equations are applied in turn.
    pub sweeps: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Equation {
    pub input: usize,
    pub terms: Vec<Regressor>,
    /// One, or one for each of more than two classes.
    pub lines: Vec<LinearScore>,
    pub output: Output,
}

/// Another input's value or, for a category, whether it is at one level.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Regressor {
    pub input: usize,
    /// A number is held within it, so that one stray value cannot carry the others off.
    range: Range,
    is_level: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearScore {
    pub intercept: f64,
    /// One per term.
    pub slopes: Vec<f64>,
}

/// How the lines' scores become a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Output {
    Within(Range),
    Nearest(Vec<f64>),
    /// The one with the highest log-odds. With one line, that is for the last class.
    Class(Vec<f64>),
}

impl Regressor {
    pub fn number(input: usize, range: Range) -> Self {
        Self { input, range, is_level: false }
    }

    pub fn level(input: usize, level: usize) -> Self {
        Self { input, range: Range { low: level as f64, high: level as f64 }, is_level: true }
    }

    pub fn value(&self, value: f64) -> f64 {
        if self.is_level { f64::from(value == self.range.low) } else { within(self.range, value) }
    }
}

/// Unlike `clamp`, gives a number whatever it is given.
fn within(range: Range, value: f64) -> f64 {
    value.max(range.low).min(range.high)
}

impl Equation {
    /// `value_of` gives the row's present value for an input.
    pub fn scores(&self, value_of: impl Fn(usize) -> f64) -> impl Iterator<Item = f64> {
        self.lines.iter().map(move |line| {
            line.intercept
                + self
                    .terms
                    .iter()
                    .zip(&line.slopes)
                    .map(|(term, slope)| slope * term.value(value_of(term.input)))
                    .sum::<f64>()
        })
    }

    pub fn value(&self, value_of: impl Fn(usize) -> f64) -> f64 {
        let mut scores = self.scores(value_of);
        let first = scores.next().unwrap_or_default();
        let best = |values: &[f64], merits: &mut dyn Iterator<Item = f64>| {
            values
                .iter()
                .zip(merits)
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .map_or(values[0], |(value, _)| *value)
        };
        match &self.output {
            Output::Within(range) => within(*range, first),
            Output::Nearest(values) => {
                best(values, &mut values.iter().map(|value| -(value - first).abs()))
            }
            Output::Class(classes) if self.lines.len() == 1 => {
                best(classes, &mut [0.0, first].into_iter())
            }
            Output::Class(classes) => best(classes, &mut [first].into_iter().chain(scores)),
        }
    }
}

/// The values that are scored for `row`: its blanks at their inputs' fills, and then as imputed.
pub fn filled(inputs: &[Input], imputer: Option<&Imputer>, row: &[f64]) -> Vec<f64> {
    let mut filled = crate::input::filled(inputs, row);
    if let Some(imputer) = imputer {
        imputer.refine(row, &mut filled);
    }
    filled
}

impl Imputer {
    fn refine(&self, row: &[f64], filled: &mut [f64]) {
        let needed: Vec<&Equation> =
            self.equations.iter().filter(|equation| row[equation.input].is_nan()).collect();
        for equation in needed.iter().cycle().take(self.sweeps * needed.len()) {
            filled[equation.input] = equation.value(|input| filled[input]);
        }
    }

    /// Whether it can only give values that these inputs may hold.
    pub(crate) fn fits(&self, inputs: &[Input]) -> bool {
        let fits = |equation: &Equation| {
            let Some(input) = inputs.get(equation.input) else { return false };
            let gives_values = match &equation.output {
                Output::Within(range) => {
                    input.as_number().is_some() && (range.low + range.high).is_finite()
                }
                Output::Nearest(values) | Output::Class(values) => {
                    !values.is_empty() && values.iter().all(|&value| input.holds(value))
                }
            };
            gives_values && equation.terms.iter().all(|term| term.input < inputs.len())
        };
        self.sweeps <= MAX_SWEEPS && self.equations.iter().all(fits)
    }
}
