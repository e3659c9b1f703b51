//! What each operator makes of traced values.

use riskglass_core::predictor::ebm::Bins;
use riskglass_core::predictor::feature::Transform;
use riskglass_core::predictor::network::Activation;

use super::proto::{self, Node};
use super::value::{Precision, Value};
use super::{Obstacle, Traced, encoders, trees};
use crate::source::Variable;

pub(super) fn apply(node: &Node, inputs: Vec<Value>, variables: &mut [Variable]) -> Traced {
    use Value::{Absent, Constant};
    // Axis 0 runs over the rows, which no step of a pipeline mixes.
    let along_columns = node.number("axis").is_some_and(|axis| axis != 0.0);
    match node.operator.as_str() {
        "Constant" => return Value::constant(node.tensor("value").ok_or(Obstacle::Here)?),
        "Concat" if along_columns => return concatenate(inputs),
        "FeatureVectorizer"
            if inputs
                .iter()
                .map(|input| input.width() as f64)
                .eq(node.numbers("inputdimensions")) =>
        {
            return concatenate(
                inputs.into_iter().map(|input| cast(input, proto::FLOAT)).collect::<Traced<_>>()?,
            );
        }
        _ => {}
    }
    let mut inputs = inputs.into_iter();
    let [x, y, z] = [(); 3].map(|()| inputs.next().unwrap_or(Absent));
    match (node.operator.as_str(), x, y, z) {
        ("Identity" | "ZipMap", x, ..) => Ok(x),
        ("Flatten", x, ..) if node.number("axis").is_none_or(|axis| axis == 1.0) => Ok(x),
        ("Reshape", x, Constant(_, shape), _) if keeps_rows(&shape, x.width()) => Ok(x),
        ("Cast", x, ..) => cast(x, node.number("to").ok_or(Obstacle::Here)? as i32),
        ("ArrayFeatureExtractor", x, Constant(_, indexes), _) => select(x, &indexes),
        ("Gather", x, Constant(_, indexes), _) if along_columns => select(x, &indexes),

        ("Imputer", x, ..) => encoders::impute(node, x),
        ("OneHotEncoder", x, ..) => encoders::one_hot(node, x, variables),
        ("LabelEncoder", x, ..) => encoders::relabel(node, x, variables),
        ("Where", condition, Value::Word(word), text) => encoders::fill_text(condition, word, text),
        ("Scaler", x, ..) => cast(x, proto::FLOAT)?
            .transform(&node.numbers("offset"), |offset| Transform::Add(-offset))?
            .transform(&node.numbers("scale"), Transform::Multiply),
        ("Binarizer", x, ..) => x
            .transform(&[node.number("threshold").unwrap_or(0.0)], |threshold| {
                Transform::Lookup(Bins::Cuts(vec![threshold.next_up()]), vec![0.0, 1.0])
            }),
        ("Clip", x, low, high) => clip(
            clip(x, low, node.number("min"), Transform::AtLeast)?,
            high,
            node.number("max"),
            Transform::AtMost,
        ),

        ("Sub", Constant(_, one), x, _) if one == [1.0] => {
            let (scorer, sides) = x.into_risks()?;
            Ok(Value::Risks(scorer, sides.iter().map(|side| !side).collect()))
        }
        ("Div", x @ (Value::Units(_) | Value::Risks(..)), Constant(_, one), _) if one == [1.0] => {
            Ok(x)
        }
        ("Add", x, Constant(_, c), _) | ("Add", Constant(_, c), x, _) => {
            x.transform(&c, Transform::Add)
        }
        ("Mul", x, Constant(_, c), _) | ("Mul", Constant(_, c), x, _) => {
            x.transform(&c, Transform::Multiply)
        }
        ("Sub", x, Constant(_, c), _) => x.transform(&c, |term| Transform::Add(-term)),
        ("Div", x, Constant(_, c), _) if !matches!(x, Value::Columns(_, Precision::Whole)) => {
            x.transform(&c, Transform::Divide)
        }
        ("Sqrt", Constant(dims, c), ..) => {
            Ok(Constant(dims, c.into_iter().map(f64::sqrt).collect()))
        }
        ("Neg", x, ..) => x.transform(&[-1.0], Transform::Multiply),

        ("MatMul", x, Constant(dims, c), _) => x.weigh(matrix(&dims, &c, false)?),
        ("Gemm", x, Constant(dims, c), bias) => gemm(node, x, (&dims, &c), bias),
        ("Relu", x, ..) => activate(x, Activation::Relu),
        ("Tanh", x, ..) => activate(x, Activation::Tanh),
        ("Sigmoid", x, ..) => activate(x, Activation::Logistic),
        ("Softmax", x, ..) if node.number("axis") != Some(0.0) => softmax(x),
        ("LinearClassifier", x, ..) => linear(node, x),
        ("TreeEnsembleClassifier", Value::Columns(columns, _), ..) => trees::read(node, columns),

        // These only make sure that the two probabilities add up to 1, as they do.
        ("Abs", x, ..) => both_risks(x),
        ("Normalizer", x, ..) if node.words("norm") == ["L1"] => both_risks(x),
        ("ReduceSum", x, axes, _) if is_over_columns(node, &axes) => {
            both_risks(x).map(|_| Constant(Vec::new(), vec![1.0]))
        }
        _ => Err(Obstacle::Here),
    }
}

fn keeps_rows(shape: &[f64], width: usize) -> bool {
    match *shape {
        [0.0, -1.0] => true,
        [-1.0 | 0.0, ref rest @ ..] => rest.iter().product::<f64>() == width as f64,
        _ => false,
    }
}

fn is_over_columns(node: &Node, axes: &Value) -> bool {
    let axes =
        if let Value::Constant(_, axes) = axes { axes.clone() } else { node.numbers("axes") };
    matches!(axes[..], [1.0 | -1.0])
}

fn cast(value: Value, element: i32) -> Traced {
    match (value, Precision::of(element)) {
        (value @ Value::Text(_), None) if element == proto::STRING => Ok(value),
        (Value::Columns(columns, Precision::Whole), Some(to)) => Ok(Value::columns(columns, to)),
        (Value::Columns(columns, _), Some(Precision::Whole)) if element != proto::BOOL => {
            Value::Columns(columns, Precision::Whole).transform(&[0.0], |_| Transform::Truncate)
        }
        (_, Some(Precision::Whole) | None) => Err(Obstacle::Here),
        (Value::Columns(columns, _), Some(to)) => Ok(Value::columns(columns, to)),
        (value @ (Value::Units(_) | Value::Risks(..) | Value::Constant(..)), _) => Ok(value),
        _ => Err(Obstacle::Here),
    }
}

fn clip(value: Value, bound: Value, attribute: Option<f64>, make: fn(f64) -> Transform) -> Traced {
    match (bound, attribute) {
        (Value::Constant(_, bound), _) => value.transform(&bound, make),
        (Value::Absent, Some(bound)) => value.transform(&[bound], make),
        (Value::Absent, None) => Ok(value),
        _ => Err(Obstacle::Here),
    }
}

fn select(value: Value, indexes: &[f64]) -> Traced {
    fn picked<T: Clone>(all: &[T], indexes: &[f64]) -> Traced<Vec<T>> {
        let pick = |&index: &f64| {
            let from_start = if index < 0.0 { index + all.len() as f64 } else { index };
            let found = all.get(from_start as usize).filter(|_| from_start >= 0.0).cloned();
            found.ok_or_else(|| Obstacle::Malformed(format!("column {index} is out of range")))
        };
        indexes.iter().map(pick).collect()
    }
    Ok(match value {
        Value::Text(texts) => Value::Text(picked(&texts, indexes)?),
        Value::Columns(columns, precision) => Value::Columns(picked(&columns, indexes)?, precision),
        Value::Risks(scorer, sides) => Value::Risks(scorer, picked(&sides, indexes)?),
        other => other.with_sums(|layer| {
            (layer.weights, layer.biases) =
                (picked(&layer.weights, indexes)?, picked(&layer.biases, indexes)?);
            Ok(())
        })?,
    })
}

fn concatenate(parts: Vec<Value>) -> Traced {
    /// More columns than any pipeline has. Repeated doubling could otherwise exhaust memory.
    const MAX_WIDTH: usize = 100_000;
    let join = |left: Value, right: Value| match (left, right) {
        (a, b) if a.width() + b.width() > MAX_WIDTH => Err(Obstacle::Here),
        (Value::Text(a), Value::Text(b)) => Ok(Value::Text([a, b].concat())),
        (Value::Columns(mut a, precision), Value::Columns(b, _)) => {
            a.extend(b);
            Ok(Value::Columns(a, precision))
        }
        (a, b) => match (a.into_risks()?, b.into_risks()?) {
            ((scorer, a), (other, b)) if scorer == other => {
                Ok(Value::Risks(scorer, [a, b].concat()))
            }
            _ => Err(Obstacle::Here),
        },
    };
    let mut parts = parts.into_iter();
    let first = parts.next().ok_or(Obstacle::Here)?;
    parts.try_fold(first, join)
}

/// A row of weights for each result. The numbers are stored that way only if `by_result`.
fn matrix(dims: &[i64], numbers: &[f64], by_result: bool) -> Traced<Vec<Vec<f64>>> {
    let &[1..=i64::MAX, columns @ 1..=i64::MAX] = dims else { return Err(Obstacle::Here) };
    let rows = numbers.chunks(columns as usize);
    Ok(if by_result {
        rows.map(<[f64]>::to_vec).collect()
    } else {
        (0..columns as usize).map(|result| rows.clone().map(|row| row[result]).collect()).collect()
    })
}

fn gemm(node: &Node, x: Value, (dims, weights): (&[i64], &[f64]), bias: Value) -> Traced {
    let [alpha, beta] = ["alpha", "beta"].map(|name| node.number(name).unwrap_or(1.0));
    let [turns_rows, by_result] =
        ["transA", "transB"].map(|name| node.number(name).is_some_and(|flag| flag != 0.0));
    let sums = x.weigh(matrix(dims, weights, by_result)?)?.transform(&[alpha], Transform::Multiply);
    match bias {
        Value::Absent if !turns_rows => sums,
        Value::Constant(_, bias) if !turns_rows => {
            sums?.transform(&bias, |bias| Transform::Add(beta * bias))
        }
        _ => Err(Obstacle::Here),
    }
}

fn activate(value: Value, activation: Activation) -> Traced {
    value.with_sums(|layer| {
        layer.activation = activation;
        Ok(())
    })
}

/// Of two scores, it is the sigmoid of their difference.
fn softmax(scores: Value) -> Traced {
    if !matches!(scores, Value::Units(_)) || scores.width() != 2 {
        return Err(Obstacle::Here);
    }
    let (scorer, _) =
        activate(scores.weigh(vec![vec![-1.0, 1.0]])?, Activation::Logistic)?.into_risks()?;
    Ok(Value::Risks(scorer, vec![false, true]))
}

fn both_risks(value: Value) -> Traced {
    let (scorer, sides) = value.into_risks()?;
    if sides == [false, true] { Ok(Value::Risks(scorer, sides)) } else { Err(Obstacle::Here) }
}

fn linear(node: &Node, x: Value) -> Traced {
    let (coefficients, intercepts) = (node.numbers("coefficients"), node.numbers("intercepts"));
    let each = coefficients.len() / intercepts.len().max(1);
    let weights = coefficients.chunks(each.max(1)).map(<[f64]>::to_vec).collect();
    let scores = x.weigh(weights)?.transform(&intercepts, Transform::Add)?;
    match node.words("post_transform")[..] {
        [] | ["NONE"] => Ok(scores),
        ["LOGISTIC"] => activate(scores, Activation::Logistic),
        ["SOFTMAX"] => softmax(scores),
        _ => Err(Obstacle::Here),
    }
}
