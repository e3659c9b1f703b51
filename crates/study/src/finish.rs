//! The last job of a training: calibration, the card, and what stands in for the cohort.

use riskglass_core::{Card, Model};

use crate::assemble::Parts;
use crate::jobs::Finish;
use crate::judge::judge;
use crate::pipeline::Chosen;
use crate::{Cohort, Recipe, StudyError, examples};

pub(crate) fn model(
    cohort: &Cohort,
    recipe: &Recipe,
    chosen: &Chosen,
    Finish { members, trials, tested, .. }: Finish,
) -> Result<Model, StudyError> {
    let (tuning, performance) = judge(&tested, cohort, recipe);
    let (inputs, everyone): (_, Vec<usize>) =
        (chosen.inputs.clone(), (0..cohort.events.len()).collect());
    let mut card = Card {
        about: recipe.about.clone(),
        patients: everyone.len(),
        outcome: Some(cohort.outcome.clone()),
        recipe: Some(recipe.to_toml()?),
        performance: Some(performance),
        trials,
        cautions: cohort.caution().into_iter().collect(),
        examples: examples::checked(recipe, &cohort.inputs, &inputs)?,
        horizon: recipe.horizon_in_words(),
        development: Some(cohort.development()),
        recalibrations: Vec::new(),
    };
    if card.about.title.is_empty() {
        card.about.title.clone_from(&cohort.outcome.column);
    }
    let parts = Parts {
        inputs,
        imputer: chosen.imputer.clone(),
        members,
        combine: recipe.combine(),
        calibrator: Some(tuning.calibrator),
    };
    parts.assemble(chosen.rows(cohort, &everyone).view(), tuning.threshold, card)
}
