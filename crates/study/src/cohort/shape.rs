//! From a file's table to the one that a recipe is about, with a row for each patient and a column
//! for each thing that was measured.

use riskglass_core::Model;
use riskglass_core::model::card::DAYS_IN_A_YEAR;
use riskglass_table::{ColumnInfo, ColumnKind, PRESSURE_PARTS, Table, checkbox_label};

use super::mending::unquote_rare_cells;
use super::timeline::{self, TimelineError};
use crate::recipe::{Interval, IntervalUnit, Recipe};

/// Also gives the recipe what the file says of its columns, where the recipe is silent.
pub fn prepare(file: &Table, recipe: &mut Recipe) -> Result<Table, TimelineError> {
    let table = table_for(file, recipe)?;
    take_file_notes(&table, recipe);
    unquote_rare_cells(&table, recipe)?;
    Ok(table)
}

/// Summarises timed measurements or joins REDCap's events, splits blood pressures, and adds the
/// recipe's derived columns.
pub fn table_for(file: &Table, recipe: &Recipe) -> Result<Table, TimelineError> {
    let mut table = match timeline::of_recipe(file, recipe) {
        Some(timeline) => timeline::widen(file, &timeline)?,
        None if file.has_redcap_events() => file.join_redcap_events()?,
        None => file.clone(),
    };
    for column in (0..table.names().len()).rev() {
        let name = &table.names()[column];
        let stays_whole =
            recipe.columns.exclude.iter().any(|excluded| table.find(excluded) == Ok(column))
                || recipe.notes_on(name).is_some_and(|notes| notes.describes_category())
                || PRESSURE_PARTS
                    .iter()
                    .any(|ending| table.find(&format!("{name}{ending}")).is_ok());
        if !stays_whole && table.holds_pressures(column) {
            table.split_pressures(column);
        }
    }
    for (name, interval) in &recipe.derived {
        add_interval(&mut table, recipe, name, interval)?;
    }
    Ok(table)
}

/// Another table with a row for each patient, if it has several for each as the model's own had.
pub fn rows_for_model(file: &Table, model: &Model) -> Result<Option<Table>, TimelineError> {
    match timeline::for_model(file, model)? {
        None if file.has_redcap_events() => Ok(Some(file.join_redcap_events()?)),
        summarised => Ok(summarised),
    }
}

/// Makes the replacements of the model's `recipe`, and adds the columns that the table lacks and
/// that can be worked out from those it has. Each row is treated alone, so a file can come in parts.
pub fn add_model_columns(
    table: &mut Table,
    model: &Model,
    recipe: &Recipe,
) -> Result<(), TimelineError> {
    let is_absent = |table: &Table, name: &str| table.find(name).is_err();
    for input in &model.inputs {
        let whole = PRESSURE_PARTS.iter().find_map(|ending| input.name.strip_suffix(ending));
        if let Some(column) =
            whole.filter(|_| is_absent(table, &input.name)).and_then(|name| table.find(name).ok())
        {
            table.add_pressure_parts(column);
        }
    }
    // Corrections belong to the rows of the model's own table.
    let mut recipe = recipe.clone();
    for (name, notes) in &mut recipe.inputs {
        notes.corrections.clear();
        if let Ok(column) = table.find(name) {
            notes.replace_cells(table, column);
        }
        notes.replace.clear();
    }
    for (name, interval) in &recipe.derived {
        if is_absent(table, name)
            && !is_absent(table, &interval.from)
            && !is_absent(table, &interval.to)
        {
            add_interval(table, &recipe, name, interval)?;
        }
    }
    Ok(())
}

/// A date that cannot be read, or that comes too early, gives a cell that says so and is no number.
fn add_interval(
    table: &mut Table,
    recipe: &Recipe,
    name: &str,
    interval: &Interval,
) -> Result<(), TimelineError> {
    if table.find(name).is_ok() {
        return Err(TimelineError::NameTaken(name.into()));
    }
    let mut cells = vec![String::new(); table.row_count()];
    let mut dates = |name: &String| {
        let (mut mended, column) = (table.clone(), table.find(name)?);
        recipe.notes_on(name).cloned().unwrap_or_default().apply(&mut mended, column)?;
        let (dates, unreadable) = mended.readable_dates(column);
        if dates.iter().all(Option::is_none)
            && !unreadable.is_empty()
            && mended.kind(column) != ColumnKind::Date
        {
            return Err(TimelineError::NotDates(name.clone()));
        }
        for cell in unreadable {
            cells[cell.row] = format!("unclear {name}");
        }
        Ok(dates)
    };
    let (starts, ends) = (dates(&interval.from)?, dates(&interval.to)?);
    for (cell, pair) in cells.iter_mut().zip(starts.into_iter().zip(ends)) {
        let (Some(start), Some(end)) = pair else { continue };
        let days = (end - start).num_days() as f64;
        *cell = match (interval.unit, end.years_since(start)) {
            (_, None) => format!("{} is before {}", interval.to, interval.from),
            (IntervalUnit::Age, Some(years)) => years.to_string(),
            (IntervalUnit::Days, _) => days.to_string(),
            // With exactly three decimals, a number could be read as thousands.
            (IntervalUnit::Years, _) => format!("{:.4}", days / DAYS_IN_A_YEAR),
        };
    }

    let info = ColumnInfo { unit: interval.unit.unit_name().into(), ..ColumnInfo::default() };
    table.insert_column(table.names().len(), name.into(), info, &cells);
    Ok(())
}

fn take_file_notes(table: &Table, recipe: &mut Recipe) {
    for (column, name) in table.names().iter().enumerate() {
        let mut info = table.info(column).clone();
        if info.label.is_empty() {
            info.label = checkbox_label(name).unwrap_or_default();
        }
        // Its label shows that it has been seen, so a user who takes it back is not overruled.
        if table.is_form_status(column) && recipe.notes_on(name).is_none() {
            info.label = "REDCap form status".into();
            let columns = &mut recipe.columns;
            if ![&columns.include, &columns.allow, &columns.force, &columns.exclude]
                .iter()
                .any(|names| names.contains(name))
            {
                columns.exclude.push(name.clone());
            }
        }
        if info.label.is_empty()
            && info.unit.is_empty()
            && info.possible.is_none()
            && info.missing.is_empty()
        {
            continue;
        }
        let notes = recipe.notes_mut(name);
        if notes.label.is_none() && !info.label.is_empty() {
            notes.label = Some(info.label);
        }
        info.missing.retain(|code| !notes.missing.contains(code));
        notes.missing.extend(info.missing);
        if (info.possible.is_some() || !info.unit.is_empty())
            && notes.kind_of(table, column) == ColumnKind::Number
        {
            notes.possible = notes.possible.or(info.possible);
            if notes.unit.is_empty() {
                notes.unit = info.unit;
            }
        }
    }
}
