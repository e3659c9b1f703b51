//! A recipe's compared models, and the one that it trains.

use riskglass_core::Combine;
use riskglass_learn::Learner;

use super::calibration::CalibrationRule;
use super::compared_model::{ComparedModel, names};
use super::error::{LearnerError, RecipeError};
use super::steps::Filling;
use super::{Calibration, Members, Recipe, ThresholdRule};

/// The model that a recipe trains, where that is not the ensemble of EBMs.
pub struct Choice {
    pub model: ComparedModel,
    pub bases: Vec<ComparedModel>,
}

impl Choice {
    /// The bases, then the model.
    pub fn parts(&self) -> impl Iterator<Item = &ComparedModel> {
        self.bases.iter().chain([&self.model])
    }

    /// Whether its model file would hold training rows.
    pub fn keeps_patients(&self) -> bool {
        self.parts().any(|part| part.untuned().is_ok_and(|learner| learner.keeps_patients()))
    }
}

impl Recipe {
    /// The models to compare.
    pub fn compared_models(&self) -> Vec<ComparedModel> {
        if self.compare.models.is_empty() {
            Self::quick().compare.models
        } else {
            self.compare.models.clone()
        }
    }

    /// Takes the compared models after one was changed, added at the end or removed. Stacks follow a
    /// base that is renamed or gone, and a name that is taken gets a number.
    pub fn set_compared_models(
        &mut self,
        mut models: Vec<ComparedModel>,
    ) -> Result<(), RecipeError> {
        let old = self.compared_models();
        if let Some(changed) = (0..models.len())
            .find(|&index| models.len() >= old.len() && old.get(index) != Some(&models[index]))
        {
            let (name, mut numbers) = (models[changed].name(), 2..);
            while models.iter().filter(|model| model.is_named(&models[changed].name())).count() > 1
            {
                models[changed].name = format!("{name} {}", numbers.next().unwrap_or(0));
            }
        }
        let new = models.clone();
        let follow = |name: &String| match old.iter().position(|model| model.is_named(name)) {
            Some(index) if new.len() >= old.len() => Some(new[index].name()),
            _ => new.iter().any(|model| model.is_named(name)).then(|| name.clone()),
        };
        models.retain_mut(|model| {
            let was_stack = model.is_stack();
            model.bases = model.bases.iter().filter_map(follow).collect();
            model.is_stack() == was_stack
        });
        if models.is_empty() {
            return Err(RecipeError::LastModel);
        }
        let is_left = |name: &String| models.iter().any(|model| model.is_named(name));
        (self.model, self.compare.models) =
            (self.model.as_ref().and_then(follow).filter(is_left), models);
        self.check()
    }

    /// Whether its model learns each cause's hazard from all of the follow-up. Any other model of an
    /// outcome in time learns who has the event by the horizon, with weights for censoring.
    pub fn models_hazards(&self) -> bool {
        let Members { keep, tune, combine, .. } = &self.ensemble;
        self.outcome.horizon.is_some()
            && match self.choice() {
                Ok(Some(choice)) => matches!(choice.model.untuned(), Ok(Learner::Cox(_))),
                _ => keep.is_none() && tune.is_empty() && *combine != Some(Combine::Max),
            }
    }

    /// Whether its model's own risks are used as they are.
    pub fn is_calibrated_by_its_fit(&self) -> bool {
        CalibrationRule::of_calculator(self).calibration == Calibration::None
    }

    /// Whether the model that it trains would hold training rows.
    pub fn keeps_patients(&self) -> bool {
        self.choice().is_ok_and(|choice| choice.is_some_and(|choice| choice.keeps_patients()))
    }

    /// How the model that it trains fills a blank, in words.
    pub fn filling(&self) -> &'static str {
        match (self.missing.method, &self.model) {
            (Filling::Mean, Some(_)) => "the median, or the commonest level",
            (method, _) => method.describe(),
        }
    }

    /// How the threshold of the model that it trains is chosen.
    pub fn threshold_rule(&self) -> ThresholdRule {
        CalibrationRule::of_calculator(self).threshold
    }

    /// `model` names one of the compared models, or else a learner.
    pub fn choice(&self) -> Result<Option<Choice>, RecipeError> {
        let Some(name) = &self.model else { return Ok(None) };
        let models = self.compared_models();
        let named = models.iter().find(|model| model.is_named(name)).cloned();
        let Some(model) = named.or(Some(ComparedModel::of(name)).filter(|it| it.untuned().is_ok()))
        else {
            return Err(RecipeError::UnknownModel { name: name.clone(), models: names(&models) });
        };
        Ok(Some(model.with_bases(&models)?))
    }

    /// An input that has a constraint, if `model` cannot keep to one.
    pub(crate) fn constraint_ignored_by(&self, model: &ComparedModel) -> Option<&str> {
        let is_ebm = !model.is_stack() && matches!(model.untuned(), Ok(Learner::Ebm(_)));
        let mut held = self.inputs.iter().filter(|(_, notes)| notes.is_constrained() && !is_ebm);
        held.next().map(|(name, _)| name.as_str())
    }
}

impl ComparedModel {
    pub(crate) fn with_bases(&self, models: &[Self]) -> Result<Choice, LearnerError> {
        let bases = self.bases_among(models)?.into_iter().map(|base| models[base].clone());
        Ok(Choice { model: self.clone(), bases: bases.collect() })
    }
}
