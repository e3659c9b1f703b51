//! Imputers and encoders, which also tell what kind of thing each variable is.

use riskglass_core::math::sorted;
use riskglass_core::predictor::ebm::Bins;
use riskglass_core::predictor::feature::{Feature, Transform, transformed};

use super::proto::Node;
use super::value::{Precision, Value};
use super::{Obstacle, Traced};
use crate::source::{Values, Variable};

/// How a blank is spelt once it is among an encoder's labels.
const BLANKS: [&str; 4] = ["", "nan", "NaN", "<NA>"];

/// A column of words.
#[derive(Clone)]
pub(super) struct Text {
    variable: usize,
    /// What marks the labels that an imputer replaces, and the label that takes their place.
    imputed: Option<(Feature, String)>,
}

/// An encoder's keys, by their position.
struct Keys {
    /// The position of a value's key, or else their count.
    column: Feature,
    count: usize,
    takes_blank: bool,
}

impl Text {
    pub fn new(variable: usize) -> Self {
        Self { variable, imputed: None }
    }

    fn keys(&self, keys: &[&str], variable: &mut Variable) -> Keys {
        let mut labels =
            if let Values::Labels(known) = &variable.values { known.clone() } else { Vec::new() };
        for key in keys.iter().filter(|key| !BLANKS.contains(key)).map(|&key| key.to_owned()) {
            if !labels.contains(&key) {
                labels.push(key);
            }
        }
        let position = |label: &str| keys.iter().position(|&key| key == label);
        let blank = match &self.imputed {
            Some((_, fill)) => position(fill),
            // Python's None is sorted last, and may be a level too.
            None => BLANKS
                .into_iter()
                .chain(keys.last().copied().filter(|&last| last == "None"))
                .find_map(position),
        };
        let of_label = |(index, label): (usize, &String)| match &self.imputed {
            Some((mark, _)) if transformed(&mark.transforms, index as f64) != 0.0 => blank,
            _ => position(label),
        };
        let positions = labels.iter().enumerate().map(of_label).chain([None, blank]);
        let positions = positions.map(|position| position.unwrap_or(keys.len()) as f64).collect();
        let transforms = vec![Transform::Lookup(Bins::Levels(labels.len() + 1), positions)];
        variable.values = Values::Labels(labels);
        Keys {
            column: Feature { input: self.variable, transforms },
            count: keys.len(),
            takes_blank: blank.is_some(),
        }
    }
}

impl Keys {
    fn of(node: &Node, stem: &str, value: Value, variables: &mut [Variable]) -> Traced<Vec<Self>> {
        let (words, numbers) = (node.words(stem), node.numbers(stem));
        Ok(match value {
            Value::Text(texts) if !words.is_empty() => {
                texts.iter().map(|text| text.keys(&words, &mut variables[text.variable])).collect()
            }
            Value::Columns(columns, _) if !numbers.is_empty() => {
                let keys = |column: Feature| {
                    Self::of_numbers(&numbers, &mut variables[column.input], column)
                };
                columns.into_iter().map(keys).collect()
            }
            _ => return Err(Obstacle::Here),
        })
    }

    fn of_numbers(keys: &[f64], variable: &mut Variable, mut column: Feature) -> Self {
        let known = sorted(keys.iter().copied());
        // Unless an earlier step has changed them, the keys are the variable's own levels.
        let is_own = known.iter().all(|&key| transformed(&column.transforms, key) == key);
        if is_own
            && matches!(variable.values, Values::Numbers)
            && known.iter().all(|key| key.fract() == 0.0)
        {
            let marks = column.transforms.iter().filter_map(|transform| match transform {
                Transform::Replace(old, _) => Some(*old),
                _ => None,
            });
            variable.values = Values::Codes(known.iter().copied().chain(marks).collect());
        }
        let blank = keys.iter().position(|key| key.is_nan());
        let takes_blank = blank.is_some() || !transformed(&column.transforms, f64::NAN).is_nan();
        let cuts: Vec<f64> = sorted(known.iter().flat_map(|&key| [key, key.next_up()]));
        let position = |start: &f64| keys.iter().position(|key| key == start);
        let positions = [None].into_iter().chain(cuts.iter().map(position)).chain([blank]);
        let positions = positions.map(|position| position.unwrap_or(keys.len()) as f64).collect();
        column.transforms.push(Transform::Lookup(Bins::Cuts(cuts), positions));
        Self { column, count: keys.len(), takes_blank }
    }

    /// A column that holds `value` of each position.
    fn map(&self, value: impl Fn(usize) -> f64) -> Feature {
        let mut column = self.column.clone();
        if let Some(Transform::Lookup(_, positions)) = column.transforms.last_mut() {
            for position in positions.iter_mut() {
                *position = value(*position as usize);
            }
        }
        column
    }
}

pub(super) fn impute(node: &Node, value: Value) -> Traced {
    let missing = node.number("replaced_value").unwrap_or(0.0);
    value.transform(&node.numbers("imputed_value"), |fill| {
        if missing.is_nan() { Transform::Impute(fill) } else { Transform::Replace(missing, fill) }
    })
}

/// skl2onnx imputes words by marking the missing ones, and choosing a constant there.
pub(super) fn fill_text(condition: Value, fill: String, text: Value) -> Traced {
    let (Value::Columns(marks, _), Value::Text(texts)) = (condition, text) else {
        return Err(Obstacle::Here);
    };
    match (&marks[..], &texts[..]) {
        ([mark], &[Text { variable, imputed: None }]) if mark.input == variable => {
            Ok(Value::Text(vec![Text { variable, imputed: Some((mark.clone(), fill)) }]))
        }
        _ => Err(Obstacle::Here),
    }
}

pub(super) fn one_hot(node: &Node, value: Value, variables: &mut [Variable]) -> Traced {
    let ignores_unknown = node.number("zeros") != Some(0.0);
    let [keys] = &Keys::of(node, "cats", value, variables)?[..] else { return Err(Obstacle::Here) };
    let variable = &mut variables[keys.column.input];
    (variable.is_open, variable.needs_fill) =
        (ignores_unknown, !ignores_unknown && !keys.takes_blank);
    let column = |own: usize| keys.map(|position| f64::from(position == own));
    Ok(Value::Columns((0..keys.count).map(column).collect(), Precision::Single))
}

pub(super) fn relabel(node: &Node, value: Value, variables: &mut [Variable]) -> Traced {
    if let Value::Constant(_, constant) = &value {
        let position = node.numbers("keys").iter().position(|&key| *constant == [key]);
        let word = position.and_then(|position| node.words("values").get(position).copied());
        return Ok(Value::Word(word.ok_or(Obstacle::Here)?.into()));
    }
    let (values, is_whole) = (node.numbers("values"), node.number("values_int64s").is_some());
    let otherwise = node.number("default").unwrap_or(if is_whole { -1.0 } else { 0.0 });
    let all_keys = Keys::of(node, "keys", value, variables)?;
    let column = |keys: Keys| {
        variables[keys.column.input].needs_fill =
            !keys.takes_blank && node.number("default").is_none();
        let column = keys.map(|position| values.get(position).copied().unwrap_or(otherwise));
        if values.len() == keys.count { Ok(column) } else { Err(Obstacle::Here) }
    };
    let columns = all_keys.into_iter().map(column).collect::<Traced<_>>()?;
    Ok(Value::Columns(columns, if is_whole { Precision::Whole } else { Precision::Single }))
}
