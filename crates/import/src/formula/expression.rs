//! Reads a formula's definitions, and gives the predictor that they amount to.

use std::collections::HashMap;

use riskglass_core::predictor::ebm::Bins;
use riskglass_core::predictor::feature::{Feature, Transform};
use riskglass_core::predictor::formula::{Formula, Operator, Step};
use riskglass_core::predictor::linear::Linear;
use riskglass_core::{Predictor, Scale};

use super::algebra::{Algebra, Computed, ROUNDING, Value};
use super::statements::{Definition, RESULTS};
use super::tokens::{Token, Tokens};
use crate::source::{Values, Variable};
use crate::{Context, ImportError};

const MAX_NESTING: usize = 50;
/// The name of a score's total, which the calculator shows.
const POINTS: &str = "points";

type Parsed = Result<Value, ImportError>;

struct Parser<'a> {
    definitions: &'a [Definition<'a>],
    horizons: &'a [f64],
    context: &'a Context<'a>,
    /// Those of the definition at hand.
    tokens: Tokens,
    algebra: Algebra,
    /// By name. One that is being read has none, so that `age = min(age, 80)` reads the input.
    named: HashMap<&'a str, Option<Value>>,
    used: Vec<String>,
    nesting: usize,
}

/// `horizons` are all those that the definitions name, ascending, and `horizon` is the place of the usual one.
pub(super) fn parse(
    definitions: &[Definition],
    horizons: &[f64],
    horizon: usize,
    context: &Context,
) -> Result<(Predictor, Vec<Variable>), ImportError> {
    let refuse = |definition: &Definition, problem: String| ImportError::Formula {
        line: definition.lines[0].0,
        problem,
    };
    let mut results = definitions.iter().filter(|it| RESULTS.contains(&it.name.as_str()));
    let result = results.next_back().ok_or(ImportError::NoResult)?;
    let (tokens, algebra, named, used) =
        (Tokens::new([])?, Algebra::default(), HashMap::new(), Vec::new());
    let mut parser =
        Parser { definitions, horizons, context, tokens, algebra, named, used, nesting: 0 };
    for definition in definitions {
        parser.value_of(&definition.name)?;
    }
    // Its name is probably misspelt where it was meant to be used.
    if let Some(unused) =
        definitions.iter().find(|it| it.name != result.name && !parser.used.contains(&it.name))
    {
        return Err(refuse(unused, format!("“{}” is never used", unused.name)));
    }

    let scale = if result.name == RESULTS[0] { Scale::Probability } else { Scale::LogOdds };
    let points = parser.value_of(POINTS)?;
    let value = parser.value_of(&result.name)?.ok_or(ImportError::NoResult)?;
    let mut algebra = parser.algebra;
    if let (Value::Sum(linear), Scale::LogOdds, None, []) =
        (&value, scale, &points, &algebra.steps[..])
    {
        return Ok((Predictor::Linear(linear.clone()), algebra.variables));
    }
    let mut finish = || {
        let (points, last) = (
            points.as_ref().map(|points| algebra.step(points)).transpose()?,
            algebra.step(&value)?,
        );
        algebra.push(Step::Function(Transform::Multiply(1.0), last)).map(|_| points)
    };
    let points = finish().map_err(|problem| refuse(result, problem.into()))?;
    let Algebra { variables, sums, steps } = algebra;
    Ok((
        Predictor::Formula(Formula {
            sums,
            steps,
            scale,
            horizons: horizons.into(),
            horizon,
            points,
        }),
        variables,
    ))
}

impl Parser<'_> {
    fn computed(&mut self, compute: impl FnOnce(&mut Algebra) -> Computed) -> Parsed {
        compute(&mut self.algebra).map_err(|problem| self.tokens.error(problem))
    }

    fn combine(&mut self, operator: Operator, a: &Value, b: &Value) -> Parsed {
        self.computed(|algebra| algebra.combine(operator, a, b))
    }

    fn is_named(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.definitions.iter().any(|it| it.name == name)
            && !matches!(self.named.get(&*name), Some(None))
    }

    /// That of a name in lower case, unless it is an input's. It may be defined further down.
    fn value_of(&mut self, name: &str) -> Result<Option<Value>, ImportError> {
        let own: Vec<&Definition> = self.definitions.iter().filter(|it| it.name == name).collect();
        let (Some(first), None) = (own.first(), self.named.get(name)) else {
            return Ok(self.named.get(name).cloned().flatten());
        };
        self.named.insert(&first.name, None);
        let value = match own[..] {
            [only @ Definition { at: None, .. }] => self.definition(only)?,
            _ => self.by_horizon(&own)?,
        };
        self.named.insert(&first.name, Some(value.clone()));
        Ok(Some(value))
    }

    fn by_horizon(&mut self, own: &[&Definition]) -> Parsed {
        let last = own[own.len() - 1];
        let refuse = |problem: String| ImportError::Formula { line: last.lines[0].0, problem };
        if own.iter().any(|it| it.at.is_none()) || own.len() > self.horizons.len() {
            return Err(refuse(format!("“{}” is defined more than once", last.name)));
        }
        let mut steps = Vec::new();
        for &time in self.horizons {
            let definition = own.iter().find(|it| it.at.as_ref().is_some_and(|at| at.time == time));
            let value = self.definition(
                definition
                    .ok_or_else(|| refuse(format!("“{}” has no value at {time}", last.name)))?,
            )?;
            steps.push(self.algebra.step(&value).map_err(|problem| refuse(problem.into()))?);
        }
        self.algebra.push(Step::ByHorizon(steps)).map_err(|problem| refuse(problem.into()))
    }

    fn definition(&mut self, definition: &Definition) -> Parsed {
        let outer = std::mem::replace(
            &mut self.tokens,
            Tokens::new(definition.lines.iter().copied())?.starting_at(definition.lines[0].0),
        );
        let value = self.either()?;
        if self.tokens.peek(0).is_some() {
            return Err(self.tokens.expected("+, - or *"));
        }
        self.tokens = outer;
        Ok(value)
    }

    /// Conditions are worth 1 or 0, so “a or b” is a + b − ab.
    fn either(&mut self) -> Parsed {
        let mut either = self.both()?;
        while self.tokens.skip("or") {
            let next = self.both()?;
            let (sum, product) = (
                self.combine(Operator::Add, &either, &next)?,
                self.combine(Operator::Multiply, &either, &next)?,
            );
            either = self.computed(|algebra| algebra.subtract(&sum, &product))?;
        }
        Ok(either)
    }

    fn both(&mut self) -> Parsed {
        let mut both = self.comparison()?;
        while self.tokens.skip("and") {
            let next = self.comparison()?;
            both = self.combine(Operator::Multiply, &both, &next)?;
        }
        Ok(both)
    }

    /// A sum, or a comparison that is worth 1 or 0.
    fn comparison(&mut self) -> Parsed {
        if let (Some(Token::Word(name)), Some(&Token::Symbol(relation @ ("=" | "!=")))) =
            (self.tokens.peek(0), self.tokens.peek(1))
            && !self.is_named(name)
        {
            let name = self.tokens.word().unwrap_or_default();
            self.tokens.skip(relation);
            let level = self.tokens.level().ok_or_else(|| self.tokens.expected("a level"))?;
            let mut feature = self.mention(&name, Values::Mentioned(vec![level]))?;
            let sides = [relation == "=", relation != "="].map(f64::from).into();
            feature.transforms.push(Transform::Lookup(Bins::Levels(2), sides));
            return Ok(Value::Sum(Linear::of(feature)));
        }
        let value = self.sum()?;
        let relation = self.tokens.take(|token| match *token {
            Token::Symbol(relation @ (">=" | ">" | "<=" | "<" | "=" | "!=")) => Some(relation),
            _ => None,
        });
        let Some(relation) = relation else { return Ok(value) };
        let limit = self.sum()?;
        let mut compare =
            |relation| self.computed(|algebra| algebra.compare(&value, relation, &limit));
        let (operator, sides) = match relation {
            "=" => (Operator::Multiply, [compare(">=")?, compare("<=")?]),
            "!=" => (Operator::Add, [compare(">")?, compare("<")?]),
            _ => return compare(relation),
        };
        self.combine(operator, &sides[0], &sides[1])
    }

    fn sum(&mut self) -> Parsed {
        let mut sum = self.product()?;
        while matches!(self.tokens.peek(0), Some(Token::Symbol("+" | "-"))) {
            let next = self.product()?;
            sum = self.combine(Operator::Add, &sum, &next)?;
        }
        Ok(sum)
    }

    /// With its sign.
    fn product(&mut self) -> Parsed {
        let (mut product, mut has_divisor) = (self.signed()?, false);
        loop {
            // Papers often leave out the sign between a coefficient and its input.
            let is_implied = product.as_constant().is_some()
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
                self.combine(Operator::Power, &divisor, &Value::constant(-1.0))?
            } else {
                return Ok(product);
            };
            product = self.combine(Operator::Multiply, &product, &factor)?;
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
            self.computed(|algebra| algebra.scale(-1.0, &value))?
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
        self.combine(Operator::Power, &base, &exponent)
    }

    fn atom(&mut self) -> Parsed {
        if let Some(number) = self.tokens.share() {
            return Ok(Value::constant(number));
        }
        if self.tokens.skip("(") {
            let value = self.either()?;
            return self.tokens.expect(")").map(|()| value);
        }
        let name = self.tokens.word().ok_or_else(|| self.tokens.expected("a number or a name"))?;
        if self.tokens.skip("(") {
            let value = self.call(&name.to_lowercase())?;
            return self.tokens.expect(")").map(|()| value);
        }
        match self.value_of(&name.to_lowercase())? {
            Some(value) => {
                self.used.push(name.to_lowercase());
                Ok(value)
            }
            None => Ok(Value::Sum(Linear::of(self.mention(&name, Values::Numbers)?))),
        }
    }

    fn call(&mut self, function: &str) -> Parsed {
        let mut argument = self.either()?;
        let mut apply =
            |function: Transform| self.computed(|algebra| algebra.apply(function, &argument));
        match function {
            "ln" => apply(Transform::Log),
            "exp" => apply(Transform::Exp),
            "sqrt" => apply(Transform::Power(0.5)),
            "log10" => {
                let log = apply(Transform::Log)?;
                self.computed(|algebra| algebra.scale(std::f64::consts::LOG10_E, &log))
            }
            "abs" => {
                let negative = self.computed(|algebra| algebra.scale(-1.0, &argument))?;
                self.combine(Operator::Max, &argument, &negative)
            }
            "max" | "min" => {
                self.tokens.expect(",")?;
                loop {
                    let other = self.either()?;
                    argument = self.combine(if function == "max" { Operator::Max } else { Operator::Min }, &argument, &other)?;
                    if !self.tokens.skip(",") {
                        return Ok(argument);
                    }
                }
            }
            "table" => self.table(&argument),
            "log" => Err(self.tokens.error("“log” could mean either of ln and log10; write one of those")),
            _ => Err(self.tokens.error(format!(
                "“{function}” is not one of ln, log10, exp, sqrt, abs, max, min and table; to multiply by it, write *"
            ))),
        }
    }

    /// What follows the first argument in `table(points, 0 = 1%, 2 = 9%)`.
    fn table(&mut self, key: &Value) -> Parsed {
        const FORM: &str = "a row such as “2 = 9.2%”";
        let mut rows: Vec<[f64; 2]> = Vec::new();
        while self.tokens.skip(",") {
            let from = self.tokens.number().ok_or_else(|| self.tokens.expected(FORM))?;
            self.tokens.expect("=")?;
            let result = self.tokens.share().ok_or_else(|| self.tokens.expected(FORM))?;
            rows.push([from - ROUNDING * from.abs().max(1.0), result]);
        }
        if rows.is_empty() || !rows.is_sorted_by(|a, b| a[0] < b[0]) {
            return Err(self.tokens.error(
                "a table needs rows in ascending order, as in table(points, 0 = 1%, 2 = 9%)",
            ));
        }
        self.computed(|algebra| {
            let of = algebra.step(key)?;
            algebra.push(Step::Table(rows, of))
        })
    }

    fn mention(&mut self, name: &str, values: Values) -> Result<Feature, ImportError> {
        self.algebra.variables.push(Variable { values, ..self.context.variable(name)? });
        Ok(Feature { input: self.algebra.variables.len() - 1, transforms: Vec::new() })
    }
}
