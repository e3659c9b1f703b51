//! Draws of a row's blanks from the inputs' joint distribution.

use linfa_linalg::cholesky::Cholesky;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};

use super::joint::{Joint, Latent};
use crate::input::BLANK;
use crate::math::normal_quantile;
use crate::math::random::{SliceRandom, seeded};

/// Ways in which a row's blanks might turn out.
pub struct Draws<'a> {
    pub count: usize,
    pub blanks: Vec<DrawnBlank<'a>>,
}

pub struct DrawnBlank<'a> {
    pub input: usize,
    /// Those that it can take.
    pub values: &'a [f64],
    /// By draw, an index into `values`.
    pub picks: Vec<usize>,
}

impl DrawnBlank<'_> {
    /// By draw.
    pub fn drawn(&self) -> impl Iterator<Item = f64> {
        self.picks.iter().map(|&pick| self.values[pick])
    }
}

impl Draws<'_> {
    /// `row` as the first `count` draws complete it, end to end.
    pub fn completed(&self, row: &[f64], count: usize) -> Vec<f64> {
        let mut cells = row.repeat(count.min(self.count));
        for blank in &self.blanks {
            for (row, value) in cells.chunks_exact_mut(row.len()).zip(blank.drawn()) {
                row[blank.input] = value;
            }
        }
        cells
    }
}

/// Draws from a [`Joint`]. The same row always gets the same draws.
pub struct Sampler {
    latents: Vec<Latent>,
    correlation: Array2<f64>,
    /// Standard normals, a row per input, each row evenly spread (a Latin hypercube).
    normals: Array2<f64>,
}

impl Sampler {
    /// `None` unless the correlation is a symmetric positive definite matrix of the right size.
    pub fn new(joint: &Joint, draws: usize) -> Option<Self> {
        let inputs = joint.marginals.len();
        let stored = ArrayView2::from_shape((inputs, inputs), &joint.correlation).ok()?;
        let correlation = (&stored + &stored.t()) / 2.0;
        // The margin lets every reordered part of the matrix be factorised too.
        (&correlation - Array2::<f64>::eye(inputs) * 1e-6).cholesky().ok()?;

        let mut spread: Vec<f64> =
            (0..draws).map(|i| normal_quantile((i as f64 + 0.5) / draws as f64)).collect();
        let mut normals = Array2::zeros((inputs, draws));
        let mut rng = seeded(0, 0);
        for mut row in normals.rows_mut() {
            spread.shuffle(&mut rng);
            row.assign(&ndarray::aview1(&spread));
        }
        let latents = joint.marginals.iter().map(|steps| Latent::new(steps)).collect();
        Some(Self { latents, correlation, normals })
    }

    /// Values for the blanks of `row`, given the rest of it.
    pub fn draw(&self, row: &[f64]) -> Draws<'_> {
        let blanks: Vec<usize> = (0..row.len()).filter(|&input| row[input].is_nan()).collect();
        let (mut order, measured): (Vec<usize>, Vec<f64>) = (0..row.len())
            .filter_map(|input| Some((input, self.latents[input].measure(row[input])?)))
            .unzip();
        let known = order.len();
        order.extend(&blanks);
        let covariance = Array2::from_shape_fn((order.len(), order.len()), |(i, j)| {
            let noise = if i == j && i < known {
                1.0 / self.latents[order[i]].reliability - 1.0
            } else {
                0.0
            };
            self.correlation[[order[i], order[j]]] + noise.max(0.0)
        });
        // With the known inputs first, the factor's lower rows hold the conditional distribution.
        let factor = covariance.cholesky().expect("`new` checked the matrix");
        let mut whitened = Array1::zeros(known);
        for i in 0..known {
            whitened[i] =
                (measured[i] - factor.slice(s![i, ..known]).dot(&whitened)) / factor[[i, i]];
        }
        let means = factor.slice(s![known.., ..known]).dot(&whitened);
        let spread =
            factor.slice(s![known.., known..]).dot(&self.normals.slice(s![..blanks.len(), ..]));
        let drawn = |((input, mean), spread): ((usize, f64), ArrayView1<f64>)| {
            let latent = &self.latents[input];
            let picks = spread.iter().map(|offset| latent.step(mean + offset)).collect();
            DrawnBlank { input, values: &latent.values, picks }
        };
        let blanks = blanks.into_iter().zip(means).zip(spread.rows()).map(drawn).collect();
        Draws { count: self.normals.ncols(), blanks }
    }

    /// The first `count` draws of whole rows.
    pub fn patients(&self, count: usize) -> Vec<Vec<f64>> {
        let unknown = vec![BLANK; self.latents.len()];
        let cells = self.draw(&unknown).completed(&unknown, count);
        cells.chunks_exact(unknown.len()).map(<[f64]>::to_vec).collect()
    }

    /// How far a value lies from the input's typical one, on the scale of its normal.
    pub fn standardise(&self, input: usize, value: f64) -> f64 {
        let latent = &self.latents[input];
        latent.measure(value).map_or(0.0, |measured| measured * latent.reliability)
    }
}
