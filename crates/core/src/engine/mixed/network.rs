//! A network's log-odds for 64 coalitions at a time, in SIMD lanes.
//!
//! Against one background row, the first layer is linear in the coalition's bits. So it is restated
//! as a layer over those, and no row is ever assembled.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};

use crate::engine::coalitions::Coalitions;
use crate::math::simd::{BLOCK, Block, LANES, sigmoids, store};
use crate::predictor::feature::differing_inputs;
use crate::predictor::network::{Activation, Layer, Network};

pub(super) fn scores(
    network: &Network,
    patient: &[f64],
    row: &[f64],
    coalitions: &Coalitions,
) -> Vec<f64> {
    let players = differing_inputs(&network.features, patient, row);
    let first = over_bits(network, &players, patient, row);
    let layers: Vec<Single> =
        [&first].into_iter().chain(&network.layers[1..]).map(single).collect();
    let (mut sources, mut units, mut scores) = (Vec::new(), Vec::new(), Vec::new());
    for word in 0..coalitions.count().div_ceil(BLOCK) {
        let bits = |&input: &usize| {
            let held = coalitions.holding(input)[word];
            std::array::from_fn(|coalition| f32::from((held >> coalition) as u8 & 1))
        };
        sources.clear();
        sources.extend(players.iter().map(bits));
        for layer in &layers {
            apply(layer, &sources, &mut units);
            std::mem::swap(&mut sources, &mut units);
        }
        scores.extend(sources[0].map(f64::from));
    }
    scores.truncate(coalitions.count());
    scores
}

/// The first layer, as one whose sources say which `players` are taken from the patient.
fn over_bits(network: &Network, players: &[usize], patient: &[f64], row: &[f64]) -> Layer {
    let (first, from, to) =
        (&network.layers[0], network.feature_values(row), network.feature_values(patient));
    let mut weights = vec![vec![0.0; players.len()]; first.biases.len()];
    for (index, feature) in network.features.iter().enumerate() {
        let Ok(player) = players.binary_search(&feature.input) else { continue };
        for (unit, own) in weights.iter_mut().zip(&first.weights) {
            unit[player] += own[index] * (to[index] - from[index]);
        }
    }
    Layer { weights, biases: first.sums(&from).collect(), activation: first.activation }
}

/// A layer in `f32`: each unit's bias and weights, and their activation.
type Single = (Vec<(f32, Vec<f32>)>, Activation);

fn single(layer: &Layer) -> Single {
    let unit = |(&bias, weights): (&f64, &Vec<f64>)| {
        (bias as f32, weights.iter().map(|&weight| weight as f32).collect())
    };
    (layer.biases.iter().zip(&layer.weights).map(unit).collect(), layer.activation)
}

#[inline(never)]
fn apply((units, activation): &Single, sources: &[Block], results: &mut Vec<Block>) {
    results.resize(units.len(), [0.0; BLOCK]);
    dispatch!(Level::new(), simd => {
        for ((bias, weights), result) in units.iter().zip(results.iter_mut()) {
            let mut sums = [f32x8::splat(simd, *bias); BLOCK / LANES];
            for (&weight, source) in weights.iter().zip(sources) {
                for (sum, lanes) in sums.iter_mut().zip(source.as_chunks::<LANES>().0) {
                    *sum += f32x8::from_slice(simd, lanes) * weight;
                }
            }
            store(sums, result);
        }
    });
    activate_all(*activation, results.as_flattened_mut());
}

/// Applies an activation in place, with the same bits on every target. The length is a multiple of 8.
pub fn activate_all(activation: Activation, values: &mut [f32]) {
    dispatch!(Level::new(), simd => for lanes in values.as_chunks_mut::<LANES>().0 {
        activate(activation, f32x8::from_slice(simd, lanes)).store_slice(lanes);
    });
}

#[inline(always)]
fn activate<S: Simd>(activation: Activation, x: f32x8<S>) -> f32x8<S> {
    match activation {
        Activation::Identity => x,
        // A negative float's bits are a negative integer, whose maximum is quicker in wasm.
        Activation::Relu => x.bitcast::<i32x8<S>>().max(0).bitcast(),
        Activation::Logistic => sigmoids(x)[0],
        Activation::Tanh => {
            let [rising, falling] = sigmoids(x + x);
            rising - falling
        }
    }
}
