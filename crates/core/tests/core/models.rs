//! Random models, and what they mean by definition.

use ndarray::Array2;
use riskglass_core::math::random::{Rng, RngExt, SliceRandom, normal};
use riskglass_core::math::{logit, mean, sigmoid};
use riskglass_core::model::joint::Joint;
use riskglass_core::model::sampler::{DrawnBlank, Draws};
use riskglass_core::predictor::ebm::{Axis, Bins, Ebm, Term};
use riskglass_core::{Card, Combine, Input, Model, Platt, Predictor, Scale};

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub inputs: usize,
    pub members: usize,
    pub combine: Combine,
    /// The most inputs in a member's own term.
    pub order: usize,
    /// How far members stray from what they have in common. Small values exercise the pruning.
    pub disagreement: f64,
}

pub fn row(inputs: usize, rng: &mut Rng) -> Vec<f64> {
    (0..inputs).map(|_| normal(rng)).collect()
}

/// For each of two inputs, its value in each draw.
pub fn two_draws(blanks: [(usize, &[f64; 2]); 2]) -> Draws<'_> {
    let blanks = blanks.map(|(input, values)| DrawnBlank { input, values, picks: vec![0, 1] });
    Draws { count: 2, blanks: blanks.into() }
}

pub fn term(inputs: &[usize], size: f64, rng: &mut Rng) -> Term {
    let axis = |&input: &usize| Axis {
        input,
        bins: Bins::Cuts(vec![-1.0, -0.5, 0.0, 0.5, 1.0]),
        blank_bin: false,
    };
    let axes: Vec<Axis> = inputs.iter().map(axis).collect();
    let cells = axes.iter().map(Axis::bin_count).product();
    Term { axes, scores: (0..cells).map(|_| size * normal(rng)).collect() }
}

pub fn members(shape: Shape, rng: &mut Rng) -> Vec<Ebm> {
    let common: Vec<Term> = (0..shape.inputs).map(|input| term(&[input], 0.5, rng)).collect();
    // Pairs that every member ends in are laid out apart from the others.
    let shared_count = if shape.order <= 2 { rng.random_range(0..shape.inputs) } else { 0 };
    let shared: Vec<Term> = (0..shared_count)
        .map(|input| term(&[input, rng.random_range(input + 1..shape.inputs)], 0.3, rng))
        .collect();
    let member = |_| {
        let mut terms = common.clone();
        terms.extend((0..shape.inputs).map(|input| term(&[input], shape.disagreement, rng)));
        let mut inputs: Vec<usize> = (0..shape.inputs).collect();
        for _ in 0..rng.random_range(1..6) {
            inputs.shuffle(rng);
            terms.push(term(&inputs[..shape.order.min(shape.inputs)], shape.disagreement, rng));
        }
        terms.extend_from_slice(&shared);
        Ebm { intercept: shape.disagreement * normal(rng) - 1.0, terms }
    };
    (0..shape.members).map(member).collect()
}

/// A model of independent standard normal inputs, with three background rows.
pub fn model(inputs: usize, members: Vec<Ebm>, combine: Combine, rng: &mut Rng) -> Model {
    let cohort = Array2::from_shape_fn((200, inputs), |_| normal(rng));
    let background = (0..3).map(|_| row(inputs, rng)).collect();
    let inputs: Vec<Input> =
        (0..inputs).map(|i| Input { fill: Some(0.0), ..Input::number(&format!("x{i}")) }).collect();
    Model {
        imputer: None,
        joint: Joint::fit(&inputs, cohort.view(), &[0.0; 200]),
        inputs,
        members: members.into_iter().map(Predictor::Ebm).collect(),
        combine,
        calibrator: Some(Platt { slope: 0.9, intercept: -0.3 }),
        threshold: 0.3,
        background,
        uncertainty: None,
        card: Card::default(),
    }
}

pub fn random(shape: Shape, rng: &mut Rng) -> Model {
    model(shape.inputs, members(shape, rng), shape.combine, rng)
}

/// Uses none of the ensemble's layout.
pub fn output(model: &Model, row: &[f64], scale: Scale) -> f64 {
    let members = model.members.iter().map(|member| member.log_odds(row));
    let score = match model.combine {
        Combine::Max => members.fold(f64::MIN, f64::max),
        Combine::Mean => logit(mean(members.map(sigmoid))),
    };
    let log_odds = model.calibration().slope * score + model.calibration().intercept;
    if scale == Scale::LogOdds { log_odds } else { sigmoid(log_odds) }
}

/// Shapley's formula, one coalition at a time.
pub fn shapley(model: &Model, patient: &[f64], scale: Scale) -> Vec<f64> {
    let n = patient.len();
    let value = |mask: usize| {
        let mixed = |row: &Vec<f64>| {
            (0..n).map(|i| if mask >> i & 1 == 1 { patient[i] } else { row[i] }).collect::<Vec<_>>()
        };
        mean(model.background.iter().map(|row| output(model, &mixed(row), scale)))
    };
    let values: Vec<f64> = (0..1 << n).map(value).collect();
    let factorial = |k: usize| (1..=k).product::<usize>() as f64;
    let share = |player: usize| {
        let term = |mask: usize| {
            let size = mask.count_ones() as usize;
            factorial(size) * factorial(n - size - 1) / factorial(n)
                * (values[mask | 1 << player] - values[mask])
        };
        (0..1 << n).filter(|mask| mask >> player & 1 == 0).map(term).sum()
    };
    (0..n).map(share).collect()
}
