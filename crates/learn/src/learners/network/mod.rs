//! Neural networks on the standardised features. Like scikit-learn's `MLPClassifier` with its
//! `lbfgs` solver, they minimise
//!
//! (Σ weight × log loss + ½ decay × Σ connection²) / Σ weight,
//!
//! by back-propagation (Rumelhart, Hinton and Williams, Nature 1986) over all rows at once.
//! Unlike it, they compute in `f32`, and also stop once the loss has all but ceased to fall.

mod lbfgs;
mod objective;
mod wiring;

use riskglass_core::Predictor;
use riskglass_core::math::random::seeded;
use riskglass_core::predictor::feature::MAX_WEIGHT;
use riskglass_core::predictor::network;
use riskglass_core::text::grouped;
use serde::{Deserialize, Serialize};

use super::interface::{Learn, Learnt};
use crate::data::Data;
use crate::error::{Failure, OutOfRange, Setting};
use objective::Objective;
use wiring::Wiring;

/// A convolution is stored as a dense layer, whose size is this times the number of features.
const MAX_CONVOLVED_UNITS: usize = 512;
/// A network that saves less than this share of the loss has decayed to a constant.
const MIN_GAIN: f64 = 1e-4;

/// A multilayer perceptron.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mlp {
    /// In each hidden layer.
    pub units: Vec<usize>,
    pub activation: Activation,
    /// scikit-learn's `alpha`.
    pub decay: f64,
    pub iterations: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    Logistic,
    Relu,
    Tanh,
}

/// One convolution along the features (LeCun et al., Neural Comput 1989), then the output unit.
/// A table's columns have no natural order, so it is a comparator and no more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cnn {
    pub filters: usize,
    /// The features that a filter sees at once. It grows to the stride, so that none is skipped.
    pub width: usize,
    /// The features from one window to the next. It grows if there would be over 512 units.
    pub stride: usize,
    pub activation: Activation,
    pub decay: f64,
    pub iterations: usize,
}

impl Default for Mlp {
    fn default() -> Self {
        Self { units: vec![5], activation: Activation::Logistic, decay: 0.1, iterations: 200 }
    }
}

impl Default for Cnn {
    fn default() -> Self {
        Self {
            filters: 4,
            width: 3,
            stride: 2,
            activation: Activation::Tanh,
            decay: 10.0,
            iterations: 200,
        }
    }
}

impl From<Activation> for network::Activation {
    fn from(activation: Activation) -> Self {
        match activation {
            Activation::Logistic => Self::Logistic,
            Activation::Relu => Self::Relu,
            Activation::Tanh => Self::Tanh,
        }
    }
}

impl Mlp {
    fn wiring(&self, features: usize) -> Wiring {
        let add = |wiring: Wiring, &units| wiring.dense(units, self.activation.into());
        self.units.iter().fold(Wiring::new(features), add).output()
    }
}

impl Cnn {
    fn wiring(&self, features: usize) -> Wiring {
        let stride = self.stride.max(features.div_ceil(MAX_CONVOLVED_UNITS / self.filters));
        let width = self.width.max(stride);
        Wiring::new(features)
            .convolution(self.filters, width, stride, self.activation.into())
            .output()
    }
}

impl Learn for Mlp {
    fn check(&self) -> Result<(), OutOfRange> {
        let mut ranges =
            vec![Setting::new("the length of units", self.units.len() as f64, 1.0..=4.0)];
        ranges.extend(
            self.units.iter().map(|&units| Setting::new("units", units as f64, 1.0..=128.0)),
        );
        OutOfRange::check(&ranges).and(check_training(self.decay, self.iterations))
    }

    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        train(&self.wiring(data.design().features.len()), data, self.decay, self.iterations, seed)
    }
}

impl Learn for Cnn {
    fn check(&self) -> Result<(), OutOfRange> {
        let sizes = [("filters", self.filters), ("width", self.width), ("stride", self.stride)];
        OutOfRange::check(&sizes.map(|(name, size)| Setting::new(name, size as f64, 1.0..=32.0)))
            .and(check_training(self.decay, self.iterations))
    }

    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        train(&self.wiring(data.design().features.len()), data, self.decay, self.iterations, seed)
    }
}

fn check_training(decay: f64, iterations: usize) -> Result<(), OutOfRange> {
    OutOfRange::check(&[
        Setting::new("decay", decay, 0.0..=1e4),
        Setting::new("iterations", iterations as f64, 1.0..=5000.0),
    ])
}

fn train(
    wiring: &Wiring,
    data: &Data,
    decay: f64,
    iterations: usize,
    seed: u64,
) -> Result<Learnt, Failure> {
    let mut objective = Objective::new(wiring, data, decay);
    let start = wiring.random_parameters(&mut seeded(seed, 0));
    let (end, has_converged) = lbfgs::minimise(|at| objective.evaluate(at), start, iterations);
    if !(end.loss.is_finite() && end.parameters.iter().all(|x| x.abs() <= MAX_WEIGHT)) {
        return Err(Failure::Diverged);
    }
    let shares = [data.prevalence(), 1.0 - data.prevalence()];
    let no_model_loss: f64 = shares.iter().map(|&share| -share * libm::log(share)).sum();
    let doubt = if !has_converged {
        Some(format!("did not converge in {} iterations", grouped(iterations)))
    } else if end.loss > (1.0 - MIN_GAIN) * no_model_loss {
        Some("it gives everyone about the same risk; try less decay".into())
    } else {
        None
    };
    let network = wiring.network(&data.design().features, &end.parameters.to_vec());
    Ok(Learnt::new(Predictor::Network(network), doubt))
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use riskglass_core::Input;
    use riskglass_core::math::random::{RngExt, normal};
    use riskglass_core::math::sigmoid;

    use super::*;
    use crate::data::Sample;

    const FEATURES: usize = 8;
    const DECAY: f64 = 3.0;

    /// The differences are those of the stored network's own loss, so this tests the unrolling too.
    fn assert_gradient_matches_differences(wiring: &Wiring) {
        let (rng, count) = (&mut seeded(1, 0), 700);
        let rows = Array2::from_shape_simple_fn((count, FEATURES), || 3.0 + 2.0 * normal(rng));
        let events: Vec<bool> = rows.column(0).iter().map(|x| x + normal(rng) > 4.0).collect();
        let weights: Vec<f64> = (0..count).map(|_| rng.random_range(0.5..4.0)).collect();
        let everyone: Vec<usize> = (0..count).collect();
        let sample = Sample { rows: &everyone, events: &events, weights: Some(&weights) };
        let data = Data::new(&vec![Input::number("x"); FEATURES], rows.view(), sample).unwrap();
        let loss = |parameters: &[f64]| {
            let network = wiring.network(&data.design().features, parameters);
            let of_row = |row: usize| {
                let risk = sigmoid(network.log_odds(&rows.row(row).to_vec()));
                -weights[row] * libm::log(if events[row] { risk } else { 1.0 - risk })
            };
            let squares: f64 = wiring.connections().map(|at| parameters[at] * parameters[at]).sum();
            ((0..count).map(of_row).sum::<f64>() + DECAY * squares / 2.0)
                / weights.iter().sum::<f64>()
        };

        let parameters = wiring.random_parameters(rng).mapv(|_| 0.6 * normal(rng));
        let point = Objective::new(wiring, &data, DECAY).evaluate(parameters.clone());
        assert!((point.loss - loss(&parameters.to_vec())).abs() < 1e-6);
        for (at, slope) in point.gradient.iter().enumerate() {
            let [below, above] = [-1e-7, 1e-7].map(|nudge| {
                let mut nudged = parameters.to_vec();
                nudged[at] += nudge;
                loss(&nudged)
            });
            assert!((slope - (above - below) / 2e-7).abs() < 1e-6, "parameter {at}");
        }
    }

    #[test]
    fn a_perceptron_s_gradient_matches_finite_differences() {
        for activation in [Activation::Logistic, Activation::Relu, Activation::Tanh] {
            let mlp = Mlp { units: vec![4, 3], activation, ..Mlp::default() };
            assert_gradient_matches_differences(&mlp.wiring(FEATURES));
        }
    }

    #[test]
    fn a_convolution_s_gradient_matches_finite_differences() {
        // The second leaves its last window short, and the third has one short window.
        for (width, stride) in [(3, 1), (3, 2), (12, 1)] {
            let cnn = Cnn { width, stride, ..Cnn::default() };
            assert_gradient_matches_differences(&cnn.wiring(FEATURES));
        }
    }
}
