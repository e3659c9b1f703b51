//! What the blanks of training rows might have been, drawn given the rest of each row.
//!
//! A learner that is shown one fill value learns that it means "not measured", and then gives that
//! meaning to a patient who has that value. Draws leave no such mark. They come from the Gaussian
//! copula of [`Joint`], and the outcome takes no part. A drawn number is one that some patient
//! has, so that drawn rows do not gather at values of their own.

use ndarray::{Array2, ArrayView1, ArrayView2};
use riskglass_core::Input;
use riskglass_core::math::random::{Rng, RngExt, normal, seeded};
use riskglass_core::math::{mean, normal_cdf, quantile, sorted};
use riskglass_core::model::joint::{Joint, Latent};

use crate::linalg::cholesky::Cholesky;

/// For each blank. They come in opposite pairs, so that their mean has little noise.
pub const DRAWS: usize = 8;
/// The most blanks of one row that are drawn jointly, which takes their number cubed.
const MAX_TOGETHER: usize = 64;

pub struct Blanks {
    /// By input, then by ascending row.
    by_input: Vec<Vec<Blank>>,
}

#[derive(Clone)]
pub struct Blank {
    pub row: usize,
    /// The draws at one index belong together across a row.
    pub draws: [f64; DRAWS],
}

impl Blanks {
    /// Every input has a value in some row.
    pub fn draw(inputs: &[Input], rows: ArrayView2<f64>, seed: u64) -> Self {
        let mut by_input = vec![Vec::new(); inputs.len()];
        if rows.iter().any(|value| value.is_nan()) {
            let (copula, rng) = (Copula::new(inputs, rows), &mut seeded(seed, 0));
            for (row, values) in rows.rows().into_iter().enumerate() {
                for (input, draws) in copula.draw(values, rng) {
                    by_input[input].push(Blank { row, draws });
                }
            }
        }
        Self { by_input }
    }

    pub fn of(&self, input: usize) -> &[Blank] {
        &self.by_input[input]
    }

    /// One completion, with a draw picked at random for each of `row_count` rows: the row, input
    /// and value of every blank.
    pub fn pick(
        &self,
        row_count: usize,
        rng: &mut Rng,
    ) -> impl Iterator<Item = (usize, usize, f64)> + use<'_> {
        let picks: Vec<u8> = (0..row_count).map(|_| rng.random_range(0..DRAWS as u8)).collect();
        let cells = self.by_input.iter().enumerate();
        let cells =
            cells.flat_map(|(input, blanks)| blanks.iter().map(move |blank| (input, blank)));
        cells.map(move |(input, Blank { row, draws })| {
            (*row, input, draws[usize::from(picks[*row])])
        })
    }

    /// `rows`, with each blank at its first draw.
    pub fn completed(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        self.filled(rows, |_, draws| draws[0])
    }

    /// `rows`, with each blank number at the mean of its draws. A straight line cannot single that
    /// value out, and the noise of one draw would flatten it.
    pub fn expected(&self, inputs: &[Input], rows: ArrayView2<f64>) -> Array2<f64> {
        self.filled(rows, |input, draws| {
            inputs[input].as_number().map_or(draws[0], |_| mean(draws))
        })
    }

    fn filled(
        &self,
        rows: ArrayView2<f64>,
        fill: impl Fn(usize, [f64; DRAWS]) -> f64,
    ) -> Array2<f64> {
        let mut rows = rows.to_owned();
        for (input, blanks) in self.by_input.iter().enumerate() {
            for blank in blanks {
                rows[[blank.row, input]] = fill(input, blank.draws);
            }
        }
        rows
    }
}

struct Copula {
    latents: Vec<Latent>,
    /// The inverse covariance of the latents' noisy measures.
    precision: Array2<f64>,
    /// A number's sorted values. A category has none.
    present: Vec<Option<Vec<f64>>>,
}

impl Copula {
    fn new(inputs: &[Input], rows: ArrayView2<f64>) -> Self {
        let Joint { marginals, correlation } = Joint::fit(inputs, rows, &vec![0.0; rows.nrows()]);
        let latents: Vec<Latent> = marginals.iter().map(|steps| Latent::new(steps)).collect();
        let covariance = |a: usize, b: usize| {
            // An input of one step has no reliability, and no correlation either.
            if a == b {
                1.0 / latents[a].reliability.max(1e-6)
            } else {
                correlation[a * inputs.len() + b]
            }
        };
        let present = |(input, column): (&Input, ArrayView1<f64>)| {
            input.as_number().map(|_| sorted(column.iter().copied()))
        };
        Self {
            precision: Cholesky::new(inputs.len(), covariance).inverse(),
            present: inputs.iter().zip(rows.columns()).map(present).collect(),
            latents,
        }
    }

    /// Each blank input of `row`, with its draws.
    fn draw(&self, row: ArrayView1<f64>, rng: &mut Rng) -> Vec<(usize, [f64; DRAWS])> {
        let blanks: Vec<usize> = (0..row.len()).filter(|&input| row[input].is_nan()).collect();
        let mut drawn = Vec::with_capacity(blanks.len());
        if blanks.is_empty() {
            return drawn;
        }
        let mut measures = ndarray::Array1::from_shape_fn(row.len(), |input| {
            self.latents[input].measure(row[input]).unwrap_or(0.0)
        });
        for group in blanks.chunks(MAX_TOGETHER) {
            let factor = Cholesky::new(group.len(), |a, b| self.precision[[group[a], group[b]]]);
            let pull = |&input: &usize| -self.precision.row(input).dot(&measures);
            let means = factor.solve(&group.iter().map(pull).collect::<Vec<_>>());
            let noises: [Vec<f64>; DRAWS / 2] = std::array::from_fn(|_| {
                factor.solve_upper(group.iter().map(|_| normal(rng)).collect())
            });
            for (at, &input) in group.iter().enumerate() {
                measures[input] = means[at];
                let draw = |draw: usize| {
                    let sign = if draw.is_multiple_of(2) { 1.0 } else { -1.0 };
                    self.value(input, means[at] + sign * noises[draw / 2][at])
                };
                drawn.push((input, std::array::from_fn(draw)));
            }
        }
        drawn
    }

    fn value(&self, input: usize, measure: f64) -> f64 {
        let latent = &self.latents[input];
        let normal = measure * latent.reliability.max(1e-6).sqrt();
        match &self.present[input] {
            Some(values) => quantile(values, normal_cdf(normal)),
            None => latent.value(normal),
        }
    }
}
