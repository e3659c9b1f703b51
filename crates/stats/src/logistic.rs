//! Logistic regression on one variable, by Newton's method with step halving.

use riskglass_core::math::sigmoid;

const MAX_STEPS: usize = 100;
const TOLERANCE: f64 = 1e-11;

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    /// From 0 to 1.
    pub target: f64,
    pub weight: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub intercept: f64,
    pub slope: f64,
    pub intercept_variance: f64,
    pub slope_variance: f64,
}

/// The maximum-likelihood line, or just its intercept if the slope is given. `None` where there
/// is no maximum: one class, no spread in `x`, or classes that `x` separates.
pub fn fit(points: &[Point], fixed_slope: Option<f64>) -> Option<Line> {
    let loss = |[intercept, slope]: [f64; 2]| -> f64 {
        let one = |point: &Point| {
            let z = intercept + slope * point.x;
            point.weight * (z.max(0.0) + libm::log1p(libm::exp(-z.abs())) - point.target * z)
        };
        points.iter().map(one).sum()
    };
    let mut line = [0.0, fixed_slope.unwrap_or(0.0)];
    let mut current = loss(line);
    for _ in 0..MAX_STEPS {
        let (mut gradient, mut h) = ([0.0; 2], [0.0; 3]);
        for &Point { x, target, weight } in points {
            let risk = sigmoid(line[0] + line[1] * x);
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
        if step.iter().all(|change| change.abs() < TOLERANCE) {
            let [intercept, slope] = line;
            return Some(Line {
                intercept,
                slope,
                intercept_variance: inverse[0],
                slope_variance: inverse[2],
            });
        }
        let shortened =
            (0..40).map(|halvings| [0, 1].map(|i| line[i] + step[i] / (1_u64 << halvings) as f64));
        // Near the maximum, rounding hides the improvement.
        (line, current) = shortened
            .map(|next| (next, loss(next)))
            .find(|&(_, loss)| loss <= current * (1.0 + 1e-12))?;
    }
    None
}
