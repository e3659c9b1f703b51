//! The last job of a training: calibration, the card, and what stands in for the cohort.

use riskglass_core::card::Development;
use riskglass_core::input::is_listed;
use riskglass_core::number::sentence;
use riskglass_core::stack::Stack;
use riskglass_core::{Calculator, Card, Model, Predictor};

use crate::assemble::Parts;
use crate::held_out::Tested;
use crate::judge::{cap_cost, judge};
use crate::pipeline::Stage;
use crate::train::Trained;
use crate::{Cohort, Recipe, StudyError, examples, reversals, uncertainty};

const HOLDS_PATIENTS: &str = "This model holds the values of patients that it was trained on. Share it only as you would share their records.";

pub(crate) fn model(
    cohort: &Cohort,
    recipe: &Recipe,
    stage: &Stage,
    trained: Trained,
    tested: &[Tested],
) -> Result<Model, StudyError> {
    let (chosen, choice) = (&stage.chosen, recipe.choice()?);
    let (tuning, performance) = judge(tested, cohort, recipe);
    let uncertainty = uncertainty::measure(recipe, stage, &trained, &tuning);
    let Trained { mut members, trials, tuned, doubts, .. } = trained;

    if let Some(combiner) = tuning.steps {
        members = vec![Predictor::Stack(Stack { bases: members, combiner }.into())];
    }
    // The recipe that is recorded states its model in full, and no other.
    let mut recorded = recipe.clone();
    recorded.compare.models = choice.iter().flat_map(|it| it.parts()).cloned().collect();
    recorded.model = choice.map(|it| it.model.name());

    // The model is published, so it names no outcome that only a few patients had.
    let mut outcome = cohort.outcome.clone();
    let is_rare = |level: &String| is_listed(level, &cohort.rare_outcomes);
    let codes = recorded
        .inputs
        .iter_mut()
        .filter(|(name, _)| name.eq_ignore_ascii_case(&cohort.outcome.column));
    for levels in [
        &mut outcome.negative,
        &mut outcome.competing,
        &mut outcome.missing,
        &mut recorded.outcome.negative,
        &mut recorded.outcome.competing,
    ]
    .into_iter()
    .chain(codes.map(|(_, notes)| &mut notes.missing))
    {
        levels.retain(|level| !is_rare(level));
    }

    let holds_patients =
        members.iter().any(Predictor::holds_patients).then(|| HOLDS_PATIENTS.into());
    let inputs = chosen.inputs.clone();
    let card = Card {
        about: recipe.about_model(&cohort.outcome.column),
        patients: cohort.events.len(),
        outcome: Some(outcome),
        recipe: Some(recorded.to_toml()?),
        performance: Some(performance),
        trials,
        cautions: cohort
            .caution()
            .into_iter()
            .chain(doubts.iter().map(|doubt| sentence(doubt)))
            .chain(holds_patients)
            .collect(),
        examples: examples::checked(recipe, &cohort.inputs, &inputs)?,
        horizon: recipe.horizon_in_words(),
        ..Card::default()
    };

    let parts = Parts {
        inputs,
        imputer: chosen.imputer.clone(),
        members,
        combine: recipe.combine(),
        calibrator: Some(tuning.calibrator),
    };
    let model = parts.assemble(stage.rows.view(), tuning.threshold, card)?;
    let mut model = Model { uncertainty, ..model };
    model.card.development = Some(Development {
        tuned,
        cap: cap_cost(tested, cohort, recipe, model.inputs.len()),
        reversals: reversals::find(&Calculator::new(model.clone())?),
        ..cohort.development()
    });
    Ok(model)
}
