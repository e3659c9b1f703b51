//! One function of the inputs, both as a formula and as its value in each training row.

use ndarray::{Array1, ArrayView2};
use riskglass_core::predictor::feature::{Feature, transformed};
use riskglass_core::predictor::linear::Linear;

#[derive(Clone)]
pub(super) struct Column {
    pub linear: Linear,
    pub values: Array1<f64>,
    /// Its effect for one standard deviation, as a share of that expected of a straight line.
    pub expected_size: f64,
}

impl Column {
    pub fn constant(value: f64, rows: usize) -> Self {
        Self {
            linear: Linear::constant(value),
            values: Array1::from_elem(rows, value),
            expected_size: 1.0,
        }
    }

    pub fn of(feature: Feature, rows: ArrayView2<f64>) -> Self {
        let values =
            rows.column(feature.input).mapv(|value| transformed(&feature.transforms, value));
        Self { linear: Linear::of(feature), values, expected_size: 1.0 }
    }

    pub fn add_scaled(&mut self, factor: f64, other: &Self) {
        self.linear.add_scaled(factor, &other.linear);
        self.values.scaled_add(factor, &other.values);
    }

    pub fn times(&self, other: &Self) -> Self {
        Self {
            linear: self.linear.times(&other.linear),
            values: &self.values * &other.values,
            expected_size: self.expected_size * other.expected_size,
        }
    }

    pub fn spread(&self) -> f64 {
        self.values.std(0.0)
    }

    /// With a mean of 0 and a variance of 1, less what the `earlier` standardised columns explain.
    /// `None` if nothing is left.
    pub fn standardised(mut self, earlier: &[Self]) -> Option<Self> {
        let (rows, whole) = (self.values.len(), self.spread());
        self.add_scaled(-self.values.mean()?, &Self::constant(1.0, rows));
        for other in earlier {
            self.add_scaled(-self.values.dot(&other.values) / rows as f64, other);
        }
        let left = Some(self.spread()).filter(|&left| left.is_normal() && left > 1e-6 * whole)?;
        let mut scaled = Self { expected_size: self.expected_size, ..Self::constant(0.0, rows) };
        scaled.add_scaled(1.0 / left, &self);
        Some(scaled)
    }
}
