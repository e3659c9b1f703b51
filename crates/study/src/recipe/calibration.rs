//! How a recipe has scores turned into risks and verdicts.

use riskglass_core::Combine;
use riskglass_stats::ThresholdRule;
use serde::{Deserialize, Serialize};

use super::Recipe;
use super::compared_model::ComparedModel;

/// How scores are to become risks and verdicts.
#[derive(Clone, Copy)]
pub(crate) struct CalibrationRule {
    pub calibration: Calibration,
    pub slope: Slope,
    pub threshold: ThresholdRule,
}

/// That of Platt scaling.
#[derive(Clone, Copy)]
pub(crate) enum Slope {
    Fitted,
    /// Drawn towards 1.
    Shrunk,
    Fixed(f64),
}

impl CalibrationRule {
    fn of_ensemble(recipe: &Recipe) -> Self {
        Self { calibration: Calibration::Platt, slope: Slope::Shrunk, threshold: recipe.threshold }
    }

    /// Another cohort may need any slope. The slope is drawn towards 1 only for a mean of members with
    /// a horizon: censoring leaves little evidence, and a mean is close to calibrated already.
    pub fn of_recalibration(recipe: &Recipe) -> Self {
        let is_shrunk = recipe.outcome.horizon.is_some() && recipe.combine() == Combine::Mean;
        Self {
            slope: if is_shrunk { Slope::Shrunk } else { Slope::Fitted },
            threshold: Self::of_calculator(recipe).threshold,
            ..Self::of_ensemble(recipe)
        }
    }

    pub fn of_compared_model(model: &ComparedModel, recipe: &Recipe) -> Self {
        Self {
            calibration: if model.calibrates_itself() {
                Calibration::None
            } else {
                model.calibration
            },
            slope: Slope::Fitted,
            threshold: model.threshold.unwrap_or(recipe.threshold),
        }
    }

    /// A calculator's risks are always calibrated. A fixed threshold that a compared model set for
    /// uncalibrated ones would then mean something else, so it gives way to the recipe's.
    pub fn of_calculator(recipe: &Recipe) -> Self {
        let Ok(Some(choice)) = recipe.choice() else {
            // A hazard model is calibrated by its baseline, which needs no weights for censoring.
            let calibration =
                if recipe.models_hazards() { Calibration::None } else { Calibration::Platt };
            return Self { calibration, ..Self::of_ensemble(recipe) };
        };
        let own = Self::of_compared_model(&choice.model, recipe);
        match (own.calibration, own.threshold) {
            _ if choice.model.calibrates_itself() => own,
            (Calibration::None, ThresholdRule::Fixed(_)) => {
                Self { calibration: Calibration::Platt, threshold: recipe.threshold, ..own }
            }
            (Calibration::None, _) => Self { calibration: Calibration::Platt, ..own },
            _ => own,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Calibration {
    #[default]
    Platt,
    Isotonic,
    None,
}

impl Calibration {
    pub const ALL: [Self; 3] = [Self::Platt, Self::Isotonic, Self::None];

    pub fn describe(self) -> &'static str {
        match self {
            Self::Platt => "Platt scaling",
            Self::Isotonic => "isotonic regression",
            Self::None => "no calibration",
        }
    }
}
