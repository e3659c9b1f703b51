//! Linear and logistic regression on several columns, with an optional ridge.
//!
//! Columns are standardised inside, and the ridge acts on that scale. Sums are taken in one fixed
//! order, so that every target gives the same bits.

use linfa_linalg::cholesky::Cholesky;
use linfa_linalg::triangular::{SolveTriangular, UPLO};
use ndarray::{Array1, Array2, ArrayView1, Axis};
use riskglass_core::math::sigmoid;

const MAX_STEPS: usize = 60;
/// A column of which the earlier ones leave less than this share unexplained repeats them.
const MIN_PIVOT: f64 = 1e-13;

/// The predictors, a row each, after a first row of ones.
pub struct Design {
    terms: Array2<f64>,
    /// Each predictor's mean and standard deviation.
    scales: Vec<(f64, f64)>,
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
            term.iter_mut().enumerate().for_each(|(row, cell)| *cell = value(predictor, row));
            let centre = term.sum() / rows as f64;
            term -= centre;
            let spread = Some((term.dot(&term) / rows as f64).sqrt())
                .filter(|&spread| spread > 1e-12 * centre.abs())
                .unwrap_or(f64::INFINITY);
            term *= 1.0 / spread;
            (centre, spread)
        };
        let scales = terms.rows_mut().into_iter().skip(1).enumerate().map(standardise).collect();
        Self { terms, scales }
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
        let risks = |line: &Array1<f64>| self.scores(line).mapv(sigmoid);
        let mut line = Array1::zeros(self.terms.nrows());
        let mut fitted = risks(&line);
        let slope_at = |line: &Array1<f64>, fitted: &Array1<f64>| {
            let mut gradient = self.sums(((&targets - fitted) * weights).view());
            gradient
                .iter_mut()
                .zip(line)
                .skip(1)
                .for_each(|(gradient, slope)| *gradient -= ridge * slope);
            gradient
        };
        for _ in 0..MAX_STEPS {
            let (gradient, curvature) =
                (slope_at(&line, &fitted), fitted.mapv(|risk| risk * (1.0 - risk)) * weights);
            let mut step =
                solve(&self.products(&curvature, ridge), &gradient.clone().insert_axis(Axis(1)))?
                    .remove_axis(Axis(1));
            let gain = gradient.dot(&step);
            if gain < tolerance {
                return Some(self.unscaled((line + step).view()));
            }
            // A step that ends on a steeper slope than it started on has gone too far.
            for _ in 0..MAX_STEPS {
                let next = &line + &step;
                fitted = risks(&next);
                if -slope_at(&next, &fitted).dot(&step) < gradient.dot(&step) / 2.0 {
                    break;
                }
                step /= 2.0;
            }
            line += &step;
        }
        None
    }

    /// The variance of each slope of a logistic fit with no ridge. If the weights are not all 1,
    /// it is the sandwich estimate.
    pub fn variances(
        &self,
        fit: &Coefficients,
        targets: ArrayView1<f64>,
        weights: ArrayView1<f64>,
    ) -> Option<Vec<f64>> {
        let shift: f64 =
            fit.slopes.iter().zip(&self.scales).map(|(slope, (centre, _))| slope * centre).sum();
        let slopes = fit.slopes.iter().zip(&self.scales).map(|(slope, (_, spread))| slope * spread);
        let fitted =
            self.scores(&[fit.intercept + shift].into_iter().chain(slopes).collect()).mapv(sigmoid);
        let curvature = self.products(&(fitted.mapv(|risk| risk * (1.0 - risk)) * weights), 0.0);
        let mut covariance = solve(&curvature, &Array2::eye(self.terms.nrows()))?;
        if weights.iter().any(|&weight| weight != 1.0) {
            let scatter =
                self.products(&((&targets - &fitted) * weights).mapv(|error| error * error), 0.0);
            covariance = covariance.dot(&scatter).dot(&covariance);
        }
        Some(
            covariance
                .diag()
                .iter()
                .skip(1)
                .zip(&self.scales)
                .map(|(variance, (_, spread))| variance / (spread * spread))
                .collect(),
        )
    }

    fn scores(&self, line: &Array1<f64>) -> Array1<f64> {
        let mut scores = Array1::zeros(self.terms.ncols());
        self.terms
            .rows()
            .into_iter()
            .zip(line)
            .for_each(|(term, &slope)| scores.scaled_add(slope, &term));
        scores
    }

    fn sums(&self, values: ArrayView1<f64>) -> Array1<f64> {
        self.terms.rows().into_iter().map(|term| term.dot(&values)).collect()
    }

    fn products(&self, weights: &Array1<f64>, ridge: f64) -> Array2<f64> {
        let mut products = Array2::zeros((self.terms.nrows(), self.terms.nrows()));
        for (first, term) in self.terms.rows().into_iter().enumerate() {
            let weighted = &term * weights;
            for second in 0..=first {
                let product = weighted.dot(&self.terms.row(second));
                (products[[first, second]], products[[second, first]]) = (product, product);
            }
        }
        products.diag_mut().iter_mut().skip(1).for_each(|product| *product += ridge);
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
