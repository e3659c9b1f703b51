//! Timed measurements: their summary in one row per patient, and the stages of kidney injury.

mod aki;
mod clock;
mod error;
mod layout;
mod records;
mod units;

use riskglass_core::Model;
use riskglass_core::input::level_key;
use riskglass_core::math::mean;
use riskglass_table::Table;

use crate::recipe::{Aki, Columns, Recipe, Summary, Timeline};
pub use aki::stages;
pub use error::TimelineError;
pub use layout::{Layout, layout};
use records::{Measurement, Patient, Records};

/// A recipe's timeline. A measure that the recipe names as a column, with no ending, is a fixed one.
pub fn of_recipe(table: &Table, recipe: &Recipe) -> Option<Timeline> {
    let mut timeline = recipe.timeline.clone()?;
    let Columns { include, exclude, allow, force, subgroups, .. } = &recipe.columns;
    let listed = [include, exclude, allow, force, &recipe.outcome.time]
        .into_iter()
        .chain(subgroups)
        .flatten();
    let names: Vec<&String> =
        listed.chain(recipe.inputs.keys()).chain([&recipe.outcome.column]).collect();
    let starts_filter = |measure: &str| {
        recipe.filters.iter().any(|filter| {
            filter
                .trim()
                .strip_prefix(measure)
                .is_some_and(|rest| rest.starts_with([' ', '<', '>', '=', '!']))
        })
    };
    for measure in layout(table, &timeline).measures {
        let is_named =
            names.iter().any(|name| name.eq_ignore_ascii_case(&measure)) || starts_filter(&measure);
        if is_named && !is_fixed(&timeline, &measure) {
            timeline.fixed.push(measure);
        }
    }
    Some(timeline)
}

fn is_demographic(measure: &str) -> bool {
    const NAMES: [&str; 7] = ["age", "sex", "gender", "height", "race", "ethnicity", "icutype"];
    NAMES.iter().any(|name| name.eq_ignore_ascii_case(measure))
}

/// This goes by names and not by values, so that two tables of one kind get the same columns.
fn is_fixed(timeline: &Timeline, measure: &str) -> bool {
    is_demographic(measure) || timeline.fixed.iter().any(|name| name.eq_ignore_ascii_case(measure))
}

/// A row for each patient: their name, each measure within the window, and any label.
pub fn widen(table: &Table, timeline: &Timeline) -> Result<Table, TimelineError> {
    one_row_each(table, timeline, true)
}

/// `table` summarised as the model's own was, if it is one of timed measurements like that one.
pub(super) fn for_model(table: &Table, model: &Model) -> Result<Option<Table>, TimelineError> {
    let Some(timeline) = of_recipe(table, &Recipe::of_model(model)?) else { return Ok(None) };
    let found = layout(table, &timeline).timeline;
    let is_timed = [&found.patient, &found.time].iter().all(|name| table.find(name).is_ok())
        && model.inputs.iter().any(|input| table.find(&input.name).is_err());
    is_timed.then(|| one_row_each(table, &timeline, false)).transpose()
}

/// Patients whose label is not known yet are kept, unless the table `is_for_training`.
fn one_row_each(
    table: &Table,
    timeline: &Timeline,
    is_for_training: bool,
) -> Result<Table, TimelineError> {
    timeline.check()?;
    let mut records = Records::read(table, timeline)?;
    let labels = timeline
        .aki
        .as_ref()
        .map(|aki| aki::labels(&mut records, aki, timeline.window[1], is_for_training))
        .transpose()?;
    let [start, end] = timeline.window;
    let mut names = vec![records.patient_column.clone()];
    let mut rows: Vec<Vec<String>> =
        records.patients.iter().map(|patient| vec![patient.name.clone()]).collect();
    for (index, measure) in records.measures.iter().enumerate() {
        let within = |series: &'_ [Measurement]| {
            series.partition_point(|it| it.time < start)
                ..series.partition_point(|it| it.time <= end)
        };
        let series: Vec<&[Measurement]> = records
            .patients
            .iter()
            .map(|patient| &patient.series[index][within(&patient.series[index])])
            .collect();
        let varies = !is_fixed(timeline, &measure.name);
        let change = series
            .iter()
            .flat_map(|own| own.array_windows())
            .find(|[a, b]| level_key(a.text) != level_key(b.text));
        if let Some([_, changed]) = change.filter(|_| !varies && !is_demographic(&measure.name)) {
            return Err(measure.error(
                changed,
                &format!(
                    "differs from the patient’s earlier value; use a summary, such as “{}_last”",
                    measure.name
                ),
            ));
        }
        let applies = |summary: &Summary| {
            timeline.summaries.contains(summary)
                && (measure.is_number || matches!(summary, Summary::First | Summary::Last))
        };
        let summaries: Vec<Summary> = if varies {
            Summary::ALL.into_iter().filter(applies).collect()
        } else {
            vec![Summary::First]
        };
        for summary in summaries {
            names.push(if varies {
                format!("{}_{}", measure.name, summary.name())
            } else {
                measure.name.clone()
            });
            for (row, own) in rows.iter_mut().zip(&series) {
                row.push(summarise(own, summary, measure.is_number).unwrap_or_default());
            }
        }
    }
    if rows.iter().all(|row| row[1..].iter().all(String::is_empty)) {
        return Err(TimelineError::EmptyWindow { start, end });
    }
    for &column in &records.other_columns {
        let name = &table.names()[column];
        let own = |patient: &Patient| {
            let mut cells = patient.rows.iter().filter_map(|&row| table.text(row, column));
            let first = cells.next().unwrap_or_default();
            cells.all(|cell| cell == first || is_demographic(name)).then(|| first.to_owned())
        };
        match records.patients.iter().map(own).collect::<Option<Vec<String>>>() {
            Some(cells) => {
                names.push(name.clone());
                for (row, cell) in rows.iter_mut().zip(cells) {
                    row.push(cell);
                }
            }
            None => records.warnings.push(format!(
                "left out “{name}”, which changes within a patient and is not a measure"
            )),
        }
    }
    let Some(labels) = labels else { return Ok(Table::from_rows(names, rows, records.warnings)) };

    names.push(Aki::COLUMN.into());
    for (row, label) in rows.iter_mut().zip(&labels) {
        row.push(label.map(|has_it| u8::from(has_it).to_string()).unwrap_or_default());
    }
    let (mut wide, mut labels) = (Table::from_rows(names, rows, records.warnings), labels);
    for reason in [aki::ALREADY].into_iter().chain(is_for_training.then_some(aki::NOT_ASSESSED)) {
        wide.set_aside(reason, |row| labels[row] == Err(reason));
        labels.retain(|label| *label != Err(reason));
    }
    Ok(wide)
}

/// Numbers that share the first or last time are averaged, so the order of rows does not matter.
fn summarise(series: &[Measurement], summary: Summary, is_number: bool) -> Option<String> {
    let numbers =
        |some: &[Measurement]| some.iter().map(|it| it.number).collect::<Vec<_>>().into_iter();
    let mut moments = series.chunk_by(|a, b| a.time == b.time);
    let value = match summary {
        Summary::First | Summary::Last => {
            let together =
                if summary == Summary::First { moments.next() } else { moments.next_back() }?;
            if !is_number {
                return Some(together[0].text.into());
            }
            riskglass_core::input::units::tidy(mean(numbers(together)))
        }
        Summary::Min => numbers(series).reduce(f64::min)?,
        Summary::Max => numbers(series).reduce(f64::max)?,
    };
    Some(value.to_string())
}
