//! A recipe's invented patients.

use riskglass_core::Input;
use riskglass_core::card::Example;

use crate::recipe::{ExamplePatient, as_text};
use crate::{Recipe, StudyError};

/// The recipe's examples, checked against the `candidates` and cut down to the `chosen`.
pub(crate) fn checked(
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
            let text = as_text(value);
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
