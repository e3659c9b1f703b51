//! A multilayer perceptron. Its last layer has one unit, which is the log-odds.

use ndarray::aview1;
use serde::{Deserialize, Serialize};

use super::feature::{Feature, MAX_WEIGHT};
use crate::math::sigmoid;

pub const MAX_LAYERS: usize = 16;
pub const MAX_UNITS: usize = 4096;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    pub features: Vec<Feature>,
    pub layers: Vec<Layer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    /// By unit, then by unit of the layer before.
    pub weights: Vec<Vec<f64>>,
    pub biases: Vec<f64>,
    pub activation: Activation,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Activation {
    Identity,
    Relu,
    Tanh,
    Logistic,
}

impl Activation {
    fn apply(self, x: f64) -> f64 {
        match self {
            Self::Identity => x,
            Self::Relu => x.max(0.0),
            Self::Tanh => 2.0 * sigmoid(2.0 * x) - 1.0,
            Self::Logistic => sigmoid(x),
        }
    }
}

impl Layer {
    /// Each unit's value before its activation.
    pub fn sums(&self, sources: &[f64]) -> impl Iterator<Item = f64> {
        let units = self.weights.iter().zip(&self.biases);
        units.map(move |(weights, bias)| bias + aview1(weights).dot(&aview1(sources)))
    }
}

impl Network {
    pub fn log_odds(&self, row: &[f64]) -> f64 {
        let next = |sources: Vec<f64>, layer: &Layer| {
            layer.sums(&sources).map(|sum| layer.activation.apply(sum)).collect()
        };
        self.layers.iter().fold(self.feature_values(row), next)[0]
    }

    pub(crate) fn feature_values(&self, row: &[f64]) -> Vec<f64> {
        self.features.iter().map(|feature| feature.value(row)).collect()
    }

    pub(crate) fn check(&self, input_count: usize) -> Result<(), String> {
        let mut width = self.features.len();
        if !(1..=MAX_LAYERS).contains(&self.layers.len())
            || self.layers.iter().any(|layer| layer.biases.len() > MAX_UNITS)
        {
            return Err(format!("1 to {MAX_LAYERS} layers of up to {MAX_UNITS} units are allowed"));
        }
        for (number, Layer { weights, biases, .. }) in (1..).zip(&self.layers) {
            let fits = weights.len() == biases.len()
                && weights.iter().all(|unit| unit.len() == width)
                && weights.iter().flatten().chain(biases).all(|x| x.abs() <= MAX_WEIGHT);
            if !fits {
                return Err(format!("layer {number} is malformed"));
            }
            width = biases.len();
        }
        if self.features.iter().all(|feature| feature.is_sound(input_count)) && width == 1 {
            Ok(())
        } else {
            Err("its features or its output are malformed".into())
        }
    }
}
