//! A regression as rulers: each input's value reads off points, and their total reads off the risk.

use serde::{Deserialize, Serialize};

use crate::input::Input;
use crate::input::units::tidy;
use crate::math::{logit, round_step};
use crate::model::Model;
use crate::predictor::linear::Linear;
use crate::text::{capitalised, significant};

/// The points of the strongest input, over its usual range.
const MOST_POINTS: f64 = 100.0;
/// More would not fit on a page.
const MAX_INPUTS: usize = 20;
const MARKS: f64 = 12.0;
const RISKS: [f64; 16] =
    [0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Nomogram {
    pub inputs: Vec<Ruler>,
    /// Its marks are at totals of points.
    pub risk: Ruler,
    /// The highest total.
    pub total: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ruler {
    pub name: String,
    /// Each value in words, and its points. A number's values ascend.
    pub marks: Vec<(String, f64)>,
}

impl Nomogram {
    /// `linear` is the model's only sum, and has no interactions.
    pub(super) fn new(model: &Model, linear: &Linear) -> Option<Self> {
        let (mut rulers, mut lowest_sum) = (Vec::new(), linear.intercept);
        for (index, input) in model.inputs.iter().enumerate() {
            let (effect, mut row) = (linear.main_effect(index), vec![0.0; model.inputs.len()]);
            let mut marks = Vec::new();
            for (name, value) in values(input) {
                row[index] = value;
                marks.push((name, effect.log_odds(&row)));
            }
            let lowest = marks.iter().map(|mark| mark.1).fold(f64::INFINITY, f64::min);
            lowest_sum += lowest;
            for (_, size) in &mut marks {
                *size -= lowest;
            }
            rulers.push(Ruler { name: input.heading(), marks });
        }
        let reach = |ruler: &Ruler| ruler.marks.iter().map(|mark| mark.1).fold(0.0, f64::max);
        rulers.retain(|ruler| reach(ruler) > 0.0);
        if !(1..=MAX_INPUTS).contains(&rulers.len()) {
            return None;
        }
        let per_unit = MOST_POINTS / rulers.iter().map(reach).fold(0.0, f64::max);
        for (_, size) in rulers.iter_mut().flat_map(|ruler| &mut ruler.marks) {
            *size *= per_unit;
        }
        let total = rulers.iter().map(reach).sum();
        let mark = |risk: f64| {
            (
                format!("{}%", significant(100.0 * risk, 3)),
                (sum_for(model, risk) - lowest_sum) * per_unit,
            )
        };
        let marks = RISKS
            .into_iter()
            .map(mark)
            .filter(|(_, points)| (0.0..=total).contains(points))
            .collect();
        let name = capitalised(
            format!("risk {}", model.card.horizon.as_deref().unwrap_or_default()).trim_end(),
        );
        Some(Self { inputs: rulers, risk: Ruler { name, marks }, total })
    }
}

/// The sum at which the model gives this risk.
fn sum_for(model: &Model, risk: f64) -> f64 {
    let calibration = model.calibration();
    let log_odds = (logit(risk) - calibration.intercept) / calibration.slope;
    match model.hazards() {
        None => log_odds,
        Some(hazards) => libm::log(
            libm::log1p(libm::exp(log_odds)) / hazards.at_horizon(&hazards.event.cumulative),
        ),
    }
}

/// A category's levels, or round values across a number's usual range.
fn values(input: &Input) -> Vec<(String, f64)> {
    let (None, Some(number)) = (input.levels(), input.as_number()) else {
        let levels = input.levels().map_or_default(|category| category.values());
        return levels.into_iter().map(|level| (input.show(level), level)).collect();
    };
    let range = if number.usual.low < number.usual.high { number.usual } else { number.span() };
    let mut step = round_step((range.high - range.low) / MARKS);
    if number.whole
        || (range.low.fract() == 0.0 && range.high.fract() == 0.0 && range.high - range.low > 1.0)
    {
        step = step.max(1.0);
    }
    let multiples = (range.low / step).ceil() as i64..=(range.high / step).floor() as i64;
    let round = multiples.take(2 * MARKS as usize).map(|multiple| tidy(multiple as f64 * step));
    // The lowest values are often those that matter most, as after a logarithm.
    let first = Some(range.low).filter(|low| (low / step).ceil() - low / step > 0.3);
    first.into_iter().chain(round).map(|value| (significant(value, 4), value)).collect()
}
