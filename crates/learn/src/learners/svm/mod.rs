//! Support vector machines (Cortes and Vapnik, Machine Learning 1995). With y = ±1, the decision
//! function f = w·φ(x) + b minimises
//!
//! ½ |w|² + c Σ weight × max(0, 1 - y f).
//!
//! The log-odds is a line in f, fitted by Platt scaling to out-of-fold values of it. Unlike in
//! scikit-learn, the folds are shuffled and the line never slopes down.

mod cache;
mod primal;
mod smo;

use riskglass_core::Predictor;
use riskglass_core::math::random::{seeded, shuffled_classes};
use riskglass_core::predictor::feature::{Feature, MAX_WEIGHT};
use riskglass_core::predictor::instances::{Instances, Kernel, MAX_DEGREE, Rule};
use riskglass_core::predictor::linear::{Linear, Product};
use serde::{Deserialize, Serialize};

use super::interface::{Learn, Learnt};
use super::neighbours::{kept_rows, signs};
use crate::calibration::platt::{self, Scored};
use crate::data::Data;
use crate::error::{Failure, OutOfRange, Setting};

/// For the polynomial and radial kernels, whose time grows at least as the square of the rows.
pub const MAX_KERNEL_ROWS: usize = 20_000;
const FOLDS: usize = 5;

/// Keeps no rows, and takes any number of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LinearSvm {
    /// The cost of a row on the wrong side of its margin.
    pub c: f64,
}

/// The kernel is (gamma a·b + offset) ^ degree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolynomialSvm {
    pub c: f64,
    /// By default, one over the number of features.
    pub gamma: Option<f64>,
    pub degree: usize,
    /// At 0, the kernel has no terms of lower degree.
    pub offset: f64,
}

/// The kernel is exp(-gamma |a - b|²).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RadialSvm {
    pub c: f64,
    /// By default, one over the number of features.
    pub gamma: Option<f64>,
}

impl Default for LinearSvm {
    fn default() -> Self {
        Self { c: 1.0 }
    }
}

impl Default for PolynomialSvm {
    fn default() -> Self {
        Self { c: 1.0, gamma: None, degree: 3, offset: 1.0 }
    }
}

impl Default for RadialSvm {
    fn default() -> Self {
        Self { c: 1.0, gamma: None }
    }
}

fn check(c: f64, gamma: Option<f64>) -> Result<(), OutOfRange> {
    OutOfRange::check(&[
        Setting::new("c", c, 1e-4..=1e3),
        Setting::new("gamma", gamma.unwrap_or(1.0), 1e-6..=100.0),
    ])
}

impl Learn for LinearSvm {
    fn check(&self) -> Result<(), OutOfRange> {
        check(self.c, None)
    }

    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        let problem = primal::Problem::new(data.design().values.view(), signs(data));
        let machine = calibrated(data, self.c, seed, |costs| problem.solve(costs))?;
        let term = |(&coefficient, feature): (&f64, &Feature)| Product {
            coefficient,
            factors: vec![feature.clone()],
        };
        let terms = machine.coefficients.iter().zip(&data.design().features).map(term).collect();
        let predictor = Predictor::Linear(Linear { intercept: machine.bias, terms });
        Ok(Learnt::new(predictor, machine.doubt()))
    }
}

impl Learn for PolynomialSvm {
    fn check(&self) -> Result<(), OutOfRange> {
        check(self.c, self.gamma)?;
        OutOfRange::check(&[
            Setting::new("degree", self.degree as f64, 1.0..=MAX_DEGREE as f64),
            Setting::new("offset", self.offset, 0.0..=100.0),
        ])
    }

    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        let kernel = |gamma| Kernel::Polynomial(gamma, self.offset, self.degree);
        fit_kernel(data, self.c, self.gamma, kernel, seed)
    }
}

impl Learn for RadialSvm {
    fn check(&self) -> Result<(), OutOfRange> {
        check(self.c, self.gamma)
    }

    fn fit(&self, data: &Data, seed: u64) -> Result<Learnt, Failure> {
        fit_kernel(data, self.c, self.gamma, Kernel::Radial, seed)
    }
}

fn fit_kernel(
    data: &Data,
    c: f64,
    gamma: Option<f64>,
    kernel: impl Fn(f64) -> Kernel,
    seed: u64,
) -> Result<Learnt, Failure> {
    check_kernel_rows(data)?;
    let (features, rows) = (data.design().features.clone(), kept_rows(data.design()));
    // The features' variance is 1, so this is scikit-learn's `scale`.
    let kernel = kernel(gamma.unwrap_or(1.0 / features.len().max(1) as f64));
    let (mut cache, signs) = (cache::Cache::new(kernel, &rows, cache::CELLS), signs(data));
    let machine = calibrated(data, c, seed, |costs| smo::solve(&mut cache, &signs, costs))?;
    let weighted = rows.into_iter().zip(machine.coefficients.iter().copied());
    let (rows, weights) = weighted.filter(|(_, weight)| weight.is_normal()).unzip();
    let instances =
        Instances { features, rows, weights, intercept: machine.bias, rule: Rule::Kernel(kernel) };
    Ok(Learnt::new(Predictor::Instances(instances), machine.doubt()))
}

/// A decision function: bias + Σ coefficient × a feature, or × the kernel with a row.
struct Machine {
    coefficients: Vec<f64>,
    bias: f64,
    /// The limit on iterations, if it was reached.
    stopped_at: Option<usize>,
}

impl Machine {
    fn doubt(&self) -> Option<String> {
        let iterations = riskglass_core::text::grouped(self.stopped_at?);
        Some(format!("did not converge in {iterations} iterations; try a smaller c"))
    }
}

/// The machine for all the rows, scaled to give log-odds. `solve` takes each row's cost, which is
/// 0 to leave the row out, and gives a machine and its decision for every row.
fn calibrated(
    data: &Data,
    c: f64,
    seed: u64,
    mut solve: impl FnMut(&[f64]) -> (Machine, Vec<f64>),
) -> Result<Machine, Failure> {
    let costs: Vec<f64> = data.weights.iter().map(|weight| c * weight).collect();
    let (Machine { mut coefficients, bias, mut stopped_at }, _) = solve(&costs);

    let dealt = shuffled_classes(&data.events, &mut seeded(seed, 0)).concat();
    let mut scored = Vec::with_capacity(dealt.len());
    for fold in 0..FOLDS {
        let (held_out, mut costs) = (dealt.iter().skip(fold).step_by(FOLDS), costs.clone());
        held_out.clone().for_each(|&row| costs[row] = 0.0);
        let (machine, decisions) = solve(&costs);
        stopped_at = stopped_at.or(machine.stopped_at);
        scored.extend(held_out.map(|&row| Scored {
            score: decisions[row],
            event: data.events[row],
            weight: data.weights[row],
        }));
    }
    if !scored.iter().all(|row| row.score.is_finite()) {
        return Err(Failure::Diverged);
    }
    let line = platt::fit(&scored);
    coefficients.iter_mut().for_each(|coefficient| *coefficient *= line.slope);
    let bias = line.log_odds(bias);
    let is_sound = coefficients.iter().chain([&bias]).all(|x| x.abs() <= MAX_WEIGHT);
    is_sound.then_some(Machine { coefficients, bias, stopped_at }).ok_or(Failure::Diverged)
}

pub(super) fn check_kernel_rows(data: &Data) -> Result<(), Failure> {
    let count = data.events.len();
    if count > MAX_KERNEL_ROWS {
        return Err(Failure::TooMany { what: "rows", count, limit: MAX_KERNEL_ROWS });
    }
    Ok(())
}
