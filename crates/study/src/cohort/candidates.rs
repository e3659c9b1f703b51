//! A table's column as a candidate input.

use riskglass_core::input::{Category, is_listed};
use riskglass_core::text::{counted, unit_key};
use riskglass_core::{BLANK, Input, Kind, Level, Range};
use riskglass_table::{ColumnKind, Levels, Table};

use crate::error::StudyError;
use crate::recipe::InputNotes;

/// The input that a column makes, and its value in every row.
pub(crate) fn read_input(
    table: &Table,
    column: usize,
    kind: ColumnKind,
    notes: &InputNotes,
    warnings: &mut Vec<String>,
) -> Result<(Input, Vec<f64>), StudyError> {
    let name = &table.names()[column];
    let is_number =
        !notes.describes_category() && (notes.describes_number() || kind == ColumnKind::Number);
    let (mut input, mut values) = if is_number {
        (Input::number(name), table.numbers(column)?)
    } else {
        let (category, values) = read_category(table, column, table.levels(column), notes)?;
        (Input::new(name, Kind::Category(category)), values)
    };
    annotate(&mut input, notes);
    if let Kind::Number(number) = &mut input.kind
        && let Some(written) = table.unit(column)
    {
        if number.unit.is_empty() {
            number.unit = written.into();
        } else if unit_key(&number.unit) != unit_key(written) {
            return Err(StudyError::OtherUnit {
                input: name.clone(),
                stated: number.unit.clone(),
                written: written.into(),
            });
        }
    }
    blank_impossible(&input, &mut values, table, warnings);
    Ok((input, values))
}

/// Gives an input what its author says of it.
pub(crate) fn annotate(input: &mut Input, notes: &InputNotes) {
    input.label = notes.label.clone().unwrap_or_else(|| input.name.clone());
    notes.explain(input);
    input.missing.clone_from(&notes.missing);
    match &mut input.kind {
        Kind::Number(number) => {
            number.unit.clone_from(&notes.unit);
            number.possible = notes.possible.map(|[low, high]| Range { low, high });
            number.whole = notes.whole;
            number.conversion = notes.conversion();
        }
        Kind::Category(category) => {
            for (name, label) in &notes.labels {
                // A level that this table lacks has nothing to label.
                if let Ok(level) = category.read(name) {
                    category.levels[level].label.clone_from(label);
                }
            }
        }
    }
}

/// `values` has one for each of the table's rows.
pub(crate) fn blank_impossible(
    input: &Input,
    values: &mut [f64],
    table: &Table,
    warnings: &mut Vec<String>,
) {
    let Some(number) = input.as_number() else { return };
    let impossible: Vec<usize> = (0..values.len())
        .filter(|&row| !values[row].is_nan() && !number.is_possible(values[row]))
        .collect();
    if let Some(&first) = impossible.first() {
        let count = counted(impossible.len(), "impossible value");
        warnings.push(format!(
            "took {count} of “{}” as blank, the first in row {}",
            input.name,
            table.line(first)
        ));
    }
    for row in impossible {
        values[row] = BLANK;
    }
}

fn read_category(
    table: &Table,
    column: usize,
    found: Levels,
    notes: &InputNotes,
) -> Result<(Category, Vec<f64>), StudyError> {
    if notes.levels.is_empty() {
        let values =
            found.codes.iter().map(|code| code.map_or(BLANK, |code| code as f64)).collect();
        return Ok((Category::named(found.names), values));
    }
    let levels = notes.levels.iter().cloned().map(|[name, label]| Level { name, label }).collect();
    let stated = Category { levels, pooled: None };
    let read = |(row, code): (usize, &Option<usize>)| match code
        .map(|code| stated.read(&found.names[code]))
    {
        None => Ok(BLANK),
        Some(level) => {
            level.map(|level| level as f64).map_err(|refusal| table.error_at(row, column, refusal))
        }
    };
    let values = found.codes.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    Ok((stated, values))
}

/// Gives levels that a file labelled their codes as names, so that a table with either can be scored.
pub(crate) fn name_levels_by_code(input: &mut Input, codes: &[[String; 2]]) {
    let Kind::Category(category) = &mut input.kind else { return };
    // A label such as `1` could be taken for another level's code.
    let all_codes: Vec<String> = codes.iter().map(|[code, _]| code.clone()).collect();
    if category
        .levels
        .iter()
        .any(|level| is_listed(&level.name, &all_codes) || level.label != level.name)
    {
        return;
    }
    for level in &mut category.levels {
        if let Some([code, _]) = codes.iter().find(|[_, label]| *label == level.name) {
            level.name.clone_from(code);
        }
    }
}
