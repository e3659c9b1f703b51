//! A regression as a paper prints it: its `equation`, its odds or hazard ratios, and a `nomogram`.

mod equation;
mod expression;
mod nomogram;

use serde::{Deserialize, Serialize};

use crate::model::Model;
use crate::model::card::{Ratio, ratios};
use crate::predictor::Predictor;
use crate::predictor::linear::Linear;
pub use equation::{NoEquation, equation};
pub use nomogram::{Nomogram, Ruler};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Printed {
    /// A formula file.
    pub equation: String,
    pub ratios: Vec<Ratio>,
    pub are_hazard_ratios: bool,
    /// `None` where one total of points cannot give the risk: with interactions, or competing events.
    pub nomogram: Option<Nomogram>,
}

impl Printed {
    /// `None` for a model that is no regression or formula.
    pub fn of(model: &Model) -> Option<Self> {
        let (equation, are_hazard_ratios) = (equation(model).ok()?, model.hazards().is_some());
        let sums = sums(model).unwrap_or_default();
        let mut all = model.card.ratios.clone();
        if let ([], [linear]) = (&all[..], &sums[..]) {
            all = ratios(&model.inputs, |from, to| {
                (linear.log_odds(to) - linear.log_odds(from), None)
            });
            all.retain(|ratio| ratio.log != 0.0);
        }
        if !are_hazard_ratios {
            let slope = model.calibration().slope;
            for ratio in &mut all {
                (ratio.log, ratio.error) =
                    (slope * ratio.log, ratio.error.map(|error| slope * error));
            }
        }
        let nomogram = match sums[..] {
            [linear] if !linear.has_interactions() => Nomogram::new(model, linear),
            _ => None,
        };
        Some(Self { equation, ratios: all, are_hazard_ratios, nomogram })
    }
}

/// A logistic regression's sum, or that of each cause in a Cox regression.
fn sums(model: &Model) -> Option<Vec<&Linear>> {
    let [member @ (Predictor::Linear(_) | Predictor::Hazards(_))] = &model.members[..] else {
        return None;
    };
    member.readers().into_iter().map(Predictor::as_linear).collect()
}
