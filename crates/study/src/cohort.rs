//! The patients and candidate inputs that a recipe takes from a table.

use ndarray::{Array2, ShapeBuilder};
use riskglass_core::card::Outcome;
use riskglass_core::input::Category;
use riskglass_core::math::sorted;
use riskglass_core::model::MAX_INPUTS;
use riskglass_core::{BLANK, Input, Kind, Level, MIN_PATIENTS, Range};
use riskglass_learn::ebm::MAX_LEVELS;
use riskglass_table::{Column, Events, Levels, Table};

use crate::recipe::InputNotes;
use crate::{MIN_EVENTS, Recipe, StudyError, prepare, require_events};

/// In a smaller table, a real measurement can pass for a row number.
const MIN_ROWS_TO_JUDGE: usize = 40;

pub struct Cohort {
    /// With every level, and with no fill or range seen: those are learnt inside each split.
    pub inputs: Vec<Input>,
    /// A row per patient whose outcome is known, a column per input.
    pub rows: Array2<f64>,
    pub events: Vec<bool>,
    pub outcome: Outcome,
    /// The inputs by which performance is broken down.
    pub subgroups: Vec<usize>,
    /// What was left out or changed, for the user.
    pub warnings: Vec<String>,
}

impl Cohort {
    pub fn new(table: &Table, recipe: &Recipe) -> Result<Self, StudyError> {
        recipe.check()?;
        let mut warnings = Vec::new();
        let outcomes = table.events(&recipe.outcome.column, &recipe.outcome.positive)?;
        let (known, events, outcome) = known_outcomes(outcomes, &mut warnings);
        require_events(&events, MIN_EVENTS)?;

        let find_all = |names: &[String]| {
            names.iter().map(|name| table.find(name)).collect::<Result<Vec<_>, _>>()
        };
        let [included, excluded, allowed] =
            [&recipe.columns.include, &recipe.columns.exclude, &recipe.columns.allow]
                .map(|names| find_all(names));
        let (included, excluded, allowed) = (included?, excluded?, allowed?);
        let described = find_all(&recipe.inputs.keys().cloned().collect::<Vec<_>>())?;
        let is_candidate = |column: &usize| {
            (included.is_empty() || included.contains(column))
                && !excluded.contains(column)
                && table.names()[*column] != outcome.column
        };
        let mut candidates: Vec<usize> = (0..table.names().len()).filter(is_candidate).collect();
        // The order of a table's columns must not change the model.
        candidates.sort_by_key(|&column| table.names()[column].to_lowercase());
        if candidates.len() > MAX_INPUTS {
            return Err(StudyError::TooMany {
                what: "candidate columns".into(),
                count: candidates.len(),
                limit: MAX_INPUTS,
            });
        }

        let (mut inputs, mut values) = (Vec::new(), Vec::new());
        let no_notes = InputNotes::default();
        for column in candidates {
            // Refuses a repeated name, which could not be told from its twin when scoring.
            table.find(&table.names()[column])?;
            let notes = described
                .iter()
                .zip(recipe.inputs.values())
                .find(|(at, _)| **at == column)
                .map(|(_, notes)| notes);
            let (input, all) =
                read_input(table, column, notes.unwrap_or(&no_notes), &mut warnings)?;
            let kept: Vec<f64> = known.iter().map(|&row| all[row]).collect();
            let is_vouched_for =
                notes.is_some() || included.contains(&column) || allowed.contains(&column);
            match unusable(&input, &kept, is_vouched_for)? {
                Some(reason) => warnings.push(format!("left out “{}”: {reason}", input.name)),
                None => {
                    inputs.push(input);
                    values.extend(kept);
                }
            }
        }
        let rows = Array2::from_shape_vec((known.len(), inputs.len()).f(), values).ok();
        let rows = rows.filter(|_| !inputs.is_empty()).ok_or(StudyError::NoInputs)?;
        let subgroups = subgroups(&inputs, recipe.columns.subgroups.as_deref())?;
        Ok(Self { inputs, rows, events, outcome, subgroups, warnings })
    }
}

fn subgroups(inputs: &[Input], named: Option<&[String]>) -> Result<Vec<usize>, StudyError> {
    let find = |name: &str| inputs.iter().position(|input| input.name.eq_ignore_ascii_case(name));
    let Some(named) = named else {
        return Ok(["sex", "gender", "age"].into_iter().filter_map(find).collect());
    };
    let missing =
        |name| StudyError::Recipe(format!("subgroup “{name}” is not one of the candidate inputs"));
    named.iter().map(|name| find(name).ok_or_else(|| missing(name))).collect()
}

/// The rows whose outcome is known, and those outcomes.
pub(crate) fn known_outcomes(
    outcomes: Events,
    warnings: &mut Vec<String>,
) -> (Vec<usize>, Vec<bool>, Outcome) {
    let Events { column, positive, by_row } = outcomes;
    let (known, events): (Vec<usize>, Vec<bool>) =
        by_row.iter().enumerate().filter_map(|(row, event)| Some((row, (*event)?))).unzip();
    if known.len() < by_row.len() {
        warnings.push(format!(
            "left out {} in which “{column}” is blank",
            counted(by_row.len() - known.len(), "row")
        ));
    }
    let outcome =
        Outcome { column, positive, events: events.iter().filter(|&&event| event).count() };
    (known, events, outcome)
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The input that a column makes, and its value in every row.
fn read_input(
    table: &Table,
    column: usize,
    notes: &InputNotes,
    warnings: &mut Vec<String>,
) -> Result<(Input, Vec<f64>), StudyError> {
    let name = &table.names()[column];
    let typed = match notes {
        _ if !notes.levels.is_empty() => Column::Levels(table.levels(column)),
        _ if notes.describes_number() => Column::Numbers(table.numbers(column)?),
        _ => table.column(column)?,
    };
    let (mut input, mut values) = match typed {
        Column::Numbers(values) => (Input::number(name), values),
        Column::Levels(levels) => {
            let (category, values) = read_category(table, column, levels, notes)?;
            (Input::new(name, Kind::Category(category)), values)
        }
    };
    input.label = notes.label.clone().unwrap_or(input.label);
    input.help.clone_from(&notes.help);
    if let Kind::Number(number) = &mut input.kind {
        number.unit.clone_from(&notes.unit);
        number.possible = notes.possible.map(|[low, high]| Range { low, high });
        number.whole = notes.whole;
        number.conversion = notes.conversion();
        let impossible: Vec<usize> = (0..values.len())
            .filter(|&row| !values[row].is_nan() && number.check(values[row]).is_err())
            .collect();
        if let Some(&first) = impossible.first() {
            let count = counted(impossible.len(), "impossible value");
            warnings.push(format!(
                "took {count} of “{name}” as blank, the first in row {}",
                table.line(first)
            ));
        }
        impossible.into_iter().for_each(|row| values[row] = BLANK);
    }
    Ok((input, values))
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

/// Why a column cannot be an input, if it cannot.
fn unusable(
    input: &Input,
    values: &[f64],
    is_vouched_for: bool,
) -> Result<Option<&'static str>, StudyError> {
    let present = sorted(values.iter().copied());
    let runs: Vec<usize> = present.chunk_by(|a, b| a == b).map(<[f64]>::len).collect();
    let common = runs.iter().filter(|&&patients| patients >= MIN_PATIENTS);
    let is_identifier = match input.kind {
        Kind::Category(_) => 2 * common.clone().sum::<usize>() < present.len(),
        Kind::Number(_) => {
            let is_counter =
                runs.len() == values.len() && present.iter().all(|value| value.fract() == 0.0);
            let is_dense = || present[present.len() - 1] - present[0] < 2.0 * present.len() as f64;
            is_counter && values.len() >= MIN_ROWS_TO_JUDGE && (is_dense() || values.is_sorted())
        }
    };
    if is_identifier && !is_vouched_for {
        return Ok(Some("it looks like an identifier, a date or free text; --allow keeps it"));
    }
    if matches!(input.kind, Kind::Category(_)) && common.clone().count() >= MAX_LEVELS {
        let what = format!("levels in “{}”", input.name);
        return Err(StudyError::TooMany { what, count: common.count(), limit: MAX_LEVELS - 1 });
    }
    Ok(prepare::Prepared::fit(input, values)
        .is_none()
        .then_some("it is blank or the same for nearly everyone"))
}
