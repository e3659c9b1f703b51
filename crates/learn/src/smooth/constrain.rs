//! Moves a fit to the nearest coefficients that meet the constraints, where distance is the loss in
//! penalised likelihood to second order. It is Hildreth's method (Nav Res Logist Q 1957).

use std::ops::Range;

use riskglass_core::math::ascending;

use super::fit::Fit;
use crate::data::constraint::Constraint;
use crate::linalg::cholesky::{Cholesky, dot};

const MAX_SWEEPS: usize = 2000;
/// In log-odds. What is left of a violation is removed when the shape becomes a table.
const TOLERANCE: f64 = 1e-4;

/// The coefficients, and the constraints with each U's range narrowed to its lowest point.
pub(super) fn constrained(
    fit: &Fit,
    constraints: &[Option<Constraint>],
) -> (Vec<f64>, Vec<Option<Constraint>>) {
    let precision = fit.precision();
    let rises_of = |input: usize, constraint: &Constraint| -> Vec<Rise> {
        let pairs = constraint.rises(&fit.bases[input].knots).into_iter();
        pairs.filter_map(|knots| Rise::new(fit, &precision, input, knots)).collect()
    };
    let settle = |(input, constraint): (usize, &Option<Constraint>)| match *constraint {
        Some(Constraint::UShape([low, high])) => {
            let inside = fit.bases[input].knots.iter().filter(|&&knot| low < knot && knot < high);
            let mut options: Vec<Constraint> = [&low, &high]
                .into_iter()
                .chain(inside)
                .map(|&at| Constraint::UShape([at; 2]))
                .collect();
            let cost = |option| project(&fit.coefficients, &rises_of(input, option)).1;
            let cheapest = ascending(&options.iter().map(cost).collect::<Vec<_>>())[0];
            Some(options.swap_remove(cheapest))
        }
        _ => constraint.clone(),
    };
    let settled: Vec<Option<Constraint>> = constraints.iter().enumerate().map(settle).collect();
    let stated = settled.iter().enumerate().filter_map(|(input, it)| Some((input, it.as_ref()?)));
    let rises: Vec<Rise> =
        stated.flat_map(|(input, constraint)| rises_of(input, constraint)).collect();
    (project(&fit.coefficients, &rises).0, settled)
}

/// The rise of a shape from one knot to another, which may not be negative.
struct Rise {
    /// The input's coefficients, and what each adds to the rise.
    place: Range<usize>,
    factors: Vec<f64>,
    /// The cheapest change of all coefficients that adds 1 to the rise.
    remedy: Vec<f64>,
    variance: f64,
}

impl Rise {
    /// `None` if no coefficient affects it.
    fn new(fit: &Fit, precision: &Cholesky, input: usize, [from, to]: [usize; 2]) -> Option<Self> {
        let place = fit.places[input].clone();
        let functions = fit.bases[input].functions.iter();
        let factors: Vec<f64> = functions.map(|heights| heights[to] - heights[from]).collect();
        let mut among_all = vec![0.0; fit.coefficients.len()];
        among_all[place.clone()].copy_from_slice(&factors);
        let covariances = precision.solve(&among_all);
        let variance = dot(&covariances, &among_all);
        let remedy = covariances.iter().map(|covariance| covariance / variance).collect();
        (variance > 1e-18).then_some(Self { place, factors, remedy, variance })
    }

    fn under(&self, coefficients: &[f64]) -> f64 {
        dot(&self.factors, &coefficients[self.place.clone()])
    }
}

/// The nearest coefficients with no negative rise, and their squared distance.
fn project(start: &[f64], rises: &[Rise]) -> (Vec<f64>, f64) {
    let (mut coefficients, mut doses) = (start.to_vec(), vec![0.0_f64; rises.len()]);
    for _ in 0..MAX_SWEEPS {
        let mut largest = 0.0_f64;
        for (rise, dose) in rises.iter().zip(&mut doses) {
            let change = (-rise.under(&coefficients)).max(-*dose);
            if change != 0.0 {
                *dose += change;
                coefficients.iter_mut().zip(&rise.remedy).for_each(|(at, by)| *at += change * by);
                largest = largest.max(change.abs());
            }
        }
        if largest < TOLERANCE {
            break;
        }
    }
    let distance = |(rise, dose): (&Rise, &f64)| -rise.under(start) * dose / rise.variance;
    (coefficients, rises.iter().zip(&doses).map(distance).sum())
}
