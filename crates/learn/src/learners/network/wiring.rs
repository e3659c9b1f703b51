//! Which parameter joins which units. A dense layer is a convolution with a single window.

use std::ops::Range;

use ndarray::Array1;
use riskglass_core::math::random::{Rng, RngExt};
use riskglass_core::predictor::feature::Feature;
use riskglass_core::predictor::network::{self, Activation, Network};

pub(super) struct Wiring {
    pub layers: Vec<Layer>,
    /// The units of the last layer, or else the features.
    outputs: usize,
    /// Whether each parameter is a bias.
    is_bias: Vec<bool>,
}

pub(super) struct Layer {
    pub units: Vec<Unit>,
    pub activation: Activation,
    /// The units of the layer before.
    sources: usize,
    parameters: Range<usize>,
}

pub(super) struct Unit {
    /// The units of the layer before that it reads.
    pub window: Range<usize>,
    /// Where its bias is among the parameters. A weight for each of `window` follows it.
    pub bias: usize,
}

impl Unit {
    /// Each unit of the window, and its weight.
    pub fn weights<'a>(&self, parameters: &'a [f64]) -> impl Iterator<Item = (usize, f64)> + 'a {
        self.window.clone().zip(parameters[self.bias + 1..].iter().copied())
    }
}

impl Wiring {
    pub fn new(features: usize) -> Self {
        Self { layers: Vec::new(), outputs: features, is_bias: Vec::new() }
    }

    /// Adds a unit for each filter at each window. The last window may be cut short.
    pub fn convolution(
        mut self,
        filters: usize,
        width: usize,
        stride: usize,
        activation: Activation,
    ) -> Self {
        let (sources, first) = (self.outputs, self.is_bias.len());
        let (width, mut units) = (width.min(sources), Vec::new());
        for _ in 0..filters {
            let bias = self.is_bias.len();
            self.is_bias.extend((0..=width).map(|at| at == 0));
            let starts = (0..=(sources - width).div_ceil(stride)).map(|window| window * stride);
            units.extend(
                starts.map(|start| Unit { window: start..sources.min(start + width), bias }),
            );
        }
        self.outputs = units.len();
        self.layers.push(Layer {
            units,
            activation,
            sources,
            parameters: first..self.is_bias.len(),
        });
        self
    }

    pub fn dense(self, units: usize, activation: Activation) -> Self {
        self.convolution(units, usize::MAX, 1, activation)
    }

    /// Adds the unit that gives the log-odds.
    pub fn output(self) -> Self {
        self.dense(1, Activation::Identity)
    }

    /// The parameters that decay: all but the biases.
    pub fn connections(&self) -> impl Iterator<Item = usize> {
        (0..self.is_bias.len()).filter(|&at| !self.is_bias[at])
    }

    /// Uniform, at the scale of Glorot and Bengio (AISTATS 2010).
    pub fn random_parameters(&self, rng: &mut Rng) -> Array1<f64> {
        let mut parameters = Vec::new();
        let gain = if self.layers[0].activation == Activation::Logistic { 2.0 } else { 6.0 };
        for layer in &self.layers {
            let fan_in = layer.units[0].window.len();
            let filters = layer.parameters.len() / (1 + fan_in);
            let bound = (gain / (fan_in + filters) as f64).sqrt();
            parameters.extend(layer.parameters.clone().map(|_| rng.random_range(-bound..bound)));
        }
        parameters.into()
    }

    /// The same function, in dense layers.
    pub fn network(&self, features: &[Feature], parameters: &[f64]) -> Network {
        let unrolled = |layer: &Layer| {
            let weights = |unit: &Unit| {
                let mut weights = vec![0.0; layer.sources];
                unit.weights(parameters).for_each(|(source, weight)| weights[source] = weight);
                weights
            };
            network::Layer {
                weights: layer.units.iter().map(weights).collect(),
                biases: layer.units.iter().map(|unit| parameters[unit.bias]).collect(),
                activation: layer.activation,
            }
        };
        Network { features: features.to_vec(), layers: self.layers.iter().map(unrolled).collect() }
    }
}
