//! Some rows of the design as columns of `f32`, and the log loss of scores for them.

use std::ops::Range;

use riskglass_core::engine::activate_all;
use riskglass_core::math::mean;
use riskglass_core::predictor::network::Activation;

use super::Data;
use crate::linalg::columns::{CHUNK, Columns};

/// It is padded to whole chunks with rows of no weight.
pub(crate) struct Batch {
    pub features: Columns,
    /// 1 for an event, and -1 for none.
    pub signs: Vec<f32>,
    /// As multiples of the [`mean_weight`], so that they suit an `f32` whatever their scale.
    pub weights: Vec<f32>,
}

pub(crate) fn mean_weight(data: &Data) -> f64 {
    mean(data.weights.iter().copied())
}

impl Batch {
    /// `unit` is the data's [`mean_weight`].
    pub fn new(data: &Data, rows: Range<usize>, unit: f64) -> Self {
        let (design, height) = (&data.design().values, rows.len().next_multiple_of(CHUNK));
        let mut features = Columns::zeros(design.ncols(), height);
        let (mut signs, mut weights) = (vec![1.0; height], vec![0.0; height]);
        for (position, row) in rows.enumerate() {
            for (column, &x) in features.values.chunks_exact_mut(height).zip(design.row(row)) {
                column[position] = x as f32;
            }
            signs[position] = if data.events[row] { 1.0 } else { -1.0 };
            weights[position] = (data.weights[row] / unit) as f32;
        }
        Self { features, signs, weights }
    }

    pub fn height(&self) -> usize {
        self.signs.len()
    }

    /// The chance that each row's log-odds gives to the outcome that it did not have.
    pub fn misses(&self, scores: &[f32]) -> Vec<f32> {
        let mut misses: Vec<f32> = scores.iter().zip(&self.signs).map(|(x, y)| -x * y).collect();
        activate_all(Activation::Logistic, &mut misses);
        misses
    }

    /// The derivative of the loss by each row's log-odds.
    pub fn slopes(&self, misses: &[f32]) -> Vec<f32> {
        let rows = misses.iter().zip(&self.signs).zip(&self.weights);
        rows.map(|((miss, sign), weight)| -miss * sign * weight).collect()
    }

    pub fn loss(&self, scores: &[f32], misses: &[f32]) -> f64 {
        // -ln(1 - miss), in a form that stays exact as the miss nears 1.
        let loss = |row: usize| {
            let (against, miss) = (-scores[row] * self.signs[row], misses[row]);
            f64::from(self.weights[row] * (against.max(0.0) - libm::logf(miss.max(1.0 - miss))))
        };
        (0..self.height()).map(loss).sum()
    }
}
