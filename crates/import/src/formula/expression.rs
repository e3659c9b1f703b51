//! The right-hand side of a formula, multiplied out into terms.

use riskglass_core::Range;
use riskglass_core::predictor::ebm::Bins;
use riskglass_core::predictor::feature::{Feature, Transform, transformed};
use riskglass_core::predictor::linear::{Linear, MAX_FACTORS, Product};

use super::tokens::{Token, Tokens};
use crate::source::{Values, Variable};
use crate::{Context, ImportError};

const MAX_TERMS: usize = 2000;
const MAX_NESTING: usize = 50;
/// Where a logarithm's argument may lie. It only has to keep clear of zero.
const POSITIVE: Range = Range { low: 1e-6, high: 1e9 };

type Parsed = Result<Linear, ImportError>;

/// Each mention of a name is a variable of its own.
pub(super) struct Parser<'a> {
    tokens: Tokens,
    context: &'a Context<'a>,
    variables: Vec<Variable>,
    nesting: usize,
}

pub(super) fn parse(
    tokens: Tokens,
    context: &Context,
) -> Result<(Linear, Vec<Variable>), ImportError> {
    let mut parser = Parser { tokens, context, variables: Vec::new(), nesting: 0 };
    let linear = parser.sum()?;
    match parser.tokens.peek(0) {
        None => Ok((linear, parser.variables)),
        Some(_) => Err(parser.tokens.expected("+, - or *")),
    }
}

fn constant(intercept: f64) -> Linear {
    Linear { intercept, terms: Vec::new() }
}

fn lone(feature: Feature) -> Linear {
    Linear { intercept: 0.0, terms: vec![Product { coefficient: 1.0, factors: vec![feature] }] }
}

impl Parser<'_> {
    fn sum(&mut self) -> Parsed {
        let mut sum = self.product()?;
        while matches!(self.tokens.peek(0), Some(Token::Symbol("+" | "-"))) {
            let next = self.product()?;
            sum.intercept += next.intercept;
            sum.terms.extend(next.terms);
        }
        Ok(sum)
    }

    /// With its sign.
    fn product(&mut self) -> Parsed {
        let (mut product, mut has_divisor) = (self.signed()?, false);
        loop {
            // Papers often leave out the sign between a coefficient and its input.
            let is_implied = product.terms.is_empty()
                && self.tokens.continues_line()
                && matches!(self.tokens.peek(0), Some(Token::Word(_) | Token::Symbol("(")));
            if is_implied && has_divisor {
                return Err(self.tokens.error("“a / b c” has two readings; write * or brackets"));
            }
            let factor = if is_implied || self.tokens.skip("*") {
                self.signed()?
            } else if self.tokens.skip("/") {
                has_divisor = true;
                let divisor = self.signed()?;
                self.apply(divisor, Transform::Power(-1.0))?
            } else {
                return Ok(product);
            };
            product = self.multiply(product, factor)?;
        }
    }

    fn signed(&mut self) -> Parsed {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(self.tokens.error("this is nested too deeply"));
        }
        let value = if self.tokens.skip("+") {
            self.signed()?
        } else if self.tokens.skip("-") {
            let value = self.signed()?;
            self.multiply(constant(-1.0), value)?
        } else {
            self.power()?
        };
        self.nesting -= 1;
        Ok(value)
    }

    fn power(&mut self) -> Parsed {
        let base = self.atom()?;
        if !self.tokens.skip("^") {
            return Ok(base);
        }
        let exponent = self.signed()?;
        self.apply(base, Transform::Power(self.fixed(&exponent)?))
    }

    fn atom(&mut self) -> Parsed {
        if let Some(number) = self.tokens.number() {
            return Ok(constant(number));
        }
        if self.tokens.skip("(") {
            let value = self.condition()?;
            return self.tokens.expect(")").map(|()| value);
        }
        let name = self.tokens.word().ok_or_else(|| self.tokens.expected("a number or a name"))?;
        if !self.tokens.skip("(") {
            return Ok(lone(self.mention(&name, Values::Numbers)?));
        }
        let value = self.call(&name.to_lowercase())?;
        self.tokens.expect(")").map(|()| value)
    }

    fn call(&mut self, function: &str) -> Parsed {
        let argument = self.sum()?;
        match function {
            "ln" => self.apply(argument, Transform::Log),
            "log10" => {
                let log = self.apply(argument, Transform::Log)?;
                self.multiply(constant(std::f64::consts::LOG10_E), log)
            }
            "sqrt" => self.apply(argument, Transform::Power(0.5)),
            "max" | "min" => {
                self.tokens.expect(",")?;
                let other = self.sum()?;
                let (value, bound) = if argument.terms.is_empty() { (other, argument) } else { (argument, other) };
                let limit = if function == "max" { Transform::AtLeast } else { Transform::AtMost };
                self.apply(value, limit(self.fixed(&bound)?))
            }
            "log" => Err(self.tokens.error("“log” could mean either of ln and log10; write one of those")),
            _ => Err(self.tokens.error(format!("“{function}” is not one of ln, log10, sqrt, max and min; to multiply by it, write *"))),
        }
    }

    /// What brackets hold: a sum, or a comparison that is worth 1 or 0.
    fn condition(&mut self) -> Parsed {
        if let (Some(Token::Word(_)), Some(&Token::Symbol(relation @ ("=" | "!=")))) =
            (self.tokens.peek(0), self.tokens.peek(1))
        {
            let name = self.tokens.word().unwrap_or_default();
            self.tokens.skip(relation);
            let level = self.tokens.level().ok_or_else(|| self.tokens.expected("a level"))?;
            let mut feature = self.mention(&name, Values::Mentioned(vec![level]))?;
            let values = [relation == "=", relation != "="].map(f64::from).into();
            feature.transforms.push(Transform::Lookup(Bins::Levels(2), values));
            return Ok(lone(feature));
        }
        let value = self.sum()?;
        let relation = self.tokens.take(|token| match *token {
            Token::Symbol(relation @ (">=" | ">" | "<=" | "<")) => Some(relation),
            _ => None,
        });
        let Some(relation) = relation else { return Ok(value) };
        let bound = self.sum()?;
        let bound = self.fixed(&bound)?;
        let cut = if matches!(relation, ">" | "<=") { bound.next_up() } else { bound };
        let values = [relation.starts_with('<'), relation.starts_with('>')].map(f64::from).into();
        self.apply(value, Transform::Lookup(Bins::Cuts(vec![cut]), values))
    }

    fn mention(&mut self, name: &str, values: Values) -> Result<Feature, ImportError> {
        self.variables.push(Variable { values, ..self.context.variable(name)? });
        Ok(Feature { input: self.variables.len() - 1, transforms: Vec::new() })
    }

    fn fixed(&self, value: &Linear) -> Result<f64, ImportError> {
        match value.terms[..] {
            [] => Ok(value.intercept),
            _ => Err(self
                .tokens
                .error("a plain number is needed here, as in x^2, max(x, 0) or (x >= 65)")),
        }
    }

    fn multiply(&self, a: Linear, b: Linear) -> Parsed {
        let with_intercept = |Linear { intercept, mut terms }| {
            terms.insert(0, Product { coefficient: intercept, factors: Vec::new() });
            terms
        };
        let (mut product, a, b) =
            (constant(a.intercept * b.intercept), with_intercept(a), with_intercept(b));
        for (a, b) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))).skip(1) {
            let term = Product {
                coefficient: a.coefficient * b.coefficient,
                factors: [&a.factors[..], &b.factors].concat(),
            };
            if term.factors.len() > MAX_FACTORS || product.terms.len() > MAX_TERMS {
                return Err(self.tokens.error("this product has too many terms or factors"));
            }
            if term.coefficient != 0.0 {
                product.terms.push(term);
            }
        }
        Ok(product)
    }

    /// Applies a function to a number, or to a line in one input.
    fn apply(&mut self, Linear { intercept, mut terms }: Linear, function: Transform) -> Parsed {
        let Some(Product { coefficient, factors }) = terms.pop() else {
            let value = function.apply(intercept);
            return if value.is_finite() {
                Ok(constant(value))
            } else {
                Err(self.tokens.error("this has no finite value"))
            };
        };
        let (Ok([mut feature]), []) = (<[Feature; 1]>::try_from(factors), &terms[..]) else {
            return Err(self.tokens.error(
                "a function, power, divisor or comparison can involve only one input, once",
            ));
        };
        if coefficient != 1.0 {
            feature.transforms.push(Transform::Multiply(coefficient));
        }
        if intercept != 0.0 {
            feature.transforms.push(Transform::Add(intercept));
        }
        self.restrict(&feature, &function)?;
        feature.transforms.push(function);
        Ok(lone(feature))
    }

    /// Keeps the variable to values at which `function` of `argument` is defined.
    fn restrict(&mut self, argument: &Feature, function: &Transform) -> Result<(), ImportError> {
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
            None => return Err(self.tokens.error("this has no value for any input")),
        }
        Ok(())
    }
}
