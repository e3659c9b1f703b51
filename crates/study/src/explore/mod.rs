//! Getting to know a cohort before a model is fitted, with a file for each analysis. Every result is
//! plain data, with no NaN.

pub mod baseline;
pub mod blanks;
pub mod ratios;
pub mod survival;
pub mod votes;

use riskglass_core::Input;
use riskglass_core::model::card::{Flow, Unusable};
use riskglass_table::Table;

use crate::cohort::candidates::read_input;
use crate::cohort::guards::identifiers::names_patients;
use crate::cohort::roles::Roles;
use crate::cohort::{filters, patients};
use crate::error::StudyError;
use crate::recipe::Recipe;

/// Who the recipe leaves out, and why.
pub fn flow(table: &Table, recipe: &Recipe) -> Result<Flow, StudyError> {
    let rows =
        if recipe.outcome.column.is_empty() { filters::included } else { patients::with_outcome };
    Ok(rows(table, recipe)?.flow())
}

/// A candidate that is a number or a category, however little it varies.
struct Variable {
    column: usize,
    input: Input,
    values: Vec<f64>,
}

/// In the table's order.
fn variables(
    table: &Table,
    recipe: &Recipe,
    warnings: &mut Vec<String>,
) -> Result<Vec<Variable>, StudyError> {
    let (mut roles, vouched_for) = (Roles::new(table, recipe)?, Roles::vouched_for(table, recipe));
    roles.candidates.sort_unstable();
    let mut variables = Vec::new();
    for &column in &roles.candidates {
        let kind = table.kind(column);
        let (input, values) = read_input(table, column, kind, &roles.notes_on(column), warnings)?;
        if !vouched_for.contains(&column) && names_patients(&input, kind, &values) {
            warnings.push(format!("left out “{}”: {}", input.name, Unusable::Identifier))
        } else {
            variables.push(Variable { column, input, values })
        }
    }
    Ok(variables)
}
