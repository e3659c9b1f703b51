//! The rules that a model must satisfy, so that scoring and explaining cannot panic.

use std::collections::HashSet;

use super::error::ModelError;
use super::joint::{Joint, Step};
use super::platt::Platt;
use super::{MAX_BACKGROUND_ROWS, MAX_MEMBERS, Model};
use crate::input::{Input, Kind, MAX_INPUTS};
use crate::math::Range;
use crate::predictor::Predictor;
use crate::predictor::log_odds::is_log_odds;

impl Model {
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

        require(self.card.about.has_sound_bands(), || "its risk bands are out of order".into())?;
        let imputes = self.imputer.iter().all(|imputer| imputer.fits(&self.inputs));
        require(imputes, || "its imputer does not fit its inputs".into())?;

        let errors_fit = self.uncertainty.iter().all(|it| it.fits(self.inputs.len()));
        require(errors_fit, || "its uncertainty does not fit its inputs".into())?;

        let ratios_fit = self.card.ratios.iter().all(|ratio| ratio.input < self.inputs.len());
        require(ratios_fit, || "its ratios do not fit its inputs".into())?;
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

/// Checks what [`crate::engine::Ensemble::new`] relies on.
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
