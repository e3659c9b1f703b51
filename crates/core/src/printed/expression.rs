//! A sum of terms in the notation of a formula file.

use crate::input::{Input, Kind};
use crate::predictor::ebm::Bins;
use crate::predictor::feature::{Feature, Transform, transformed};
use crate::predictor::linear::{Linear, Product};
use crate::text::significant;

/// Enough that the risks come back within a millionth.
const DIGITS: i32 = 8;

pub(super) fn number(value: f64) -> String {
    significant(value, DIGITS)
}

/// A name or a level, in quotation marks where it needs them.
pub(super) fn word(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphabetic)
        && text.chars().all(|letter| {
            letter.is_alphabetic() || letter.is_ascii_digit() || "_.".contains(letter)
        })
        && !["and", "or", "to", "gives"].contains(&text.to_lowercase().as_str());
    match text {
        _ if is_plain => text.into(),
        _ if text.contains('"') => format!("‘{text}’"),
        _ => format!("\"{text}\""),
    }
}

/// With a term on each line. `None` if a feature has no such notation.
pub(super) fn sum(linear: &Linear, inputs: &[Input]) -> Option<String> {
    let mut plain = Linear::constant(linear.intercept);
    for Product { coefficient, factors } in &linear.terms {
        let product = factors.iter().fold(Linear::constant(1.0), |product, factor| {
            product.times(&in_own_units(factor, inputs))
        });
        plain.add_scaled(*coefficient, &product);
    }
    let mut text = number(plain.intercept);
    for Product { coefficient, factors } in
        plain.terms.iter().filter(|term| term.coefficient != 0.0)
    {
        text += &format!(
            "\n    {} {}",
            if *coefficient < 0.0 { '-' } else { '+' },
            number(coefficient.abs())
        );
        for factor in factors {
            text += &format!(" * {}", feature(factor, &inputs[factor.input])?);
        }
    }
    Some(text)
}

/// Undoes standardising, and gives a category an indicator for each level but its reference.
fn in_own_units(feature: &Feature, inputs: &[Input]) -> Linear {
    let (input, at) = (feature.input, |value| transformed(&feature.transforms, value));
    let Kind::Category(category) = &inputs[input].kind else {
        let mut transforms = feature.transforms.clone();
        // A blank takes its typical value, and rounding to an `f32` is too slight to print.
        transforms.retain(|step| !matches!(step, Transform::Impute(_) | Transform::Single));
        let is_scaling = |step: &Transform| {
            matches!(step, Transform::Add(_) | Transform::Multiply(_) | Transform::Divide(_))
        };
        let scaling = transforms.split_off(
            transforms.iter().rposition(|step| !is_scaling(step)).map_or(0, |last| last + 1),
        );
        let mut linear = Linear::constant(transformed(&scaling, 0.0));
        linear.add_scaled(
            transformed(&scaling, 1.0) - linear.intercept,
            &Linear::of(Feature { input, transforms }),
        );
        return linear;
    };
    // A level that the file does not name is then scored with the rare ones, as the model scores it.
    let reference = category.pooled.map_or(inputs[input].typical(), |level| level as f64);
    let mut linear = Linear::constant(at(reference));
    for level in category.values().into_iter().filter(|&level| at(level) != at(reference)) {
        let marks = category.values().into_iter().map(|other| f64::from(other == level)).collect();
        let transforms = vec![Transform::Lookup(Bins::Levels(category.levels.len()), marks)];
        linear.add_scaled(at(level) - at(reference), &Linear::of(Feature { input, transforms }));
    }
    linear
}

fn feature(feature: &Feature, input: &Input) -> Option<String> {
    let (mut text, mut is_bare) = (word(&input.name), true);
    for step in &feature.transforms {
        let operand = if is_bare { text.clone() } else { format!("({text})") };
        (text, is_bare) = match (step, &input.kind) {
            (&Transform::Add(term), _) => (
                format!("{text} {} {}", if term < 0.0 { '-' } else { '+' }, number(term.abs())),
                false,
            ),
            (&Transform::Multiply(factor), _) => (format!("{operand} * {}", number(factor)), false),
            (&Transform::Divide(divisor), _) => (format!("{operand} / {}", number(divisor)), false),
            (&Transform::Power(exponent), _) => (format!("{operand}^{}", number(exponent)), false),
            (Transform::Log, _) => (format!("ln({text})"), true),
            (Transform::Exp, _) => (format!("exp({text})"), true),
            (&Transform::AtLeast(low), _) => (format!("max({text}, {})", number(low)), true),
            (&Transform::AtMost(high), _) => (format!("min({text}, {})", number(high)), true),
            (Transform::Lookup(_, marks), Kind::Category(category)) => {
                let level = &category.levels[marks.iter().position(|&mark| mark == 1.0)?];
                (format!("({text} = {})", word(&level.name)), true)
            }
            _ => return None,
        };
    }
    let needs_brackets = matches!(feature.transforms.last(), Some(Transform::Add(_)));
    Some(if needs_brackets { format!("({text})") } else { text })
}
