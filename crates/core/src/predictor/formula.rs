//! A published formula that is more than one sum: some sums of terms, and the steps that lead from
//! them to a risk.

use serde::{Deserialize, Serialize};

use super::feature::Transform;
use super::linear::Linear;
use super::log_odds::{MAX_LOG_ODDS, Scale};
use crate::input::{Input, Refusal, filled};
use crate::math::{distinct, logit};

pub const MAX_STEPS: usize = 2000;
/// A risk is kept this far from 0 and 1, so that it has a log-odds.
const MARGIN: f64 = 1e-15;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Formula {
    pub sums: Vec<Linear>,
    /// Each refers only to earlier ones, by their places. The last is the result.
    pub steps: Vec<Step>,
    /// That of the result.
    pub scale: Scale,
    /// The times that it has a result for, ascending. It may state none.
    pub horizons: Vec<f64>,
    /// Which of those it gives the risk by.
    pub horizon: usize,
    /// The step that is a score's total of points.
    pub points: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    Constant(f64),
    Sum(usize),
    Function(Transform, usize),
    Operation(Operator, [usize; 2]),
    /// Each row is the lowest value that it covers, and its result. They ascend.
    Table(Vec<[f64; 2]>, usize),
    /// A step for each horizon.
    ByHorizon(Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Multiply,
    Power,
    Max,
    Min,
}

/// A score's points for one patient.
pub struct Points {
    pub total: f64,
    /// The inputs of each of its items, and what the item gives. Empty unless the total is their sum.
    pub items: Vec<(Vec<usize>, f64)>,
}

/// Refuses values that are each possible, where one of the `formulas` has no risk for them together.
pub fn check_defined(formulas: &[Formula], inputs: &[Input], row: &[f64]) -> Result<(), Refusal> {
    if formulas.iter().any(|formula| formula.fault(&filled(inputs, row)).is_some()) {
        Err(Refusal::Undefined)
    } else {
        Ok(())
    }
}

impl Operator {
    /// What is undefined stays so.
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Add => a + b,
            Self::Multiply => a * b,
            Self::Power => libm::pow(a, b),
            Self::Max => a.max(b),
            Self::Min => a.min(b),
        }
    }
}

impl Formula {
    /// Fills `values` with that of each step, given each sum's.
    fn evaluate(&self, sum: impl Fn(usize) -> f64, horizon: usize, values: &mut Vec<f64>) -> f64 {
        values.clear();
        for step in &self.steps {
            values.push(match *step {
                Step::Constant(value) => value,
                Step::Sum(index) => sum(index),
                Step::Function(ref function, of) => function.apply(values[of]),
                Step::Operation(operator, [a, b]) => operator.apply(values[a], values[b]),
                Step::Table(ref rows, of) => rows
                    .iter()
                    .rfind(|[from, _]| *from <= values[of])
                    .map_or(f64::NAN, |row| row[1]),
                Step::ByHorizon(ref steps) => values[steps[horizon]],
            });
        }
        values[values.len() - 1]
    }

    /// `values` is room to work in. An undefined result counts as the lowest risk.
    pub fn log_odds_from(&self, sum: impl Fn(usize) -> f64, values: &mut Vec<f64>) -> f64 {
        let result = self.evaluate(sum, self.horizon, values);
        match self.scale {
            _ if result.is_nan() => logit(MARGIN),
            Scale::Probability => logit(result.clamp(MARGIN, 1.0 - MARGIN)),
            Scale::LogOdds => result.clamp(-MAX_LOG_ODDS, MAX_LOG_ODDS),
        }
    }

    pub fn log_odds(&self, row: &[f64]) -> f64 {
        self.log_odds_from(|sum| self.sums[sum].log_odds(row), &mut Vec::new())
    }

    /// A result for the row, at any horizon, that is no risk: NaN, or a number outside 0 to 1.
    pub fn fault(&self, row: &[f64]) -> Option<f64> {
        let is_sound = |result: f64| match self.scale {
            Scale::Probability => (-MARGIN..=1.0 + MARGIN).contains(&result),
            Scale::LogOdds => result.is_finite(),
        };
        let result =
            |horizon| self.evaluate(|sum| self.sums[sum].log_odds(row), horizon, &mut Vec::new());
        (0..self.horizons.len().max(1)).map(result).find(|&result| !is_sound(result))
    }

    pub fn points(&self, row: &[f64]) -> Option<Points> {
        let (step, mut values) = (self.points?, Vec::new());
        self.evaluate(|sum| self.sums[sum].log_odds(row), self.horizon, &mut values);
        let mut items: Vec<(Vec<usize>, f64)> = Vec::new();
        if let Step::Sum(sum) = self.steps[step] {
            // Terms that share an input are one item, as the parts of “a or b” are.
            for term in &self.sums[sum].terms {
                let (mut inputs, mut points) = (term.inputs(), term.score(row));
                let own = inputs.clone();
                for (more, earlier) in items
                    .extract_if(.., |(others, _)| others.iter().any(|input| own.contains(input)))
                {
                    inputs.extend(more);
                    points += earlier;
                }
                items.push((distinct(inputs), points));
            }
        }
        Some(Points { total: values[step], items })
    }

    pub(crate) fn check(&self, input_count: usize) -> Result<(), String> {
        let fits = |(place, step): (usize, &Step)| match step {
            Step::Constant(_) => true,
            Step::Sum(sum) => *sum < self.sums.len(),
            Step::Function(function, of) => function.is_sound() && *of < place,
            Step::Operation(_, [a, b]) => *a.max(b) < place,
            Step::Table(_, of) => *of < place,
            Step::ByHorizon(steps) => {
                steps.len() == self.horizons.len().max(1) && steps.iter().all(|&of| of < place)
            }
        };
        let is_sound = (1..=MAX_STEPS).contains(&self.steps.len())
            && (1..=MAX_STEPS).contains(&self.sums.len())
            && self.steps.iter().enumerate().all(fits)
            && self.horizon < self.horizons.len().max(1)
            && self.points.is_none_or(|step| step < self.steps.len());
        if !is_sound {
            return Err("the formula is malformed".into());
        }
        self.sums.iter().try_for_each(|sum| sum.check(input_count))
    }
}
