//! Linear and logistic regression, on several columns with an optional ridge or on one variable.
//!
//! Columns are standardised inside, and the ridge acts on that scale. Sums are taken in one fixed
//! order, so that every target gives the same bits.

use linfa_linalg::cholesky::Cholesky;
use linfa_linalg::triangular::{SolveTriangular, UPLO};
use ndarray::{Array1, Array2, ArrayView1, Axis};
use riskglass_core::math::sigmoid;

const MAX_STEPS: usize = 100;
/// Visiting one row in this many is quicker than a product over them all.
const SPARSE: usize = 16;
/// Rows whose terms stay in the cache together.
const BLOCK_ROWS: usize = 1024;
const MAX_HALVINGS: u32 = 40;
/// A line is fitted once no coefficient would change by this much.
const LINE_TOLERANCE: f64 = 1e-11;
/// A column of which the earlier ones leave less than this share unexplained repeats them.
const MIN_PIVOT: f64 = 1e-13;

/// The predictors, a row each, after a first row of ones.
#[derive(Clone)]
pub struct Design {
    pub(crate) terms: Array2<f64>,
    /// Each predictor's mean and standard deviation.
    scales: Vec<(f64, f64)>,
    /// What the ridge is multiplied by for each predictor.
    ridge_factors: Vec<f64>,
    /// By term.
    sparse: Vec<Option<Sparse>>,
}

/// A term that has its lowest value in all but a few rows, as that of a rare level does.
#[derive(Clone)]
struct Sparse {
    lowest: f64,
    other_rows: Vec<usize>,
}

impl Sparse {
    fn of(term: ArrayView1<f64>) -> Option<Self> {
        let lowest =
            term.fold(f64::MAX, |lowest, &value| if value < lowest { value } else { lowest });
        let (others, too_many) =
            ((0..term.len()).filter(|&row| term[row] != lowest), term.len() / SPARSE);
        let other_rows: Vec<usize> = others.take(too_many).collect();
        (other_rows.len() < too_many).then_some(Self { lowest, other_rows })
    }
}

/// In the predictors' own units.
#[derive(Clone, Debug)]
pub struct Coefficients {
    pub intercept: f64,
    pub slopes: Vec<f64>,
}

/// Solves `matrix` x = `right`, for a symmetric matrix. `None` unless it is positive definite.
pub fn solve(matrix: &Array2<f64>, right: &Array2<f64>) -> Option<Array2<f64>> {
    let lower = matrix.cholesky().ok()?;
    lower
        .diag()
        .iter()
        .zip(matrix.diag())
        .all(|(pivot, whole)| pivot * pivot > MIN_PIVOT * whole)
        .then_some(())?;
    lower.t().solve_triangular(&lower.solve_triangular(right, UPLO::Lower).ok()?, UPLO::Upper).ok()
}

impl Design {
    /// `value` takes a predictor, then a row.
    pub fn new(predictors: usize, rows: usize, value: impl Fn(usize, usize) -> f64) -> Self {
        let mut terms = Array2::ones((1 + predictors, rows));
        let standardise = |(predictor, mut term): (usize, ndarray::ArrayViewMut1<f64>)| {
            for (row, cell) in term.iter_mut().enumerate() {
                *cell = value(predictor, row);
            }
            let centre = term.sum() / rows as f64;
            term -= centre;
            let spread = Some((term.dot(&term) / rows as f64).sqrt())
                .filter(|&spread| spread > 1e-12 * centre.abs())
                .unwrap_or(f64::INFINITY);
            term *= 1.0 / spread;
            (centre, spread)
        };
        let scales = terms.rows_mut().into_iter().skip(1).enumerate().map(standardise).collect();
        let sparse = terms.rows().into_iter().map(Sparse::of).collect();
        Self { terms, scales, ridge_factors: vec![1.0; predictors], sparse }
    }

    /// `ridge_factors` has one for each predictor.
    pub fn with_ridge_factors(self, ridge_factors: Vec<f64>) -> Self {
        Self { ridge_factors, ..self }
    }

    pub fn linear(&self, targets: ArrayView1<f64>, ridge: f64) -> Option<Coefficients> {
        let ones = Array1::ones(targets.len());
        let solution =
            solve(&self.products(&ones, ridge), &self.sums(targets).insert_axis(Axis(1)))?;
        Some(self.unscaled(solution.column(0)))
    }

    /// By Newton's method, until a step would gain under `tolerance` in log-likelihood. Where a
    /// predictor separates the classes, its slope ends large and its variance larger.
    pub fn logistic(
        &self,
        targets: ArrayView1<f64>,
        weights: ArrayView1<f64>,
        ridge: f64,
        tolerance: f64,
    ) -> Option<Coefficients> {
        let loss = |line: &Array1<f64>| {
            let rows = self.scores(line).into_iter().zip(targets).zip(weights);
            let penalty = self.penalty(line, ridge);
            rows.map(|((score, &target), weight)| weight * log_loss(score, target)).sum::<f64>()
                + penalty
        };
        minimise(Array1::zeros(self.terms.nrows()), loss, |line| {
            let risks = self.scores(line).mapv(sigmoid);
            let gradient = self.gradient(((&targets - &risks) * weights).view(), line, ridge);
            let curvature =
                self.products(&(risks.mapv(|risk| risk * (1.0 - risk)) * weights), ridge);
            self.newton_step(line, gradient, &curvature, tolerance)
        })
    }

    /// It is the last if it would gain under `tolerance`.
    pub(crate) fn newton_step(
        &self,
        line: &Array1<f64>,
        gradient: Array1<f64>,
        information: &Array2<f64>,
        tolerance: f64,
    ) -> Option<Newton<Coefficients>> {
        let step = solve(information, &gradient.clone().insert_axis(Axis(1)))?.remove_axis(Axis(1));
        Some(if gradient.dot(&step) < tolerance {
            Newton::Done(self.unscaled((line + step).view()))
        } else {
            Newton::Step(step)
        })
    }

    /// A [`Self::logistic`] fit, and the covariance of its slopes. With a ridge, that is the Bayesian one.
    pub fn logistic_with_covariance(
        &self,
        targets: ArrayView1<f64>,
        weights: ArrayView1<f64>,
        ridge: f64,
        tolerance: f64,
    ) -> Option<(Coefficients, Array2<f64>)> {
        let fit = self.logistic(targets, weights, ridge, tolerance)?;
        let fitted = self.scores(&self.scaled(&fit)).mapv(sigmoid);
        let information =
            self.products(&(fitted.mapv(|risk| risk * (1.0 - risk)) * weights), ridge);
        Some((fit, self.covariance(&information)?))
    }

    /// In the predictors' own units, from the information of the standardised coefficients.
    pub(crate) fn covariance(&self, information: &Array2<f64>) -> Option<Array2<f64>> {
        let (inverse, size) =
            (solve(information, &Array2::eye(information.nrows()))?, self.scales.len());
        Some(Array2::from_shape_fn((size, size), |(a, b)| {
            inverse[[a + 1, b + 1]] / (self.scales[a].1 * self.scales[b].1)
        }))
    }

    pub(crate) fn penalty(&self, line: &Array1<f64>, ridge: f64) -> f64 {
        let slopes = line.iter().skip(1).zip(&self.ridge_factors);
        ridge / 2.0 * slopes.map(|(slope, factor)| factor * slope * slope).sum::<f64>()
    }

    /// Of the penalised log-likelihood.
    pub(crate) fn gradient(
        &self,
        residuals: ArrayView1<f64>,
        line: &Array1<f64>,
        ridge: f64,
    ) -> Array1<f64> {
        let mut gradient = self.sums(residuals);
        for ((gradient, slope), factor) in
            gradient.iter_mut().zip(line).skip(1).zip(&self.ridge_factors)
        {
            *gradient -= factor * ridge * slope;
        }
        gradient
    }

    pub(crate) fn scaled(&self, fit: &Coefficients) -> Array1<f64> {
        let shift: f64 =
            fit.slopes.iter().zip(&self.scales).map(|(slope, (centre, _))| slope * centre).sum();
        let slopes = fit.slopes.iter().zip(&self.scales).map(|(slope, (_, spread))| slope * spread);
        [fit.intercept + shift].into_iter().chain(slopes).collect()
    }

    pub(crate) fn scores(&self, line: &Array1<f64>) -> Array1<f64> {
        let mut scores = Array1::zeros(self.terms.ncols());
        for (term, &slope) in self.terms.rows().into_iter().zip(line) {
            scores.scaled_add(slope, &term);
        }
        scores
    }

    fn sums(&self, values: ArrayView1<f64>) -> Array1<f64> {
        self.terms.rows().into_iter().map(|term| term.dot(&values)).collect()
    }

    pub(crate) fn products(&self, weights: &Array1<f64>, ridge: f64) -> Array2<f64> {
        let size = self.terms.nrows();
        let mut lower = Array2::<f64>::zeros((size, size));
        let blocks = self.terms.axis_chunks_iter(Axis(1), BLOCK_ROWS);
        for (terms, weights) in blocks.zip(weights.axis_chunks_iter(Axis(0), BLOCK_ROWS)) {
            for first in (0..size).filter(|&first| self.sparse[first].is_none()) {
                let weighted = &terms.row(first) * &weights;
                for second in 0..=first {
                    lower[[first, second]] += weighted.dot(&terms.row(second));
                }
            }
        }
        let sums = self.sums(weights.view());
        for (first, sparse) in self.sparse.iter().enumerate() {
            let Some(Sparse { lowest, other_rows }) = sparse else { continue };
            for second in 0..=first {
                let (term, other) = (self.terms.row(first), self.terms.row(second));
                let excess = |&row: &usize| (term[row] - lowest) * weights[row] * other[row];
                lower[[first, second]] =
                    lowest * sums[second] + other_rows.iter().map(excess).sum::<f64>();
            }
        }
        let mut products =
            Array2::from_shape_fn((size, size), |(a, b)| lower[[a.max(b), a.min(b)]]);
        for (product, factor) in products.diag_mut().iter_mut().skip(1).zip(&self.ridge_factors) {
            *product += factor * ridge;
        }
        products
    }

    fn unscaled(&self, line: ArrayView1<f64>) -> Coefficients {
        let slopes: Vec<f64> = line
            .iter()
            .skip(1)
            .zip(&self.scales)
            .map(|(slope, (_, spread))| slope / spread)
            .collect();
        let shift: f64 =
            slopes.iter().zip(&self.scales).map(|(slope, (centre, _))| slope * centre).sum();
        Coefficients { intercept: line[0] - shift, slopes }
    }
}

pub(crate) enum Newton<T> {
    Step(Array1<f64>),
    Done(T),
}

/// Newton's method, with each step halved until it lowers the `loss`. `None` if it does not converge.
pub(crate) fn minimise<T>(
    mut coefficients: Array1<f64>,
    loss: impl Fn(&Array1<f64>) -> f64,
    next: impl Fn(&Array1<f64>) -> Option<Newton<T>>,
) -> Option<T> {
    let mut current = loss(&coefficients);
    for _ in 0..MAX_STEPS {
        let step = match next(&coefficients)? {
            Newton::Step(step) => step,
            Newton::Done(fit) => return Some(fit),
        };
        // Near the minimum, rounding hides the improvement.
        (coefficients, current) = (0..MAX_HALVINGS)
            .map(|halvings| &coefficients + &step / (1_u64 << halvings) as f64)
            .map(|moved| (loss(&moved), moved))
            .find_map(|(loss, moved)| {
                (loss <= current * (1.0 + 1e-12 * current.signum())).then_some((moved, loss))
            })?;
    }
    None
}

fn log_loss(log_odds: f64, target: f64) -> f64 {
    log_odds.max(0.0) + libm::log1p(libm::exp(-log_odds.abs())) - target * log_odds
}

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    /// From 0 to 1.
    pub target: f64,
    pub weight: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct LineFit {
    pub intercept: f64,
    pub slope: f64,
    pub intercept_variance: f64,
    pub slope_variance: f64,
}

/// The logistic regression on one variable, or just its intercept if the slope is given. `None`
/// where there is no maximum: one class, no spread in `x`, or classes that `x` separates.
///
/// Calibration fits thousands of these, so the two coefficients are solved for in closed form.
pub fn logistic_line(points: &[Point], fixed_slope: Option<f64>) -> Option<LineFit> {
    let loss = |line: &Array1<f64>| {
        let (intercept, slope) = (line[0], line[1]);
        points
            .iter()
            .map(|point| point.weight * log_loss(intercept + slope * point.x, point.target))
            .sum()
    };
    minimise(ndarray::array![0.0, fixed_slope.unwrap_or(0.0)], loss, |line| {
        let (intercept, slope) = (line[0], line[1]);
        // `h` is the upper triangle of the information matrix.
        let (mut gradient, mut h) = ([0.0; 2], [0.0; 3]);
        for &Point { x, target, weight } in points {
            let risk = sigmoid(intercept + slope * x);
            let (error, curvature) = (weight * (target - risk), weight * risk * (1.0 - risk));
            gradient = [gradient[0] + error, gradient[1] + error * x];
            h = [h[0] + curvature, h[1] + curvature * x, h[2] + curvature * x * x];
        }
        let determinant = h[0] * h[2] - h[1] * h[1];
        let inverse = match fixed_slope {
            Some(_) if h[0] > 1e-9 => [1.0 / h[0], 0.0, 0.0],
            None if h[0] > 1e-9 && determinant > 1e-10 * h[0] * h[2] => {
                [h[2], -h[1], h[0]].map(|x| x / determinant)
            }
            _ => return None,
        };
        let step = [0, 1].map(|i| inverse[i] * gradient[0] + inverse[i + 1] * gradient[1]);
        if step.iter().all(|change| change.abs() < LINE_TOLERANCE) {
            let [intercept_variance, _, slope_variance] = inverse;
            Some(Newton::Done(LineFit { intercept, slope, intercept_variance, slope_variance }))
        } else {
            Some(Newton::Step(step.into_iter().collect()))
        }
    })
}
