//! The last job of a training: calibration, the card, and what stands in for the cohort.

use riskglass_core::input::is_listed;
use riskglass_core::model::card::{Caution, Development};
use riskglass_core::predictor::stack::Stack;
use riskglass_core::text::sentence;
use riskglass_core::{Calculator, Card, Model, Predictor};
use serde::{Deserialize, Serialize};

use super::assemble::UnfinishedModel;
use super::context::JobContext;
use super::job::Job;
use super::pipeline::Trained;
use super::prepared_set::PreparedSet;
use super::uncertainty;
use crate::cohort::{Cohort, examples};
use crate::error::StudyError;
use crate::evaluate::held_out::HeldOutScores;
use crate::evaluate::performance::{cap_cost, evaluate};
use crate::evaluate::{proportionality, reversals};
use crate::recipe::Recipe;

fn finished_model(
    cohort: &Cohort,
    recipe: &Recipe,
    set: &PreparedSet,
    Finish { trained, tested, centres }: Finish,
) -> Result<Model, StudyError> {
    let (chosen, choice) = (&set.chosen, recipe.choice()?);
    let (calibration, performance) = evaluate(&tested, &centres, cohort, recipe);
    let uncertainty = uncertainty::measure(cohort, recipe, set, &trained, &calibration);
    let Trained { mut members, trials, tuned, doubts, ratios, .. } = trained;
    let mut doubts: Vec<String> = doubts.iter().map(|doubt| sentence(doubt)).collect();
    if let ([Predictor::Hazards(hazards)], Some(history)) =
        (&members[..], set.training.history(cohort))
    {
        let rows = set.blanks().expected(&chosen.inputs, set.rows.view());
        doubts.extend(proportionality::cautions(hazards, &chosen.inputs, rows.view(), &history));
    }

    if let Some(combiner) = calibration.steps {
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

    for (name, notes) in &mut recorded.inputs {
        for correction in &mut notes.corrections {
            correction
                .to
                .take_if(|to| cohort.rare_corrections.contains(&(name.clone(), to.clone())));
        }
    }
    let holds_patients =
        members.iter().any(Predictor::holds_patients).then(Caution::holds_patients);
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
            .chain(doubts.into_iter().map(Caution::Other))
            .chain(holds_patients)
            .collect(),
        examples: examples::checked(recipe, &cohort.inputs, &inputs)?,
        horizon: recipe.horizon_in_words(),
        time: recipe.time(),
        ratios,
        ..Card::default()
    };

    let parts = UnfinishedModel {
        inputs,
        imputer: chosen.imputer.clone(),
        members,
        combine: recipe.combine(),
        calibrator: (!recipe.is_calibrated_by_its_fit()).then_some(calibration.calibrator),
    };
    let model = parts.assemble(set.rows.view(), calibration.threshold, card)?;
    let mut model = Model { uncertainty, ..model };
    model.card.development = Some(Development {
        tuned,
        cap: cap_cost(&tested, cohort, recipe, model.inputs.len()),
        reversals: reversals::find(&Calculator::new(model.clone())?),
        ..cohort.development()
    });
    Ok(model)
}

/// Makes the model from the members that learnt from everyone.
#[derive(Serialize, Deserialize)]
pub struct Finish {
    pub trained: Trained,
    /// By validation split.
    pub tested: Vec<HeldOutScores>,
    /// By centre, if each was left out in turn.
    pub centres: Vec<HeldOutScores>,
}

impl Job for Finish {
    type Output = Model;

    fn run(self, context: &JobContext) -> Result<Model, StudyError> {
        let fit = self.trained.fit.clone();
        context
            .with_prepared(&fit, |set| finished_model(&context.cohort, &context.recipe, set, self))
    }
}
