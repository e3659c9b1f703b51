//! Everything that a model file holds, and the rules that it must satisfy.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::imputer::{self, Imputer};
use crate::joint::{Joint, Step};
use crate::math::sigmoid;
use crate::number::counted;
use crate::predictor::is_log_odds;
use crate::uncertainty::Uncertainty;
use crate::{Card, Combine, Input, Kind, Predictor, Range};

pub const MAX_INPUTS: usize = 1000;
pub const MAX_MEMBERS: usize = 1000;
pub const MAX_BACKGROUND_ROWS: usize = 10_000;
/// Said of a model that records no [`Uncertainty`].
pub const BLANKS_ONLY: &str = "This model’s range covers the blanks only. It leaves out the doubt that comes from the size of its cohort.";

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

/// Platt scaling: risk = sigmoid(slope × score + intercept), where the score is a log-odds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Platt {
    /// Positive, so that calibration keeps the order of patients.
    pub slope: f64,
    pub intercept: f64,
}

impl Platt {
    pub const IDENTITY: Self = Self { slope: 1.0, intercept: 0.0 };

    pub fn log_odds(self, score: f64) -> f64 {
        self.slope * score + self.intercept
    }

    pub fn risk(self, score: f64) -> f64 {
        sigmoid(self.log_odds(score))
    }
}

#[derive(Clone, Debug, Error, PartialEq)]
pub enum ModelError {
    #[error("this is not a riskglass model file")]
    NotAModel,
    #[error(
        "this model file has format {found}, and this riskglass reads formats up to {supported}; \
         open it with a newer riskglass"
    )]
    Newer { found: u16, supported: u16 },
    #[error("this model file is damaged ({0}); get a fresh copy of it")]
    Damaged(String),
    #[error("the model is larger than the limit of {0} MB unpacked")]
    TooLarge(usize),
    #[error("the model is not valid: {0}")]
    Invalid(String),
}

impl Model {
    pub fn calibration(&self) -> Platt {
        self.calibrator.unwrap_or(Platt::IDENTITY)
    }

    /// The values that are scored for `row`.
    pub fn filled(&self, row: &[f64]) -> Vec<f64> {
        imputer::filled(&self.inputs, self.imputer.as_ref(), row)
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

    /// Checks all that scoring and explaining rely on, so that neither can panic.
    pub fn check(&self) -> Result<(), ModelError> {
        check_predictors(&self.inputs, &self.members)?;
        let Platt { slope, intercept } = self.calibration();
        require(slope > 0.0 && is_log_odds(slope) && is_log_odds(intercept), || {
            "its calibration is out of range".into()
        })?;
        require((0.0..=1.0).contains(&self.threshold), || {
            "its threshold is not a probability".into()
        })?;

        let imputes = self.imputer.iter().all(|imputer| imputer.fits(&self.inputs));
        require(imputes, || "its imputer does not fit its inputs".into())?;

        let errors_fit = self.uncertainty.iter().all(|it| it.fits(self.inputs.len()));
        require(errors_fit, || "its uncertainty does not fit its inputs".into())?;

        let is_complete = |row: &Vec<f64>| {
            row.len() == self.inputs.len()
                && self.inputs.iter().zip(row).all(|(input, &x)| input.holds(x))
        };
        let rows_fit = (1..=MAX_BACKGROUND_ROWS).contains(&self.background.len());
        require(rows_fit && self.background.iter().all(is_complete), || {
            "its background rows do not fit its inputs".into()
        })?;

        let has_counts = self
            .card
            .performance
            .as_ref()
            .is_none_or(|performance| !performance.operating_points.is_empty());
        require(has_counts, || "its performance has no counts".into())?;

        let Joint { marginals, correlation } = &self.joint;
        let fits = marginals.len() == self.inputs.len()
            && self
                .inputs
                .iter()
                .zip(marginals)
                .all(|(input, steps)| is_distribution(input, steps))
            && correlation.iter().all(|r| r.abs() <= 1.0);
        require(fits, || "its joint distribution does not fit its inputs".into())
    }
}

/// Checks what [`crate::Ensemble::new`] relies on.
pub fn check_predictors(inputs: &[Input], members: &[Predictor]) -> Result<(), ModelError> {
    for (what, count, limit) in
        [("inputs", inputs.len(), MAX_INPUTS), ("members", members.len(), MAX_MEMBERS)]
    {
        require((1..=limit).contains(&count), || {
            format!("it has {count} {what}; 1 to {limit} are allowed")
        })?;
    }
    let mut names = HashSet::new();
    for input in inputs {
        require(names.insert(&input.name), || format!("two inputs are named “{}”", input.name))?;
        require(is_sound(input), || {
            format!("input “{}” has a malformed range, level or fill", input.name)
        })?;
    }
    for (number, member) in (1..).zip(members) {
        let invalid = |problem| ModelError::Invalid(format!("in member {number}, {problem}"));
        member.check(inputs, 0).map_err(invalid)?;
        if let Some(&input) = member.needs_filled().iter().find(|&&i| inputs[i].fill.is_none()) {
            return Err(invalid(format!("a blank “{}” has no value", inputs[input].name)));
        }
    }
    Ok(())
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), ModelError> {
    if holds { Ok(()) } else { Err(ModelError::Invalid(otherwise())) }
}

fn is_sound(input: &Input) -> bool {
    let is_ordered =
        |range: Range| range.low <= range.high && range.low.is_finite() && range.high.is_finite();
    let kind_is_sound = match &input.kind {
        Kind::Number(number) => {
            let converts = number
                .conversion
                .as_ref()
                .is_none_or(|to| to.factor > 0.0 && (to.factor + to.offset).is_finite());
            converts
                && [number.seen, number.usual].into_iter().chain(number.possible).all(is_ordered)
        }
        Kind::Category(category) => category.pooled.unwrap_or(0) < category.levels.len(),
    };
    kind_is_sound && input.fill.is_none_or(|fill| input.holds(fill))
}

fn is_distribution(input: &Input, steps: &[Step]) -> bool {
    let total: f64 = steps.iter().map(|step| step.share).sum();
    (total - 1.0).abs() < 1e-10
        && steps.iter().all(|step| step.share > 1e-9 && input.holds(step.value))
}
