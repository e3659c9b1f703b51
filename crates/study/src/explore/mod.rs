//! Getting to know a cohort before a model is fitted. Every result is plain data, with no NaN.

pub mod baseline;
pub mod blanks;
pub mod odds;
pub mod survival;
pub mod votes;

use riskglass_core::Input;
use riskglass_core::card::{Flow, Unusable};
use riskglass_table::{ColumnKind, Table};

use crate::candidates::read_input;
pub use crate::filters::included;
use crate::patients::is_serial_number;
use crate::roles::Roles;
use crate::{Recipe, StudyError, filters};

/// Who the recipe leaves out, and why.
pub fn flow(table: &Table, recipe: &Recipe) -> Result<Flow, StudyError> {
    let rows =
        if recipe.outcome.column.is_empty() { filters::included } else { filters::with_outcome };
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
        let is_identifier = matches!(kind, ColumnKind::Date | ColumnKind::Text)
            || input.as_number().is_some() && is_serial_number(&input.name, &values);
        match is_identifier && !vouched_for.contains(&column) {
            true => warnings.push(format!("left out “{}”: {}", input.name, Unusable::Identifier)),
            false => variables.push(Variable { column, input, values }),
        }
    }
    Ok(variables)
}
