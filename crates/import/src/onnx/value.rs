//! What a tensor is known to hold, for one row.

use std::rc::Rc;

use riskglass_core::Predictor;
use riskglass_core::predictor::feature::{Feature, Transform};
use riskglass_core::predictor::linear::{Linear, Product};
use riskglass_core::predictor::network::{Activation, Layer, Network};

use super::encoders::Text;
use super::{Obstacle, Traced, proto};

#[derive(Clone)]
pub(super) enum Value {
    Absent,
    /// Its sizes, and its numbers.
    Constant(Vec<i64>, Vec<f64>),
    Word(String),
    Text(Vec<Text>),
    /// Each is a function of one variable.
    Columns(Vec<Feature>, Precision),
    /// The units of a network's last layer so far.
    Units(Network),
    /// Each is the scorer's risk if true, and its complement if not.
    Risks(Rc<Scorer>, Vec<bool>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    Whole,
    Single,
    Double,
}

#[derive(Clone, PartialEq)]
pub(super) struct Scorer {
    pub predictor: Predictor,
    /// What its trees test.
    pub columns: Vec<Feature>,
    pub may_have_lost_routes: bool,
}

impl Precision {
    pub fn of(element: i32) -> Option<Self> {
        match element {
            proto::FLOAT => Some(Self::Single),
            proto::DOUBLE => Some(Self::Double),
            proto::INT32 | proto::INT64 | proto::BOOL => Some(Self::Whole),
            _ => None,
        }
    }
}

/// One number for each of `width` columns, from that many or from one for all.
pub(super) fn broadcast(numbers: &[f64], width: usize) -> Traced<Vec<f64>> {
    match numbers {
        &[only] => Ok(vec![only; width]),
        _ if numbers.len() == width => Ok(numbers.to_vec()),
        _ => Err(misfit(numbers.len(), width)),
    }
}

fn misfit(numbers: usize, width: usize) -> Obstacle {
    if numbers > width {
        Obstacle::LostColumns { expected: numbers, found: width }
    } else {
        Obstacle::Malformed(format!("a step has {numbers} values for {width} columns"))
    }
}

impl Value {
    pub fn constant(tensor: &proto::Tensor) -> Traced {
        let numbers = tensor.numbers();
        let size = tensor.dims.iter().try_fold(1_i64, |size, &dim| size.checked_mul(dim));
        match &tensor.strings[..] {
            _ if tensor.dims.len() > 2 => Err(Obstacle::Here),
            [word] => Ok(Self::Word(word.clone())),
            _ if size == Some(numbers.len() as i64) => {
                Ok(Self::Constant(tensor.dims.clone(), numbers))
            }
            _ => Err(Obstacle::Malformed(format!(
                "the tensor “{}” does not hold its numbers",
                tensor.name
            ))),
        }
    }

    /// Rounds the columns as a tensor of this precision would.
    pub fn columns(mut columns: Vec<Feature>, precision: Precision) -> Self {
        for Feature { transforms, .. } in
            columns.iter_mut().filter(|_| precision == Precision::Single)
        {
            if transforms.last() != Some(&Transform::Single) {
                transforms.push(Transform::Single);
            }
        }
        Self::Columns(columns, precision)
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Absent => 0,
            Self::Word(_) => 1,
            Self::Constant(_, numbers) => numbers.len(),
            Self::Text(texts) => texts.len(),
            Self::Columns(columns, _) => columns.len(),
            Self::Units(network) => network.layers.last().map_or(0, |layer| layer.biases.len()),
            Self::Risks(_, sides) => sides.len(),
        }
    }

    /// Applies to each column the transform made from its own number.
    pub fn transform(self, numbers: &[f64], make: impl Fn(f64) -> Transform) -> Traced {
        let transforms = broadcast(numbers, self.width())?.into_iter().map(make);
        if let Self::Columns(mut columns, precision) = self {
            for (column, new) in columns.iter_mut().zip(transforms) {
                column.transforms.push(new);
            }
            return Ok(Self::columns(columns, precision));
        }
        self.with_sums(|layer| {
            for ((weights, bias), transform) in
                layer.weights.iter_mut().zip(&mut layer.biases).zip(transforms)
            {
                match transform {
                    Transform::Add(_) => {}
                    Transform::Multiply(_) | Transform::Divide(_) => {
                        for weight in weights.iter_mut() {
                            *weight = transform.apply(*weight);
                        }
                    }
                    _ => return Err(Obstacle::Here),
                }
                *bias = transform.apply(*bias);
            }
            Ok(())
        })
    }

    /// Changes a network's last layer, which must have no activation yet.
    pub fn with_sums(self, change: impl FnOnce(&mut Layer) -> Traced<()>) -> Traced {
        let Self::Units(mut network) = self else { return Err(Obstacle::Here) };
        let last =
            network.layers.last_mut().filter(|layer| layer.activation == Activation::Identity);
        change(last.ok_or(Obstacle::Here)?)?;
        Ok(Self::Units(network))
    }

    /// Weighted sums of the columns or units, with a row of `weights` for each sum.
    pub fn weigh(self, weights: Vec<Vec<f64>>) -> Traced {
        if let Some(row) = weights.iter().find(|row| row.len() != self.width()) {
            return Err(misfit(row.len(), self.width()));
        }
        let mut network = match self {
            Self::Columns(features, _) => Network { features, layers: Vec::new() },
            Self::Units(network) => network,
            _ => return Err(Obstacle::Here),
        };
        let mut layer =
            Layer { biases: vec![0.0; weights.len()], weights, activation: Activation::Identity };
        // Sums of sums are one layer, so that a projection and a logistic model are a logistic model.
        if let Some(before) =
            network.layers.pop_if(|before| before.activation == Activation::Identity)
        {
            let sources = 0..before.weights.first().map_or(0, Vec::len);
            let by_source: Vec<Vec<f64>> = sources
                .map(|source| {
                    layer
                        .sums(&before.weights.iter().map(|unit| unit[source]).collect::<Vec<_>>())
                        .collect()
                })
                .collect();
            layer.biases = layer.sums(&before.biases).collect();
            for (unit, weights) in layer.weights.iter_mut().enumerate() {
                *weights = by_source.iter().map(|units| units[unit]).collect();
            }
        }
        network.layers.push(layer);
        Ok(Self::Units(network))
    }

    /// Takes one logistic unit as a risk, and two opposite ones as a complement and a risk.
    pub fn into_risks(self) -> Traced<(Rc<Scorer>, Vec<bool>)> {
        let mut network = match self {
            Self::Risks(scorer, sides) => return Ok((scorer, sides)),
            Self::Units(network) => network,
            _ => return Err(Obstacle::Here),
        };
        let last =
            network.layers.last_mut().filter(|layer| layer.activation == Activation::Logistic);
        let last = last.ok_or(Obstacle::Here)?;
        let sides = match (&last.weights[..], &last.biases[..]) {
            ([_], _) => vec![true],
            ([a, b], [c, d]) if a.iter().zip(b).chain([(c, d)]).all(|(x, y)| *x == -y) => {
                last.weights.remove(0);
                last.biases.remove(0);
                vec![false, true]
            }
            _ => return Err(Obstacle::Here),
        };
        last.activation = Activation::Identity;
        let predictor = match &network.layers[..] {
            [only] => {
                let term =
                    |(feature, &coefficient)| Product { coefficient, factors: vec![feature] };
                let terms = network.features.into_iter().zip(&only.weights[0]).map(term).collect();
                Predictor::Linear(Linear { intercept: only.biases[0], terms })
            }
            _ => Predictor::Network(network),
        };
        Ok((Rc::new(Scorer { predictor, columns: Vec::new(), may_have_lost_routes: false }), sides))
    }

    /// The scorer of a model's output, if that is a risk, or both classes' probabilities.
    pub fn risk_of_event(self) -> Option<Rc<Scorer>> {
        let (scorer, sides) = self.into_risks().ok()?;
        matches!(sides[..], [true] | [false, true]).then_some(scorer)
    }
}
