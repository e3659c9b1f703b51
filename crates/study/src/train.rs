//! Runs a recipe: the pipeline once in each validation split, and once on everyone.

use riskglass_core::card::Example;
use riskglass_core::random::seeded;
use riskglass_core::{Card, Input, Model};

use crate::assemble::Parts;
use crate::held_out::Tested;
use crate::judge::judge;
use crate::recipe::ExamplePatient;
use crate::{Cohort, Recipe, Runner, StudyError, pipeline};

/// How many EBMs [`train`] fits.
pub fn ebm_count(recipe: &Recipe) -> usize {
    let (variants, keep) = (recipe.ensemble.members, recipe.ensemble.keep);
    let in_split = 1 + variants + keep.unwrap_or(0);
    recipe.validation.count() * in_split + 1 + variants + keep.unwrap_or(variants)
}

/// `cohort` was made with this `recipe`.
pub fn train(cohort: &Cohort, recipe: &Recipe, runner: &impl Runner) -> Result<Model, StudyError> {
    // A slip in an example should not cost a whole run.
    examples(recipe, &cohort.inputs, &cohort.inputs)?;
    let stream = |index| seeded(recipe.seed.into(), index);
    let everyone: Vec<usize> = (0..cohort.events.len()).collect();
    let splits = recipe.validation.held_out(&cohort.clusters.events, &mut stream(0));
    let tested = runner.map(splits.len(), |split| {
        let (held, rows): (Vec<usize>, Vec<usize>) =
            everyone.iter().partition(|&&row| splits[split][cohort.clusters.of_row[row]]);
        let fitted = pipeline::fit(cohort, &rows, recipe, false, stream(2 + split), runner)?;
        Ok(Tested::new(
            cohort,
            &fitted,
            held,
            recipe.ensemble.combine,
            stream(2 + splits.len() + split),
        ))
    });
    let tested: Vec<Tested> = tested.into_iter().collect::<Result<_, StudyError>>()?;
    let (tuning, performance) = judge(&tested, cohort, recipe);

    let fitted = pipeline::fit(cohort, &everyone, recipe, true, stream(1), runner)?;
    let inputs = fitted.chosen.inputs();
    let mut card = Card {
        about: recipe.about.clone(),
        patients: everyone.len(),
        outcome: Some(cohort.outcome.clone()),
        recipe: Some(recipe.to_toml()?),
        performance: Some(performance),
        trials: fitted.trials,
        cautions: cohort.caution().into_iter().collect(),
        examples: examples(recipe, &cohort.inputs, &inputs)?,
    };
    if card.about.title.is_empty() {
        card.about.title.clone_from(&cohort.outcome.column);
    }
    let parts = Parts {
        inputs,
        members: fitted.members,
        combine: recipe.ensemble.combine,
        calibrator: Some(tuning.calibrator),
    };
    parts.assemble(fitted.chosen.rows(cohort, &everyone).view(), tuning.threshold, card)
}

/// The recipe's examples, checked against the `candidates` and cut down to the `chosen`.
fn examples(
    recipe: &Recipe,
    candidates: &[Input],
    chosen: &[Input],
) -> Result<Vec<Example>, StudyError> {
    let example = |ExamplePatient { name, values }: &ExamplePatient| {
        let mut example = Example { name: name.clone(), values: Default::default() };
        for (column, value) in values {
            let invalid = |problem: String| {
                StudyError::Recipe(format!("example “{name}”, input “{column}”: {problem}"))
            };
            let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
            let input = candidates.iter().find(|input| &input.name == column);
            input
                .ok_or_else(|| invalid("no candidate has that name".into()))?
                .read(&text)
                .map_err(|refusal| invalid(refusal.to_string()))?;
            if chosen.iter().any(|input| &input.name == column && input.read(&text).is_ok()) {
                example.values.insert(column.clone(), text);
            }
        }
        Ok(example)
    };
    recipe.examples.iter().map(example).collect()
}
