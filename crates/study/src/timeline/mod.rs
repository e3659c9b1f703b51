//! Timed measurements: their summary in one row per patient, and the stages of kidney injury.

mod aki;
mod records;

use riskglass_core::input::level_key;
use riskglass_core::math::mean;
use riskglass_table::Table;

use crate::recipe::{Aki, Summary, Timeline};
use crate::{Recipe, StudyError};
pub use aki::stages;
pub use records::{Layout, layout};
use records::{Measurement, Records};

/// The table that the rest of a recipe is about.
pub fn table_for(table: &Table, recipe: &Recipe) -> Result<Table, StudyError> {
    recipe.timeline.as_ref().map_or_else(|| Ok(table.clone()), |timeline| widen(table, timeline))
}

/// A row for each patient: their name, each measure within the window, and any label.
pub fn widen(table: &Table, timeline: &Timeline) -> Result<Table, StudyError> {
    timeline.check()?;
    let mut records = Records::read(table, timeline)?;
    let labels = timeline
        .aki
        .as_ref()
        .map(|aki| aki::labels(&mut records, aki, timeline.window[1]))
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
        // What is the same throughout for everyone, such as age, needs one column and no ending.
        let varies = series.iter().any(|own| {
            own.windows(2).any(|pair| level_key(pair[0].text) != level_key(pair[1].text))
        });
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
            rows.iter_mut().zip(&series).for_each(|(row, own)| {
                row.push(summarise(own, summary, measure.is_number).unwrap_or_default())
            });
        }
    }
    if rows.iter().all(|row| row[1..].iter().all(String::is_empty)) {
        return Err(StudyError::Recipe(format!(
            "nothing was measured from hour {start} to hour {end}"
        )));
    }
    let Some(labels) = labels else { return Ok(Table::from_rows(names, rows, records.warnings)) };

    names.push(Aki::COLUMN.into());
    rows.iter_mut().zip(&labels).for_each(|(row, label)| {
        row.push(label.map(|has_it| u8::from(has_it).to_string()).unwrap_or_default())
    });
    let (mut wide, mut labels) = (Table::from_rows(names, rows, records.warnings), labels);
    for reason in [aki::ALREADY, aki::NOT_ASSESSED] {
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
            riskglass_core::units::tidy(mean(numbers(together)))
        }
        Summary::Min => numbers(series).reduce(f64::min)?,
        Summary::Max => numbers(series).reduce(f64::max)?,
    };
    Some(value.to_string())
}
