//! A network's loss and its gradient, summed over batches that are small enough to stay in cache.

use ndarray::Array1;
use riskglass_core::engine::activate_all;
use riskglass_core::predictor::network::Activation;

use super::lbfgs::Point;
use super::wiring::Wiring;
use crate::data::Data;
use crate::data::batch::{Batch, mean_weight};
use crate::linalg::columns::{Columns, add_scaled, dot};

const BATCH_ROWS: usize = 512;

pub(super) struct Objective<'a> {
    batches: Vec<Batch>,
    rows: f64,
    /// On the scale of the batches' weights.
    decay: f64,
    pass: Pass<'a>,
}

/// What one batch leaves in each layer's units.
struct Pass<'a> {
    wiring: &'a Wiring,
    values: Vec<Columns>,
    /// The derivatives of the loss by those values.
    slopes: Vec<Columns>,
}

impl<'a> Objective<'a> {
    pub fn new(wiring: &'a Wiring, data: &Data, decay: f64) -> Self {
        let (rows, unit) = (data.events.len(), mean_weight(data));
        let batch = |start| Batch::new(data, start..rows.min(start + BATCH_ROWS), unit);
        let empty = || wiring.layers.iter().map(|_| Columns::default()).collect();
        Self {
            batches: (0..rows).step_by(BATCH_ROWS).map(batch).collect(),
            rows: rows as f64,
            decay: decay / unit,
            pass: Pass { wiring, values: empty(), slopes: empty() },
        }
    }

    pub fn evaluate(&mut self, parameters: Array1<f64>) -> Point {
        let (at, mut loss, mut gradient) = (parameters.to_vec(), 0.0, vec![0.0; parameters.len()]);
        for batch in &self.batches {
            loss += self.pass.forward(batch, &at);
            self.pass.backward(batch, &at, &mut gradient);
        }
        for connection in self.pass.wiring.connections() {
            loss += self.decay * at[connection] * at[connection] / 2.0;
            gradient[connection] += self.decay * at[connection];
        }
        Point { parameters, loss: loss / self.rows, gradient: Array1::from(gradient) / self.rows }
    }
}

impl Pass<'_> {
    /// Returns the loss, and leaves its slopes in the output unit.
    fn forward(&mut self, batch: &Batch, parameters: &[f64]) -> f64 {
        let mut sources = &batch.features;
        for ((layer, values), slopes) in
            self.wiring.layers.iter().zip(&mut self.values).zip(&mut self.slopes)
        {
            values.reset(layer.units.len(), batch.height());
            slopes.reset(layer.units.len(), batch.height());
            for (index, unit) in layer.units.iter().enumerate() {
                values[index].fill(parameters[unit.bias] as f32);
                sources.add_to(&mut values[index], unit.weights(parameters));
            }
            activate_all(layer.activation, &mut values.values);
            sources = values;
        }
        let (scores, misses) = (&sources[0], batch.misses(&sources[0]));
        self.slopes[self.wiring.layers.len() - 1].values = batch.slopes(&misses);
        batch.loss(scores, &misses)
    }

    fn backward(&mut self, batch: &Batch, parameters: &[f64], gradient: &mut [f64]) {
        for (depth, layer) in self.wiring.layers.iter().enumerate().rev() {
            let (earlier, own) = self.slopes.split_at_mut(depth);
            let (slopes, sources) =
                (&mut own[0], self.values[..depth].last().unwrap_or(&batch.features));
            deactivate(layer.activation, &self.values[depth].values, &mut slopes.values);
            for (index, unit) in layer.units.iter().enumerate() {
                let (slopes, gradient) = (&slopes[index], &mut gradient[unit.bias..]);
                gradient[0] += dot(slopes, &[1.0; BATCH_ROWS]);
                sources.dots(unit.window.clone(), slopes, |at, slope| gradient[1 + at] += slope);
                if let Some(earlier) = earlier.last_mut() {
                    for (source, weight) in unit.weights(parameters) {
                        add_scaled(&mut earlier[source], weight, slopes);
                    }
                }
            }
        }
    }
}

/// Turns slopes by the units' values into slopes by their sums.
fn deactivate(activation: Activation, values: &[f32], slopes: &mut [f32]) {
    let pairs = slopes.iter_mut().zip(values);
    match activation {
        Activation::Identity => {}
        Activation::Relu => pairs.for_each(|(slope, &y)| *slope *= f32::from(y > 0.0)),
        Activation::Tanh => pairs.for_each(|(slope, y)| *slope *= 1.0 - y * y),
        Activation::Logistic => pairs.for_each(|(slope, y)| *slope *= y * (1.0 - y)),
    }
}
