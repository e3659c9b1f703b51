//! A regression's terms: one for each input, and any interactions that are stated.

use ndarray::ArrayView2;
use riskglass_core::input::units::tidy;
use riskglass_core::math::binning::roundest;
use riskglass_core::math::{descending, sorted};
use riskglass_core::predictor::ebm::Bins;
use riskglass_core::predictor::feature::{Feature, Transform};
use riskglass_core::{Input, Kind, MIN_PATIENTS};

use super::column::Column;
use crate::error::Failure;

pub(super) const MAX_KNOTS: usize = 7;
/// Of an interaction.
const MAX_FACTORS: usize = 3;
/// The effect expected of a first bend, and of an interaction, as a share of a straight line's.
const BEND_SIZE: f64 = 0.5;
const INTERACTION_SIZE: f64 = 0.5;
/// With more inputs than this, a spline gets the fewest knots unless its own are stated.
const MANY_INPUTS: usize = 30;

pub(super) struct Term {
    pub name: String,
    /// Standardised.
    pub columns: Vec<Column>,
    /// How many of them, at the end, are bends.
    pub bends: usize,
}

enum Form {
    Line,
    Logarithm,
    /// With so many knots, at quantiles.
    Spline(usize),
    Knots(Vec<f64>),
}

/// `knots` is for each number that none of the `stated` terms gives a form of its own.
pub(super) fn all(
    inputs: &[Input],
    rows: ArrayView2<f64>,
    knots: usize,
    stated: &[String],
) -> Result<Vec<Term>, Failure> {
    let usual = Form::Spline(if inputs.len() > MANY_INPUTS { knots.min(3) } else { knots });
    let (mut own, mut interactions): (Vec<Option<Term>>, _) =
        (inputs.iter().map(|_| None).collect(), Vec::new());
    for text in stated {
        let refuse = |problem: String| Failure::Term { term: text.clone(), problem };
        let mut factors = Vec::new();
        for part in
            if find(inputs, text).is_some() { vec![&text[..]] } else { text.split('*').collect() }
        {
            let (input, form) = parse(part, inputs, knots).map_err(refuse)?;
            factors.push((input, term(inputs, rows, input, &form).map_err(refuse)?));
        }
        match factors.len() {
            1 if own[factors[0].0].is_some() => {
                return Err(refuse("the input already has a term of its own".into()));
            }
            1 => {
                let (input, term) = factors.remove(0);
                own[input] = Some(term);
            }
            2..=MAX_FACTORS => interactions.push(interaction(text, &factors, rows.nrows())),
            _ => return Err(refuse(format!("there are more than {MAX_FACTORS} factors"))),
        }
    }
    let or_usual = |(input, stated): (usize, Option<Term>)| {
        stated.or_else(|| term(inputs, rows, input, &usual).ok())
    };
    let all = own.into_iter().enumerate().filter_map(or_usual).chain(interactions);
    Ok(all.filter(|term| !term.columns.is_empty()).collect())
}

fn find(inputs: &[Input], name: &str) -> Option<usize> {
    inputs.iter().position(|input| input.name.to_lowercase() == name.trim().to_lowercase())
}

/// Reads `age`, `ln(crea)`, `spline(age)`, `spline(age, 5)` or `spline(age, 40, 55, 70)`.
fn parse(text: &str, inputs: &[Input], usual_knots: usize) -> Result<(usize, Form), String> {
    let input = |name: &str| {
        find(inputs, name).ok_or(format!("“{}” is not one of the inputs", name.trim()))
    };
    let call = text.trim().strip_suffix(')').and_then(|call| call.split_once('('));
    let Some((function, arguments)) = call.filter(|_| find(inputs, text).is_none()) else {
        return Ok((input(text)?, Form::Line));
    };
    let (mut name, mut numbers) = (arguments, Vec::new());
    while let Some((rest, Ok(number))) =
        name.rsplit_once(',').map(|(rest, last)| (rest, last.trim().parse::<f64>()))
    {
        name = rest;
        numbers.insert(0, number);
    }
    let form = match (function.trim(), &numbers[..]) {
        ("ln", []) => Form::Logarithm,
        ("spline", []) => Form::Spline(usual_knots.max(3)),
        ("spline", &[count])
            if count.fract() == 0.0 && (3.0..=MAX_KNOTS as f64).contains(&count) =>
        {
            Form::Spline(count as usize)
        }
        ("spline", [_, _, _, ..])
            if numbers.iter().all(|knot| knot.is_finite())
                && numbers.is_sorted_by(|a, b| a < b) =>
        {
            Form::Knots(numbers)
        }
        ("spline", _) => {
            return Err(format!(
                "a spline takes a number of knots from 3 to {MAX_KNOTS}, or three or more ascending knots"
            ));
        }
        _ => return Err("expected a name, ln(name) or spline(name)".into()),
    };
    Ok((input(name)?, form))
}

fn term(
    inputs: &[Input],
    rows: ArrayView2<f64>,
    input: usize,
    form: &Form,
) -> Result<Term, String> {
    let (name, column) =
        (inputs[input].label.clone(), |transforms| Column::of(Feature { input, transforms }, rows));
    let present = || sorted(rows.column(input).iter().copied());
    if let Kind::Category(category) = &inputs[input].kind {
        if matches!(form, Form::Logarithm | Form::Knots(_)) {
            return Err(format!("“{name}” is a category"));
        }
        let indicator = |level: f64| {
            let marks =
                category.values().into_iter().map(|other| f64::from(other == level)).collect();
            column(vec![Transform::Lookup(Bins::Levels(category.levels.len()), marks)])
        };
        let mut indicators: Vec<Column> = category.values().into_iter().map(indicator).collect();
        let counts: Vec<f64> = indicators.iter().map(|it| it.values.sum()).collect();
        indicators.remove(descending(&counts)[0]);
        return Ok(Term {
            name,
            columns: indicators.into_iter().filter_map(by_rarity).collect(),
            bends: 0,
        });
    }
    let knots = match form {
        Form::Logarithm if present()[0] <= 0.0 => {
            return Err(format!("“{name}” has values that are not above zero"));
        }
        Form::Line | Form::Logarithm | Form::Spline(..3) => Vec::new(),
        Form::Spline(count) => knots_at_quantiles(&present(), *count),
        Form::Knots(knots) => knots.clone(),
    };
    let line =
        column(if matches!(form, Form::Logarithm) { vec![Transform::Log] } else { Vec::new() });
    let is_flag = inputs[input].levels().is_some();
    let mut columns =
        Vec::from_iter(if is_flag { by_rarity(line) } else { line.standardised(&[]) });
    for (order, bend) in (1..).zip(bends(&knots, &column)) {
        columns.extend(
            Column { expected_size: BEND_SIZE / f64::from(order), ..bend }.standardised(&columns),
        );
    }
    Ok(Term { name, bends: columns.len().saturating_sub(1), columns })
}

/// A rare finding has the larger ratio, but explains less in all.
fn by_rarity(indicator: Column) -> Option<Column> {
    Column { expected_size: (2.0 * indicator.spread()).sqrt(), ..indicator }.standardised(&[])
}

/// At Harrell's quantiles, rounded so that none is one patient's own value. None for a number with few values.
fn knots_at_quantiles(present: &[f64], count: usize) -> Vec<f64> {
    let outer = match count {
        3 => 0.1,
        4..=6 => 0.05,
        _ => 0.025,
    };
    let (last, reach) = (present.len() - 1, (MIN_PATIENTS / 2).max(present.len() / 50));
    let knot = |index: usize| {
        let at = ((outer + (1.0 - 2.0 * outer) * index as f64 / (count - 1) as f64) * last as f64)
            as usize;
        roundest(present[at.saturating_sub(reach)], present[(at + reach).min(last)])
    };
    let mut knots = sorted((0..count).map(knot));
    knots.dedup();
    if present.chunk_by(|a, b| a == b).count() > count + 1 { knots } else { Vec::new() }
}

/// The cubic functions that are straight beyond the outer `knots`.
fn bends(knots: &[f64], column: &dyn Fn(Vec<Transform>) -> Column) -> Vec<Column> {
    let [earlier @ .., before_last, last] = knots else { return Vec::new() };
    let span = tidy(last - knots[0]);
    let cube = |knot: f64| {
        column(vec![
            Transform::Add(-knot),
            Transform::AtLeast(0.0),
            Transform::Divide(span),
            Transform::Power(3.0),
        ])
    };
    let ends = [cube(*before_last), cube(*last)];
    let bend = |&knot: &f64| {
        let mut bend = cube(knot);
        bend.add_scaled((knot - last) / (last - before_last), &ends[0]);
        bend.add_scaled((before_last - knot) / (last - before_last), &ends[1]);
        bend
    };
    earlier.iter().map(bend).collect()
}

fn interaction(name: &str, factors: &[(usize, Term)], rows: usize) -> Term {
    let mut products =
        vec![Column { expected_size: INTERACTION_SIZE, ..Column::constant(1.0, rows) }];
    for (_, factor) in factors {
        products = products
            .iter()
            .flat_map(|product| factor.columns.iter().map(|column| product.times(column)))
            .collect();
    }
    Term {
        name: name.into(),
        columns: products.into_iter().filter_map(|product| product.standardised(&[])).collect(),
        bends: 0,
    }
}
