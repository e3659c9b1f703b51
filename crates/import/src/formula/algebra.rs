//! Arithmetic on a formula's values.
//!
//! A value stays a sum of terms for as long as it can, since a sum has exact Shapley values at any
//! width and says where each input is defined. Anything else becomes a step of a `Formula`.

use riskglass_core::Range;
use riskglass_core::predictor::ebm::Bins;
use riskglass_core::predictor::feature::{Feature, Transform, transformed};
use riskglass_core::predictor::formula::{MAX_STEPS, Operator, Step};
use riskglass_core::predictor::linear::{Linear, MAX_FACTORS, Product};

use crate::source::Variable;

const MAX_TERMS: usize = 2000;
/// Where a logarithm's argument may lie. It only has to keep clear of zero.
const POSITIVE: Range = Range { low: 1e-6, high: 1e9 };
/// A computed value this near a limit, as a share of it, is taken to be on it.
pub(super) const ROUNDING: f64 = 1e-12;

#[derive(Clone)]
pub(super) enum Value {
    Sum(Linear),
    Step(usize),
}

/// Or why there is none.
pub(super) type Computed = Result<Value, &'static str>;

impl Value {
    pub fn constant(value: f64) -> Self {
        Self::Sum(Linear::constant(value))
    }

    pub fn as_constant(&self) -> Option<f64> {
        match self {
            Self::Sum(Linear { intercept, terms }) if terms.is_empty() => Some(*intercept),
            _ => None,
        }
    }

    /// As one feature, if it is a line in one.
    fn as_feature(&self) -> Option<Feature> {
        let Self::Sum(Linear { intercept, terms }) = self else { return None };
        let [Product { coefficient, factors }] = &terms[..] else { return None };
        let [mut feature] = <[Feature; 1]>::try_from(factors.clone()).ok()?;
        if *coefficient != 1.0 {
            feature.transforms.push(Transform::Multiply(*coefficient));
        }
        if *intercept != 0.0 {
            feature.transforms.push(Transform::Add(*intercept));
        }
        Some(feature)
    }
}

#[derive(Default)]
pub(super) struct Algebra {
    /// Each mention of an input is a variable of its own.
    pub variables: Vec<Variable>,
    pub sums: Vec<Linear>,
    pub steps: Vec<Step>,
}

impl Algebra {
    pub fn push(&mut self, step: Step) -> Computed {
        if self.steps.len() == MAX_STEPS {
            return Err("the formula has too many steps");
        }
        self.steps.push(step);
        Ok(Value::Step(self.steps.len() - 1))
    }

    /// The place of a step that has this value.
    pub fn step(&mut self, value: &Value) -> Result<usize, &'static str> {
        let step = match (value, value.as_constant()) {
            (Value::Step(place), _) => return Ok(*place),
            (_, Some(constant)) => Step::Constant(constant),
            (Value::Sum(sum), None) => {
                Step::Sum(self.sums.iter().position(|known| known == sum).unwrap_or_else(|| {
                    self.sums.push(sum.clone());
                    self.sums.len() - 1
                }))
            }
        };
        match self.steps.iter().position(|known| *known == step) {
            Some(place) => Ok(place),
            None => self.push(step).map(|_| self.steps.len() - 1),
        }
    }

    pub fn combine(&mut self, operator: Operator, a: &Value, b: &Value) -> Computed {
        let most_factors =
            |sum: &Linear| sum.terms.iter().map(|term| term.factors.len()).max().unwrap_or(0);
        match (operator, a, b, a.as_constant(), b.as_constant()) {
            (_, _, _, Some(a), Some(b)) => finite(operator.apply(a, b)),
            (Operator::Add, Value::Sum(a), Value::Sum(b), ..)
                if a.terms.len() + b.terms.len() <= MAX_TERMS =>
            {
                Ok(Value::Sum(Linear {
                    intercept: a.intercept + b.intercept,
                    terms: [&a.terms[..], &b.terms].concat(),
                }))
            }
            (Operator::Multiply, Value::Sum(a), Value::Sum(b), ..)
                if most_factors(a) + most_factors(b) <= MAX_FACTORS
                    && (a.terms.len() + 1) * (b.terms.len() + 1) <= MAX_TERMS =>
            {
                Ok(Value::Sum(a.times(b)))
            }
            (Operator::Power, base, _, _, Some(exponent)) => {
                self.apply(Transform::Power(exponent), base)
            }
            (Operator::Max, value, _, _, Some(low)) | (Operator::Max, _, value, Some(low), _) => {
                self.apply(Transform::AtLeast(low), value)
            }
            (Operator::Min, value, _, _, Some(high)) | (Operator::Min, _, value, Some(high), _) => {
                self.apply(Transform::AtMost(high), value)
            }
            _ => {
                let operands = [self.step(a)?, self.step(b)?];
                self.push(Step::Operation(operator, operands))
            }
        }
    }

    pub fn scale(&mut self, factor: f64, value: &Value) -> Computed {
        self.combine(Operator::Multiply, &Value::constant(factor), value)
    }

    pub fn subtract(&mut self, a: &Value, b: &Value) -> Computed {
        let negative = self.scale(-1.0, b)?;
        self.combine(Operator::Add, a, &negative)
    }

    pub fn apply(&mut self, function: Transform, value: &Value) -> Computed {
        if let Some(constant) = value.as_constant() {
            return finite(function.apply(constant));
        }
        // A sum's features are held within limits that a power of e can pass.
        let Some(mut feature) = value.as_feature().filter(|_| function != Transform::Exp) else {
            let of = self.step(value)?;
            return self.push(Step::Function(function, of));
        };
        self.restrict(&feature, &function)?;
        feature.transforms.push(function);
        Ok(Value::Sum(Linear::of(feature)))
    }

    /// 1 where `a` is `>=`, `>`, `<=` or `<` than `b`, and otherwise 0.
    pub fn compare(&mut self, a: &Value, relation: &str, b: &Value) -> Computed {
        let (value, limit) = match b.as_constant() {
            Some(limit) => (a.clone(), limit),
            None => (self.subtract(a, b)?, 0.0),
        };
        let is_input = value.as_feature().is_some_and(|feature| feature.transforms.is_empty());
        let margin = if is_input { 0.0 } else { ROUNDING * limit.abs().max(1.0) };
        let cut = if matches!(relation, ">" | "<=") {
            (limit + margin).next_up()
        } else {
            limit - margin
        };
        let sides = [relation.starts_with('<'), relation.starts_with('>')].map(f64::from);
        self.apply(Transform::Lookup(Bins::Cuts(vec![cut]), sides.into()), &value)
    }

    /// Keeps the variable to values at which `function` of `argument` is defined.
    fn restrict(&mut self, argument: &Feature, function: &Transform) -> Result<(), &'static str> {
        let lowest = match *function {
            Transform::Log | Transform::Power(..0.0) => POSITIVE.low,
            Transform::Power(exponent) if exponent.fract() != 0.0 => 0.0,
            _ => return Ok(()),
        };
        let variable = &mut self.variables[argument.input];
        let whole = variable.domain.unwrap_or(Range { low: -POSITIVE.high, high: POSITIVE.high });
        let is_defined = |x: f64| transformed(&argument.transforms, x) >= lowest;
        match crate::tree::first_change(whole.low, whole.high, is_defined) {
            // A tiny negative start is an underflow to zero.
            Some(start) if is_defined(start) => {
                variable.domain =
                    Some(Range { low: if start.is_normal() { start } else { 0.0 }, ..whole })
            }
            Some(end) => variable.domain = Some(Range { high: end.next_down(), ..whole }),
            None if is_defined(whole.low) => {}
            None => return Err("this has no value for any input"),
        }
        Ok(())
    }
}

fn finite(value: f64) -> Computed {
    if value.is_finite() { Ok(Value::constant(value)) } else { Err("this has no finite value") }
}
