//! Interactions that are products of two shapes: one input strengthens or weakens another's effect.
//!
//! Each takes one coefficient, so a cohort can support several where it could support no table.
//! They are bounded so that together they never reverse a shape, which lets inputs with
//! constraints take part. They are kept only if they improve held-out rows.
//!
//! All fits are one Newton step from the smooth fit.

use ndarray::Array2;
use riskglass_core::math::{ascending, mean, quantile, sorted};
use serde::{Deserialize, Serialize};

use super::folds::Sums;
use super::{Additive, Curve, FOLDS, Inputs, Outcomes};
use crate::linalg::cholesky::Cholesky;
use crate::linalg::columns::padded;

/// The first so many inputs take part, since the work grows with their number to the sixth power.
const MAX_INPUTS: usize = 15;
/// A factor is level for this share of the patients at each end, so that a few cannot set the bound.
const TAIL: f64 = 0.03;
/// One over the variance expected of a product's coefficient, and of the change in a shape's scale.
const PRODUCT_PENALTY: f64 = 6.0;
const SCALE_PENALTY: f64 = 30.0;
/// A shape keeps at least this share of its size.
const MIN_SCALE: f64 = 0.2;
/// The log-likelihood that the products must add to the held-out rows.
const MIN_GAIN: f64 = 2.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Products {
    /// By input: its shape, levelled at the ends and centred.
    pub factors: Vec<Curve>,
    /// Two inputs, and the coefficient of their factors' product.
    pub terms: Vec<([usize; 2], f64)>,
}

/// Up to `most` products, for which it adjusts `smooth`. `scores` are the rows' log-odds so far.
pub(super) fn earned(
    smooth: &mut Additive,
    inputs: Inputs,
    outcomes: &Outcomes,
    scores: &[f32],
    most: usize,
) -> Products {
    let count = smooth.shapes.len().min(MAX_INPUTS);
    if most == 0 || count < 2 {
        return Products::default();
    }
    let effects: Vec<Vec<f64>> =
        (0..count).map(|at| inputs.effects(at, &smooth.shapes[at])).collect();
    let factors: Vec<Curve> =
        (0..count).map(|at| factor(inputs, at, &smooth.shapes[at], &effects[at])).collect();
    let problem = Problem {
        pairs: (0..count)
            .flat_map(|second| (0..second).map(move |first| [first, second]))
            .collect(),
        reaches: factors
            .iter()
            .map(|factor| sorted(factor.heights.iter().copied()))
            .map(|it| [it[0], it[it.len() - 1]])
            .collect(),
    };

    let values: Vec<Vec<f64>> = (0..count).map(|at| inputs.effects(at, &factors[at])).collect();
    let mut columns = vec![padded(outcomes.targets.iter().map(|_| 1.0))];
    columns.extend(effects.iter().map(|effect| padded(effect.iter().copied())));
    let product =
        |&[a, b]: &[usize; 2]| padded(values[a].iter().zip(&values[b]).map(|(a, b)| a * b));
    columns.extend(problem.pairs.iter().map(product));
    let folds: Vec<Sums> =
        (0..FOLDS).map(|fold| Sums::of_fold(&columns, outcomes, scores, fold)).collect();

    let held_out_gain = |fold: usize| {
        let others = Sums::without(&folds, fold);
        folds[fold].gain(&problem.solve(&others, most))
            - folds[fold].gain(&problem.solve(&others, 0))
    };
    if (0..FOLDS).map(held_out_gain).sum::<f64>() <= MIN_GAIN {
        return Products::default();
    }

    let step = problem.solve(&Sums::total(folds.iter()), most);
    smooth.intercept += step[0];
    for (shape, change) in smooth.shapes.iter_mut().zip(&step[1..=count]) {
        shape.heights.iter_mut().for_each(|height| *height *= (1.0 + change).max(MIN_SCALE));
    }
    let terms = problem.pairs.into_iter().zip(step[1 + count..].iter().copied());
    Products { factors, terms: terms.filter(|&(_, coefficient)| coefficient != 0.0).collect() }
}

fn factor(inputs: Inputs, input: usize, shape: &Curve, effects: &[f64]) -> Curve {
    let effects = sorted(effects.iter().copied());
    let [low, high] = [TAIL, 1.0 - TAIL].map(|share| quantile(&effects, share));
    let heights = shape.heights.iter().map(|height| height.clamp(low, high)).collect();
    let mut factor = Curve { knots: shape.knots.clone(), heights };
    let centre = mean(inputs.effects(input, &factor));
    factor.heights.iter_mut().for_each(|height| *height -= centre);
    factor
}

/// Its unknowns are the changes in the intercept and in each shape's scale, and then a coefficient
/// for each pair.
struct Problem {
    pairs: Vec<[usize; 2]>,
    /// By input, its factor's lowest and highest value.
    reaches: Vec<[f64; 2]>,
}

impl Problem {
    fn solve(&self, sums: &Sums, most: usize) -> Vec<f64> {
        let (first_pair, size) = (1 + self.reaches.len(), sums.slopes.len());
        let precision = |size: usize| {
            Cholesky::new(size, |row, column| {
                let penalty = match row {
                    _ if row != column => 0.0,
                    0 => 1e-6,
                    _ if row < first_pair => SCALE_PENALTY,
                    _ => PRODUCT_PENALTY,
                };
                sums.information[[row, column]] + penalty
            })
        };
        let mut step = vec![0.0; size];
        if most > 0 {
            let factor = precision(size);
            step = factor.solve(&sums.slopes.to_vec());
            drop_weakest(&mut step, factor.inverse(), first_pair, most);
            self.bound(&mut step);
        }
        step[..first_pair].fill(0.0);
        let left = (&sums.slopes - sums.falls(&step)).to_vec();
        step[..first_pair].copy_from_slice(&precision(first_pair).solve(&left[..first_pair]));
        step
    }

    /// Shrinks products until, at their worst together, they can only cancel an input's effect.
    fn bound(&self, step: &mut [f64]) {
        let (changes, coefficients) = step[1..].split_at_mut(self.reaches.len());
        let mut worst = vec![0.0; changes.len()];
        for (&[a, b], coefficient) in self.pairs.iter().zip(&*coefficients) {
            for [own, other] in [[a, b], [b, a]] {
                let [low, high] = self.reaches[other];
                worst[own] += f64::max(-coefficient * low, -coefficient * high);
            }
        }
        let room = |input: usize| {
            ((1.0 + changes[input]).max(MIN_SCALE) / worst[input].max(1e-12)).min(1.0)
        };
        for (&[a, b], coefficient) in self.pairs.iter().zip(coefficients) {
            *coefficient *= room(a).min(room(b));
        }
    }
}

/// Sets unknowns from `first` on to 0, the least sure first, until `most` are left. The others
/// adjust to each loss.
fn drop_weakest(step: &mut [f64], mut covariance: Array2<f64>, first: usize, most: usize) {
    let mut left: Vec<usize> = (first..step.len()).collect();
    while left.len() > most {
        let sureness: Vec<f64> =
            left.iter().map(|&at| step[at] * step[at] / covariance[[at, at]]).collect();
        let dropped = left.remove(ascending(&sureness)[0]);
        let (own, lost) = (covariance.row(dropped).to_owned(), step[dropped]);
        for ((value, mut row), shared) in step.iter_mut().zip(covariance.rows_mut()).zip(&own) {
            *value -= shared / own[dropped] * lost;
            row.scaled_add(-shared / own[dropped], &own);
        }
    }
    for at in (first..step.len()).filter(|at| !left.contains(at)) {
        step[at] = 0.0;
    }
}
