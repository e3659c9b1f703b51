//! Which of a table's rows a recipe takes. The table counts each that is left out, and why.

use std::cmp::Ordering;

use riskglass_core::input::{level_key, read_setting};
use riskglass_core::text::precise;
use riskglass_table::{ColumnKind, Table, TableError, unambiguous_date};

use super::outcomes;
use super::roles::Roles;
use crate::error::StudyError;
use crate::recipe::Recipe;

/// The longer of two that begin alike comes first.
const OPERATORS: [&str; 11] = [">=", "<=", "!=", "==", "≥", "≤", "≠", ">", "<", "=", "is present"];

/// The rows that pass the filters and are not too blank, with the codes for a blank applied.
pub fn included(table: &Table, recipe: &Recipe) -> Result<Table, StudyError> {
    recipe.check()?;
    let mut table = Roles::mended(table, recipe)?;
    if table.row_count() == 0 {
        return Err(TableError::NoRows.into());
    }
    for filter in &recipe.filters {
        for condition in conditions(&table, filter) {
            apply(&mut table, condition, recipe)?;
        }
    }
    if recipe.missing.max_row_share < 1.0 {
        let is_kept = |&column: &usize| {
            table.blank_count(column) as f64
                <= recipe.missing.max_column_share * table.row_count() as f64
        };
        let columns: Vec<usize> =
            Roles::new(&table, recipe)?.candidates.into_iter().filter(is_kept).collect();
        let (all, limit) = (table.clone(), recipe.missing.max_row_share);
        let blanks =
            |row| columns.iter().filter(|&&column| all.text(row, column).is_none()).count();
        table.set_aside(&format!("with over {} of the candidates blank", precise(limit)), |row| {
            blanks(row) as f64 / columns.len() as f64 > limit
        });
    }
    any_left(table)
}

/// The included rows that have an outcome and, if it is one in time, a time.
pub(crate) fn rows_with_outcome(table: &Table, recipe: &Recipe) -> Result<Table, StudyError> {
    let mut table = included(table, recipe)?;
    table.set_aside_blanks(&recipe.outcome.column)?;
    if !recipe.outcome.time.is_empty() {
        let times = outcomes::times(&table, &recipe.outcome.time)?;
        table.set_aside(outcomes::NO_TIME, |row| times[row].is_nan());
    }
    any_left(table)
}

fn any_left(table: Table) -> Result<Table, StudyError> {
    let reasons = || table.flow().remarks(&[]).join("; ");
    if table.row_count() > 0 || table.flow().left_out.is_empty() {
        Ok(table)
    } else {
        Err(StudyError::NoRowLeft(reasons()))
    }
}

/// A filter's parts between the word `and`, where what follows is a condition of its own.
fn conditions<'a>(table: &Table, filter: &'a str) -> Vec<&'a str> {
    const AND: &str = " and ";
    let is_condition = |text: &str| matches!(parts(table, text), Some((Ok(_), ..)));
    let (mut all, mut start) = (Vec::new(), 0);
    for (at, _) in filter.to_ascii_lowercase().match_indices(AND) {
        if is_condition(&filter[start..at]) && is_condition(&filter[at + AND.len()..]) {
            all.push(filter[start..at].trim());
            start = at + AND.len();
        }
    }
    all.push(filter[start..].trim());
    all
}

/// A condition's column, operator and value.
fn parts<'a>(
    table: &Table,
    condition: &'a str,
) -> Option<(Result<usize, TableError>, &'static str, &'a str)> {
    // A column's name may hold an operator too, so every place is tried.
    let places = condition.char_indices().filter_map(|(at, _)| {
        let operator =
            OPERATORS.into_iter().find(|operator| condition[at..].starts_with(operator))?;
        Some((
            table.find(condition[..at].trim()),
            operator,
            condition[at + operator.len()..].trim(),
        ))
    });
    places.min_by_key(|(column, ..)| column.is_err())
}

/// For each condition of a filter that names levels, its column and those levels.
pub(crate) fn named_levels(table: &Table, filter: &str) -> Vec<(usize, Vec<String>)> {
    let named = |condition| match parts(table, condition)? {
        (Ok(column), "=" | "==" | "!=" | "≠", value) => {
            Some((column, value.split('|').map(|level| table.as_labelled(column, level)).collect()))
        }
        _ => None,
    };
    conditions(table, filter).into_iter().filter_map(named).collect()
}

fn apply(table: &mut Table, filter: &str, recipe: &Recipe) -> Result<(), StudyError> {
    let understood = parts(table, filter)
        .filter(|&(_, operator, value)| operator != "is present" || value.is_empty());
    let (column, operator, value) =
        understood.ok_or_else(|| StudyError::FilterSyntax(filter.into()))?;
    let column = column?;
    table.set_aside_blanks(&table.names()[column].clone())?;

    let is_date = table.kind(column) == ColumnKind::Date;
    let passes: Vec<bool> = match operator {
        "is present" => return Ok(()),
        _ if is_date => {
            let limit =
                unambiguous_date(value).ok_or_else(|| StudyError::FilterDate(filter.into()))?;
            table
                .dates(column)?
                .into_iter()
                .map(|date| meets(operator, date.partial_cmp(&Some(limit))))
                .collect()
        }
        "=" | "==" | "!=" | "≠" => {
            let (levels, notes) = (table.levels(column), recipe.notes_on(&table.names()[column]));
            let find = |level: &str| {
                let key = level_key(&table.as_labelled(column, level));
                let is_named = |name: &String| level_key(name) == key;
                let is_labelled = |name: &String| {
                    notes.and_then(|notes| notes.label_of(name)).is_some_and(is_named)
                };
                let code = levels
                    .names
                    .iter()
                    .position(is_named)
                    .or_else(|| levels.names.iter().position(is_labelled));
                code.map(Some).ok_or_else(|| StudyError::FilterLevel {
                    filter: filter.into(),
                    level: level.trim().into(),
                })
            };
            let named: Vec<Option<usize>> = value.split('|').map(find).collect::<Result<_, _>>()?;
            levels
                .codes
                .iter()
                .map(|code| named.contains(code) == operator.starts_with('='))
                .collect()
        }
        _ => {
            let limit = read_setting(value).map_err(|refusal| StudyError::FilterLimit {
                filter: filter.into(),
                problem: refusal.into(),
            })?;
            table
                .numbers(column)?
                .into_iter()
                .map(|number| meets(operator, number.partial_cmp(&limit)))
                .collect()
        }
    };
    table.set_aside(&format!("not meeting “{filter}”"), |row| !passes[row]);
    Ok(())
}

/// `order` is that of a row's value against the filter's.
fn meets(operator: &str, order: Option<Ordering>) -> bool {
    order.is_some_and(|order| match operator {
        "<" => order.is_lt(),
        "<=" | "≤" => order.is_le(),
        ">" => order.is_gt(),
        ">=" | "≥" => order.is_ge(),
        "!=" | "≠" => order.is_ne(),
        _ => order.is_eq(),
    })
}
