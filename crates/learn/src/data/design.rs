//! Inputs as standardised numbers, for the learners that add, multiply or measure distances.

use ndarray::{Array1, Array2, ArrayView1, Axis, aview1, azip};
use riskglass_core::predictor::ebm::Bins;
use riskglass_core::predictor::feature::{Feature, Transform, transformed};
use riskglass_core::{Input, Kind};

use super::Data;

/// A feature for each number, for each category of two levels, and for each level of any other
/// category. Each has a weighted mean of 0 and variance of 1. Constant ones are left out.
pub struct Design {
    pub features: Vec<Feature>,
    /// A row per row of the data and a column per feature, in row-major order.
    pub values: Array2<f64>,
}

impl Design {
    pub(crate) fn new(data: &Data) -> Self {
        let rows = || data.rows.rows().into_iter();
        let value = |feature: &Feature, row: ArrayView1<f64>| {
            transformed(&feature.transforms, row[feature.input])
        };
        let varies = |feature: &Feature| {
            let first = value(feature, data.rows.row(0));
            rows().any(|row| value(feature, row) != first)
        };
        let of_input = |(input, about): (usize, &Input)| {
            encodings(&about.kind).into_iter().map(move |transforms| Feature { input, transforms })
        };
        let mut features: Vec<Feature> =
            data.inputs.iter().enumerate().flat_map(of_input).filter(varies).collect();
        let mut values = Array2::zeros((data.events.len(), features.len()));
        for (mut values, row) in values.rows_mut().into_iter().zip(rows()) {
            values.iter_mut().zip(&features).for_each(|(x, feature)| *x = value(feature, row));
        }

        let shares = &aview1(&data.weights) / data.weights.iter().sum::<f64>();
        let (means, spreads) = standardise(&mut values, &shares);
        for (feature, (mean, &spread)) in features.iter_mut().zip(means.iter().zip(&spreads)) {
            feature.transforms.extend([Transform::Add(-mean), Transform::Divide(spread)]);
        }
        // Only values at the very ends of an f64's range fail this.
        let usable: Vec<usize> = (0..features.len()).filter(|&f| spreads[f].is_normal()).collect();
        if usable.len() < features.len() {
            features = usable.iter().map(|&feature| features[feature].clone()).collect();
            values = values.select(Axis(1), &usable).as_standard_layout().into_owned();
        }
        Self { features, values }
    }
}

/// Returns the mean and standard deviation that each column had. `shares` add up to 1.
fn standardise(values: &mut Array2<f64>, shares: &Array1<f64>) -> (Array1<f64>, Array1<f64>) {
    let [mut means, mut reaches, mut squares] = [(); 3].map(|()| Array1::zeros(values.ncols()));
    for (row, &share) in values.rows().into_iter().zip(shares) {
        means.scaled_add(share, &row);
        reaches.zip_mut_with(&row, |reach, x| *reach = x.abs().max(*reach));
    }
    *values -= &means;
    // Squares are taken of shares of the largest value, so that they cannot overflow.
    for (row, share) in values.rows().into_iter().zip(shares) {
        azip!((square in &mut squares, x in row, reach in &reaches) {
            *square += share * (x / reach) * (x / reach);
        });
    }
    let spreads = squares.sqrt() * reaches;
    *values /= &spreads;
    (means, spreads)
}

fn encodings(kind: &Kind) -> Vec<Vec<Transform>> {
    let levels = match kind {
        Kind::Category(category) if category.levels.len() > 2 => category.levels.len(),
        _ => return vec![Vec::new()],
    };
    let indicator = |level| {
        let values = (0..levels).map(|other| f64::from(other == level)).collect();
        vec![Transform::Lookup(Bins::Levels(levels), values)]
    };
    (0..levels).map(indicator).collect()
}
