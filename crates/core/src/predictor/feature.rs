//! A number derived from one input, as linear models and networks take them: scaled, imputed,
//! one level of a category, a logarithm.

use serde::{Deserialize, Serialize};

use super::ebm::Bins;
use crate::input::BLANK;
use crate::math::distinct;

/// Features are held within this, so that no sum or product of them overflows.
const MAX_VALUE: f64 = 1e15;
/// The same for the weights that multiply them.
pub const MAX_WEIGHT: f64 = 1e9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    pub input: usize,
    /// Applied in order.
    pub transforms: Vec<Transform>,
}

/// A blank stays blank, unless a transform says otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Transform {
    Add(f64),
    Multiply(f64),
    Divide(f64),
    Power(f64),
    /// The natural logarithm.
    Log,
    Exp,
    AtLeast(f64),
    AtMost(f64),
    /// Rounds to an `f32`, for models that were fitted on those.
    Single,
    Truncate,
    /// Gives a blank this value.
    Impute(f64),
    /// Replaces the first value by the second.
    Replace(f64, f64),
    /// A value for each bin, and perhaps one more for a blank.
    Lookup(Bins, Vec<f64>),
}

impl Transform {
    pub fn apply(&self, x: f64) -> f64 {
        match *self {
            Self::Add(term) => x + term,
            Self::Multiply(factor) => x * factor,
            Self::Divide(divisor) => x / divisor,
            Self::Power(exponent) => libm::pow(x, exponent),
            Self::Log => libm::log(x),
            Self::Exp => libm::exp(x),
            Self::AtLeast(low) if x < low => low,
            Self::AtMost(high) if x > high => high,
            Self::Single => f64::from(x as f32),
            Self::Truncate => x.trunc(),
            Self::Impute(value) if x.is_nan() => value,
            Self::Replace(old, new) if x == old => new,
            Self::AtLeast(_) | Self::AtMost(_) | Self::Impute(_) | Self::Replace(..) => x,
            Self::Lookup(ref bins, ref values) => values.get(bins.bin(x)).copied().unwrap_or(BLANK),
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        match *self {
            Self::Add(x) | Self::Multiply(x) | Self::Power(x) | Self::Impute(x) => x.is_finite(),
            Self::AtLeast(x) | Self::AtMost(x) | Self::Replace(_, x) => !x.is_nan(),
            Self::Divide(x) => x.is_normal(),
            Self::Log | Self::Exp | Self::Single | Self::Truncate => true,
            Self::Lookup(ref bins, ref values) => {
                bins.is_sound()
                    && (bins.count()..=bins.count() + 1).contains(&values.len())
                    && values.iter().all(|value| value.is_finite())
            }
        }
    }
}

/// What `transforms` make of `x`. It may be blank or infinite.
pub fn transformed(transforms: &[Transform], x: f64) -> f64 {
    transforms.iter().fold(x, |x, transform| transform.apply(x))
}

/// The inputs on which the features can tell two rows apart, ascending.
pub(crate) fn differing_inputs(features: &[Feature], a: &[f64], b: &[f64]) -> Vec<usize> {
    let differing = features.iter().filter(|feature| feature.value(a) != feature.value(b));
    distinct(differing.map(|feature| feature.input))
}

impl Feature {
    /// Always finite. Where the transforms are not defined, it is 0.
    pub fn value(&self, row: &[f64]) -> f64 {
        match transformed(&self.transforms, row[self.input]) {
            undefined if undefined.is_nan() => 0.0,
            value => value.clamp(-MAX_VALUE, MAX_VALUE),
        }
    }

    pub(crate) fn takes_blank(&self) -> bool {
        !transformed(&self.transforms, BLANK).is_nan()
    }

    pub(crate) fn is_sound(&self, input_count: usize) -> bool {
        self.input < input_count && self.transforms.iter().all(Transform::is_sound)
    }
}
