//! A regression's odds ratios or hazard ratios.

use serde::{Deserialize, Serialize};

use crate::input::units::tidy;
use crate::input::{Input, Number};
use crate::math::round_step;

/// The effect of moving one input, with the others at their typical values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ratio {
    pub input: usize,
    pub from: f64,
    pub to: f64,
    /// Whether a move of that size has the same effect from any value.
    pub is_per_step: bool,
    /// Whether it is of the competing event's hazard.
    pub is_competing: bool,
    pub log: f64,
    /// The standard error of `log`, if that is known.
    pub error: Option<f64>,
}

/// `contrast` gives the change in the regression's sum from one row to another, and its standard error.
pub fn ratios(
    inputs: &[Input],
    contrast: impl Fn(&[f64], &[f64]) -> (f64, Option<f64>),
) -> Vec<Ratio> {
    let typical: Vec<f64> = inputs.iter().map(Input::typical).collect();
    let ratio = |input: usize, from: f64, to: f64| {
        let [before, after] = [from, to].map(|value| {
            let mut row = typical.clone();
            row[input] = value;
            row
        });
        let (log, error) = contrast(&before, &after);
        Ratio { input, from, to, is_per_step: false, is_competing: false, log, error }
    };
    let mut all = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        match (input.as_number(), input.levels()) {
            (number, Some(category)) => {
                let reference = if number.is_some() { 0.0 } else { typical[index] };
                let others = category.values().into_iter().filter(|&level| level != reference);
                all.extend(others.map(|level| ratio(index, reference, level)));
            }
            (Some(number), None) => {
                let (centre, step) = round_centre(number, typical[index]);
                let [below, above, further] =
                    [-1.0, 1.0, 2.0].map(|steps| ratio(index, centre, tidy(centre + steps * step)));
                if (further.log - 2.0 * above.log).abs() + (above.log + below.log).abs() < 1e-9 {
                    all.push(Ratio { is_per_step: true, ..above });
                } else {
                    all.extend(
                        [below, above, further]
                            .into_iter()
                            .filter(|it| number.span().contains(it.to)),
                    );
                }
            }
            (None, None) => {}
        }
    }
    all
}

/// A round value near the typical one, and a round step of about one standard deviation.
fn round_centre(number: &Number, typical: f64) -> (f64, f64) {
    let range = if number.usual.low < number.usual.high { number.usual } else { number.span() };
    let step = round_step((range.high - range.low) / 8.0);
    let centre = (typical / step).round().max((range.low / step).ceil()) * step;
    (tidy(centre), step)
}
