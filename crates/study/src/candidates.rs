//! A table's column as a candidate input.

use riskglass_core::card::Unusable;
use riskglass_core::input::Category;
use riskglass_core::number::{counted, unit_key};
use riskglass_core::{BLANK, Input, Kind, Level, MIN_PATIENTS, Range};
use riskglass_learn::ebm::MAX_LEVELS;
use riskglass_table::{ColumnKind, Levels, Table};

use crate::patients::is_serial_number;
use crate::prepare::credible_range;
use crate::recipe::InputNotes;
use crate::{StudyError, prepare};

/// On a shorter scale, −1 may well be a score.
const MIN_SPREAD_BESIDE_MINUS_ONE: f64 = 10.0;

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
            return Err(StudyError::Recipe(format!(
                "“{name}” is said to be in {}, and its cells are in {written}",
                number.unit
            )));
        }
    }
    blank_impossible(&input, &mut values, table, warnings);
    Ok((input, values))
}

/// Gives an input what its author says of it.
pub(crate) fn annotate(input: &mut Input, notes: &InputNotes) {
    input.label = notes.label.clone().unwrap_or_else(|| input.name.clone());
    input.help.clone_from(&notes.help);
    input.other_names.clone_from(&notes.other_names);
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
        .filter(|&row| !values[row].is_nan() && number.check(values[row]).is_err())
        .collect();
    if let Some(&first) = impossible.first() {
        let count = counted(impossible.len(), "impossible value");
        warnings.push(format!(
            "took {count} of “{}” as blank, the first in row {}",
            input.name,
            table.line(first)
        ));
    }
    impossible.into_iter().for_each(|row| values[row] = BLANK);
}

/// What to say of a number's values that seem to be a code for a blank, or to be mistyped.
pub(crate) fn odd_values(input: &Input, present: &[f64]) -> Option<String> {
    /// A long tail is no mistake, so a value must also be this many times the last credible one.
    const MIN_LEAP: f64 = 5.0;
    input.as_number()?;
    let name = &input.name;
    if let Some((code, count)) = likely_code(input, present) {
        return Some(format!(
            "“{name}” is {code} in {}; if that means missing, list it among the column’s codes",
            counted(count, "row")
        ));
    }
    let (credible, highest) = (credible_range(present), *present.last()?);
    let next = present.iter().copied().rfind(|&value| credible.contains(value))?;
    (credible.low < credible.high && !credible.contains(highest) && highest > MIN_LEAP * next.abs())
        .then(|| format!("“{name}” is {highest} in a row, far above its other values; if that is mistyped, mend it or state the column’s possible range"))
}

/// A number such as −1, −99 or 999 that stands apart from a column's others, and how many rows have it.
/// `present` is sorted.
pub(crate) fn likely_code(input: &Input, present: &[f64]) -> Option<(f64, usize)> {
    input.as_number()?;
    let runs: Vec<&[f64]> = present.chunk_by(|a, b| a == b).collect();
    let [lowest, second, .., last_but_one, highest] = runs[..] else { return None };
    let spread = last_but_one[0] - second[0];
    let is_nines = |value: f64| value.abs().to_string().bytes().all(|digit| digit == b'9');
    let is_low_code = lowest[0] < 0.0
        && second[0] >= 0.0
        && (is_nines(lowest[0]) || lowest[0] == -1.0 && spread > MIN_SPREAD_BESIDE_MINUS_ONE);
    let is_high_code =
        highest[0] >= 99.0 && highest[0] - last_but_one[0] > spread && is_nines(highest[0]);
    is_low_code.then_some(lowest).or(is_high_code.then_some(highest)).map(|run| (run[0], run.len()))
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

/// Why a column cannot be an input, if it cannot. `values` has one for each patient, and `present`
/// is those sorted.
pub(crate) fn unusable(
    input: &Input,
    kind: ColumnKind,
    values: &[f64],
    present: &[f64],
    is_vouched_for: bool,
) -> Result<Option<Unusable>, StudyError> {
    let runs: Vec<usize> = present.chunk_by(|a, b| a == b).map(<[f64]>::len).collect();
    let common = runs.iter().filter(|&&patients| patients >= MIN_PATIENTS);
    let is_identifier = match input.kind {
        Kind::Category(_) => {
            kind == ColumnKind::Date || 2 * common.clone().sum::<usize>() < present.len()
        }
        Kind::Number(_) => is_serial_number(&input.name, values),
    };
    if is_identifier && !is_vouched_for {
        // A spreadsheet often names each patient once, above their other rows.
        if input.as_number().is_some() && !values[0].is_nan() && 2 * present.len() < values.len() {
            return Err(StudyError::SparseIdentifier(input.name.clone()));
        }
        return Ok(Some(Unusable::Identifier));
    }
    if matches!(input.kind, Kind::Category(_)) && common.clone().count() >= MAX_LEVELS {
        let what = format!("levels in “{}”", input.name);
        return Err(StudyError::TooMany { what, count: common.count(), limit: MAX_LEVELS - 1 });
    }
    Ok(prepare::Prepared::fit(input, present).is_none().then_some(Unusable::Constant))
}
