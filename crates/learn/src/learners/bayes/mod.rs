//! Naive Bayes, which takes the inputs to be independent within each class:
//!
//! log-odds = ln(events / non-events) + Σ ln(p(input | event) / p(input | no event)).
//!
//! A number has a normal density, as in scikit-learn's `GaussianNB`, or a [`kernel`] density (John
//! and Langley, UAI 1995). Unlike there, a category or a number of two values is counted, as in
//! `CategoricalNB`: a density on a rare 0/1 input would drown all the others. So would that of
//! a number that never varies within a class, which takes the variance of both classes instead.

mod kernel;

use ndarray::ArrayView1;
use riskglass_core::math::binning::cut_between;
use riskglass_core::predictor::ebm::Bins;
use riskglass_core::predictor::feature::{Feature, Transform};
use riskglass_core::predictor::linear::{Linear, Product};
use riskglass_core::{Kind, Predictor};
use serde::{Deserialize, Serialize};

use super::interface::{Learn, Learnt};
use crate::data::Data;
use crate::error::{Failure, OutOfRange, Setting};
pub use kernel::Kernel;

/// A standardised variance that is no more than rounding error.
const NO_SPREAD: f64 = 1e-9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gaussian {
    /// The share of a number's variance that is added to its variance within each class.
    pub smoothing: f64,
    /// Patients added to each level of a counted input, in each class.
    pub laplace: f64,
}

impl Default for Gaussian {
    fn default() -> Self {
        Self { smoothing: 1e-9, laplace: 1.0 }
    }
}

impl Learn for Gaussian {
    fn check(&self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            Setting::new("smoothing", self.smoothing, 0.0..=100.0),
            laplace_range(self.laplace),
        ])
    }

    fn fit(&self, data: &Data, _: u64) -> Result<Learnt, Failure> {
        fit(data, self.laplace, |feature, values, linear| {
            // A class's log density is -½ (ln variance + (value - mean)² / variance).
            for (half, (mean, variance)) in [0.5, -0.5].into_iter().zip(moments(data, values)) {
                let (mut square, variance) = (feature.clone(), variance + self.smoothing);
                square.transforms.extend([Transform::Add(-mean), Transform::Power(2.0)]);
                linear.intercept += half * libm::log(variance);
                linear.terms.push(Product { coefficient: half / variance, factors: vec![square] });
            }
        })
    }
}

fn laplace_range(laplace: f64) -> Setting {
    Setting::new("laplace", laplace, 0.0..=1000.0)
}

/// `add_density` is given each feature that is not counted, with its values.
fn fit(
    data: &Data,
    laplace: f64,
    add_density: impl Fn(&Feature, ArrayView1<f64>, &mut Linear),
) -> Result<Learnt, Failure> {
    let ([without, with], design) = (data.class_weights().map(libm::log), data.design());
    let mut linear = Linear { intercept: with - without, terms: Vec::new() };
    let mut features: Vec<_> = design.features.iter().zip(design.values.columns()).collect();
    features.dedup_by_key(|(feature, _)| feature.input);
    for (feature, values) in features {
        match levels(data, feature.input) {
            Some(bins) => linear.terms.push(counted(data, feature.input, bins, laplace)),
            None => add_density(feature, values, &mut linear),
        }
    }
    Ok(Predictor::Linear(linear).into())
}

/// The bins of an input that is counted. The input must vary.
fn levels(data: &Data, input: usize) -> Option<Bins> {
    if let Kind::Category(category) = &data.inputs[input].kind {
        return Some(Bins::Levels(category.levels.len()));
    }
    let values = data.rows.column(input);
    let mut others = values.iter().filter(|&&x| x != values[0]);
    let other = *others.next()?;
    let (low, high) = (other.min(values[0]), other.max(values[0]));
    others.all(|&x| x == other).then(|| Bins::Cuts(vec![cut_between(low, high)]))
}

fn counted(data: &Data, input: usize, bins: Bins, laplace: f64) -> Product {
    let mut counts = [(); 2].map(|()| vec![0.0; bins.count()]);
    for (&value, (class, weight)) in data.rows.column(input).iter().zip(classes(data)) {
        counts[class][bins.bin(value)] += weight;
    }
    // With no smoothing, a level that one class lacks would decide alone.
    table(input, bins, counts, |count, share| if count + laplace > 0.0 { laplace } else { share })
}

/// The term for an input, from each class's weight in each bin. `extra` says what to add to such a
/// weight, given it and the bin's share of both classes. A bin that holds no one tells nothing.
fn table(
    input: usize,
    bins: Bins,
    counts: [Vec<f64>; 2],
    extra: impl Fn(f64, f64) -> f64,
) -> Product {
    let pooled: Vec<f64> = counts[0].iter().zip(&counts[1]).map(|(a, b)| a + b).collect();
    let everyone: f64 = pooled.iter().sum();
    let [without, with] = counts.map(|mut counts| {
        for (count, pooled) in counts.iter_mut().zip(&pooled).filter(|(_, pooled)| **pooled > 0.0) {
            *count += extra(*count, pooled / everyone);
        }
        let total: f64 = counts.iter().sum();
        counts.into_iter().map(move |count| libm::log(count) - libm::log(total))
    });
    let ratio = |((with, without), &pooled)| if pooled > 0.0 { with - without } else { 0.0 };
    let transforms =
        vec![Transform::Lookup(bins, with.zip(without).zip(&pooled).map(ratio).collect())];
    Product { coefficient: 1.0, factors: vec![Feature { input, transforms }] }
}

/// Each row's class, 1 for an event, and its weight.
fn classes(data: &Data) -> impl Iterator<Item = (usize, f64)> {
    data.events.iter().map(|&event| usize::from(event)).zip(data.weights.iter().copied())
}

/// The weighted mean and variance of standardised values, in each class. A class with no spread
/// takes that of both.
fn moments(data: &Data, values: ArrayView1<f64>) -> [(f64, f64); 2] {
    let mut sums = [[0.0; 3]; 2];
    for (x, (class, weight)) in values.iter().zip(classes(data)) {
        let [count, sum, squares] = sums[class];
        sums[class] = [count + weight, sum + weight * x, squares + weight * x * x];
    }
    sums.map(|[count, sum, squares]| {
        let mean = sum / count;
        let variance = squares / count - mean * mean;
        (mean, if variance > NO_SPREAD { variance } else { 1.0 })
    })
}
