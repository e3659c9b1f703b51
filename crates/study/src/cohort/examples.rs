//! A recipe's invented patients.

use riskglass_core::Input;
use riskglass_core::model::card::Example;

use crate::error::StudyError;
use crate::recipe::{ExamplePatient, Recipe, as_text};

/// The recipe's examples, checked against the `candidates` and cut down to the `chosen`.
pub(crate) fn checked(
    recipe: &Recipe,
    candidates: &[Input],
    chosen: &[Input],
) -> Result<Vec<Example>, StudyError> {
    let example = |ExamplePatient { name, values }: &ExamplePatient| {
        let mut example = Example { name: name.clone(), values: Default::default() };
        for (column, value) in values {
            let text = as_text(value);
            let Some(input) = candidates.iter().find(|input| &input.name == column) else {
                return Err(StudyError::ExampleInput {
                    example: name.clone(),
                    input: column.clone(),
                });
            };
            if let Err(refusal) = input.read(&text) {
                return Err(StudyError::ExampleValue {
                    example: name.clone(),
                    input: column.clone(),
                    problem: refusal.into(),
                });
            }
            if chosen.iter().any(|input| &input.name == column && input.read(&text).is_ok()) {
                example.values.insert(column.clone(), text);
            }
        }
        Ok(example)
    };
    recipe.examples.iter().map(example).collect()
}
