//! Limited-memory BFGS (Liu and Nocedal, Math Program 1989). Its line search asks only for the
//! weak Wolfe conditions, which can be met at a ReLU's corner (Lewis and Overton, Math Program 2013).

use std::collections::VecDeque;

use ndarray::Array1;

/// The steps from which curvature is estimated, and over which progress is judged.
const MEMORY: usize = 10;
const MAX_TRIALS: usize = 25;
/// It has converged when no slope is steeper than this, which is scikit-learn's rule,
const FLAT: f64 = 1e-4;
/// or when the remembered steps together gained less than this.
const STALLED: f64 = 1e-4;

pub(super) struct Point {
    pub parameters: Array1<f64>,
    pub loss: f64,
    pub gradient: Array1<f64>,
}

struct Step {
    /// The changes in the parameters and in the gradient.
    moved: Array1<f64>,
    turned: Array1<f64>,
    /// Their dot product, which the line search keeps positive.
    curvature: f64,
    gain: f64,
}

/// Returns the best point, and whether it converged there.
pub(super) fn minimise(
    mut evaluate: impl FnMut(Array1<f64>) -> Point,
    start: Array1<f64>,
    iterations: usize,
) -> (Point, bool) {
    let (mut point, mut steps) = (evaluate(start), VecDeque::new());
    for _ in 0..iterations {
        let direction = direction(&point.gradient, &steps);
        // Where no step helps, all that is left is a corner or rounding error.
        let Some(next) = search(&mut evaluate, &point, &direction) else { return (point, true) };
        let (moved, turned) =
            (&next.parameters - &point.parameters, &next.gradient - &point.gradient);
        steps.truncate(MEMORY - 1);
        steps.push_front(Step {
            curvature: moved.dot(&turned),
            moved,
            turned,
            gain: point.loss - next.loss,
        });
        point = next;
        let has_stalled =
            steps.len() == MEMORY && steps.iter().map(|step| step.gain).sum::<f64>() < STALLED;
        if has_stalled || point.gradient.iter().all(|slope| slope.abs() <= FLAT) {
            return (point, true);
        }
    }
    (point, false)
}

/// The two-loop recursion. `steps` has the latest first.
fn direction(gradient: &Array1<f64>, steps: &VecDeque<Step>) -> Array1<f64> {
    let (mut direction, mut shares) = (-gradient, Vec::new());
    for step in steps {
        let share = step.moved.dot(&direction) / step.curvature;
        direction.scaled_add(-share, &step.turned);
        shares.push(share);
    }
    direction *= match steps.front() {
        Some(latest) => latest.curvature / latest.turned.dot(&latest.turned),
        None => 1.0 / gradient.dot(gradient).sqrt(),
    };
    for (step, share) in steps.iter().zip(shares).rev() {
        let undone = step.turned.dot(&direction) / step.curvature;
        direction.scaled_add(share - undone, &step.moved);
    }
    direction
}

/// A point along `direction` that is lower, and where the slope has eased.
fn search(
    evaluate: &mut impl FnMut(Array1<f64>) -> Point,
    from: &Point,
    direction: &Array1<f64>,
) -> Option<Point> {
    let slope = from.gradient.dot(direction);
    let (mut too_short, mut length, mut too_long) = (0.0, 1.0, f64::INFINITY);
    for _ in 0..MAX_TRIALS {
        let point = evaluate(direction * length + &from.parameters);
        match point.loss < from.loss + 1e-4 * length * slope {
            true if point.gradient.dot(direction) > 0.9 * slope => return Some(point),
            true => too_short = length,
            false => too_long = length,
        }
        length = ((too_short + too_long) / 2.0).min(4.0 * length);
    }
    None
}
