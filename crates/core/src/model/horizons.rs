//! The other times by which a model can give a risk.

use thiserror::Error;

use super::Model;
use super::card::Time;
use crate::input::units::tidy;
use crate::math::{round_step, sorted};
use crate::predictor::Predictor;
use crate::predictor::hazards::Hazards;

/// About the most times that a reader is offered.
const MAX_CHOICES: f64 = 50.0;

#[derive(Clone, Debug, Error, PartialEq)]
pub enum HorizonError {
    #[error("the time, {0}, must be above zero")]
    NotPositive(f64),
    #[error(
        "the time, {time}, is past the follow-up that the model learnt from, which allows up to {end}"
    )]
    PastFollowUp { time: f64, end: f64 },
    #[error("the model gives a risk only by {}, and not by {time}", .known.iter().map(f64::to_string).collect::<Vec<_>>().join(" or "))]
    NotStated { time: f64, known: Vec<f64> },
    #[error("the model has no outcome in time, so it gives no risk by a chosen time")]
    NoTime,
}

impl Predictor {
    /// `own` is the horizon of the model that it belongs to.
    pub fn set_horizon(&mut self, time: f64, own: Option<f64>) -> Result<(), HorizonError> {
        match self {
            _ if time <= 0.0 || time.is_nan() => return Err(HorizonError::NotPositive(time)),
            Self::Hazards(hazards) if time > hazards.end() => {
                return Err(HorizonError::PastFollowUp { time, end: hazards.end() });
            }
            Self::Hazards(hazards) => hazards.horizon = time,
            Self::Formula(formula) if !formula.horizons.is_empty() => {
                let known = formula.horizons.clone();
                formula.horizon = known
                    .iter()
                    .position(|&it| it == time)
                    .ok_or(HorizonError::NotStated { time, known })?;
            }
            _ if own == Some(time) => {}
            _ => {
                return Err(own.map_or(HorizonError::NoTime, |own| HorizonError::NotStated {
                    time,
                    known: vec![own],
                }));
            }
        }
        Ok(())
    }
}

impl Model {
    pub fn hazards(&self) -> Option<&Hazards> {
        match &self.members[..] {
            [Predictor::Hazards(hazards)] => Some(hazards),
            _ => None,
        }
    }

    /// The same model, giving the risk by another time. Its threshold and performance stay as they are.
    pub fn at(&self, time: f64) -> Result<Self, HorizonError> {
        let mut model = self.clone();
        for member in &mut model.members {
            member.set_horizon(time, self.card.horizon_time())?;
        }
        if let Some(own) = &self.card.time {
            model.card.horizon = Some(own.within(time));
            model.card.time = Some(Time { horizon: time, ..own.clone() });
        }
        Ok(model)
    }

    /// The times to offer a reader, ascending. Empty if there is no choice.
    pub fn horizons(&self) -> Vec<f64> {
        let Some(time) = &self.card.time else { return Vec::new() };
        let mut times = match (self.hazards(), &self.members[..]) {
            (Some(hazards), _) => {
                let (unit, length) = time.shown_unit();
                let least = hazards.end() / length / MAX_CHOICES;
                let usual: &[f64] = match unit {
                    "months" if least > 1.0 => &[3.0, 6.0, 12.0],
                    "years" if least > 0.1 => &[0.25, 0.5],
                    _ => &[],
                };
                let step =
                    usual.iter().copied().find(|&step| step >= least).unwrap_or(round_step(least))
                        * length;
                let steps = (1..=MAX_CHOICES as usize).map(|count| tidy(count as f64 * step));
                sorted(steps.filter(|&it| it <= hazards.end()).chain([time.horizon]))
            }
            (_, [Predictor::Formula(formula)]) if formula.horizons.len() > 1 => {
                formula.horizons.clone()
            }
            _ => Vec::new(),
        };
        times.dedup();
        times
    }
}
