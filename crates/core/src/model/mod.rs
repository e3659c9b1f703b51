//! Everything that a model file holds beside its inputs and predictors, and the file itself.
//!
//! A change to a serialised type here changes the file format; see docs/model-file.md.

pub mod background;
pub mod card;
mod check;
mod decoder;
mod error;
pub mod file;
mod horizons;
pub mod imputer;
pub mod joint;
mod listing;
mod platt;
pub mod sampler;
pub mod uncertainty;

use serde::{Deserialize, Serialize};

use crate::input::Input;
use crate::predictor::formula::Formula;
use crate::predictor::{Combine, Predictor};
use crate::text::counted;
use card::Card;
pub use check::check_predictors;
pub use error::ModelError;
pub use horizons::HorizonError;
use imputer::Imputer;
use joint::Joint;
pub use listing::Listing;
pub use platt::Platt;
use uncertainty::Uncertainty;

pub const MAX_MEMBERS: usize = 1000;
pub const MAX_BACKGROUND_ROWS: usize = 10_000;
/// Said of a model that records no [`Uncertainty`].
pub const BLANKS_ONLY: &str = "This model’s range allows for missing values only. It does not include the uncertainty due to the size of its cohort.";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// Most important first, where that is known.
    pub inputs: Vec<Input>,
    /// With none, a blank takes its input's fill.
    #[serde(default)]
    pub imputer: Option<Imputer>,
    pub members: Vec<Predictor>,
    pub combine: Combine,
    pub calibrator: Option<Platt>,
    /// A risk of at least this is classed as above.
    pub threshold: f64,
    /// Synthetic rows with no blanks, which explanations compare a patient with.
    pub background: Vec<Vec<f64>>,
    pub joint: Joint,
    /// With none, a patient's range covers the blanks only.
    #[serde(default)]
    pub uncertainty: Option<Uncertainty>,
    pub card: Card,
}

impl Model {
    pub fn calibration(&self) -> Platt {
        self.calibrator.unwrap_or(Platt::IDENTITY)
    }

    /// The values that are scored for `row`.
    pub fn filled(&self, row: &[f64]) -> Vec<f64> {
        imputer::filled(&self.inputs, self.imputer.as_ref(), row)
    }

    /// Those of its members that have no risk for some values.
    pub fn formulas(&self) -> Vec<Formula> {
        self.members.iter().filter_map(Predictor::as_formula).cloned().collect()
    }

    /// Its formula, if it is one with a total of points.
    pub fn points_score(&self) -> Option<&Formula> {
        match &self.members[..] {
            [Predictor::Formula(formula)] if formula.points.is_some() => Some(formula),
            _ => None,
        }
    }

    /// Whether its file gives away training rows.
    pub fn holds_patients(&self) -> bool {
        self.members.iter().any(Predictor::holds_patients)
    }

    /// Until it is calibrated, a maximum or a class-weighted model may only be called a score.
    pub fn gives_risk(&self) -> bool {
        let is_maximum = self.combine == Combine::Max && self.members.len() > 1;
        self.calibrator.is_some() || !(is_maximum || self.card.is_class_weighted)
    }

    /// All that must be said beside a result that has a range.
    pub fn cautions(&self) -> Vec<String> {
        let mut cautions = self.card.all_cautions();
        if self.uncertainty.is_none() {
            cautions.push(BLANKS_ONLY.into());
        }
        cautions
    }

    /// What kind of model it is: "the mean of 2 random forests and 1 neural network".
    pub fn describe(&self) -> String {
        let mut counts: Vec<(&str, usize)> = Vec::new();
        for family in self.members.iter().map(Predictor::family) {
            match counts.iter_mut().find(|(known, _)| *known == family) {
                Some((_, count)) => *count += 1,
                None => counts.push((family, 1)),
            }
        }
        let mut parts: Vec<String> =
            counts.iter().map(|&(family, count)| counted(count, family)).collect();
        let last = parts.pop().unwrap_or_default();
        let members =
            if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) };
        match (&self.members[..], self.combine) {
            ([only], _) => format!("one {}", only.family()),
            (_, Combine::Max) => format!("the maximum of {members}"),
            (_, Combine::Mean) => format!("the mean of {members}"),
        }
    }
}
