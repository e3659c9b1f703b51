//! Stata's `.dta`, through the dta crate.

use std::io::Cursor;

use chrono::{Days, Months, NaiveDate, NaiveTime};
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::long_string_table::LongStringTable;
use dta::stata::dta::value::Value;
use dta::stata::dta::value_label_table::ValueLabelTable;
use dta::stata::dta::variable::Variable;
use dta::stata::dta::variable_type::VariableType;
use dta::stata::temporal::TemporalKind;

use super::times::{DAY, YEAR_1960};
use super::{Fallible, check_complete, check_rows, check_text, widened};
use crate::{Column, Dataset};

pub(super) fn read(bytes: &[u8]) -> Fallible<Dataset> {
    let schema_reader = DtaReader::new().from_reader(Cursor::new(bytes)).read_header()?;
    let header = schema_reader.header();
    let declared = header.observation_count();
    check_rows(declared, header.variable_count() as usize)?;
    let mut characteristics = schema_reader.read_schema()?;
    characteristics.skip_to_end()?;
    let mut records = characteristics.into_record_reader()?;
    let variables = records.schema().variables().to_vec();
    let mut columns: Vec<Column> = variables.iter().map(described).collect();

    // Long strings come after the rows that refer to them.
    let (mut references, mut rows) = (vec![Vec::new(); columns.len()], 0);
    while let Some(record) = records.read_lazy_record()? {
        rows += 1;
        for (index, column) in columns.iter_mut().enumerate() {
            let number = match record.value(index)? {
                Value::Byte(value) => value.present().map(f64::from),
                Value::Int(value) => value.present().map(f64::from),
                Value::Long(value) => value.present().map(f64::from),
                Value::Float(value) => value.present().map(widened),
                Value::Double(value) => value.present(),
                Value::String(text) => {
                    column.push_text(&text);
                    continue;
                }
                Value::LongStringRef(reference) => {
                    references[index].push(reference);
                    continue;
                }
            };
            column.push_number(number.unwrap_or(f64::NAN));
        }
    }
    check_complete(declared, rows)?;

    let (mut strings, mut long_strings) =
        (records.into_long_string_reader()?, LongStringTable::for_reading());
    strings.read_remaining_into(&mut long_strings)?;
    for (index, references) in references.iter().enumerate() {
        for reference in references {
            let string = long_strings.get(reference);
            let text = string.as_ref().and_then(|string| string.data_str(strings.encoding()));
            columns[index].push_text(text.unwrap_or_default().trim_end_matches('\0'));
            check_text(&columns[index..=index])?;
        }
        check_text(&columns)?;
    }

    let mut labels = ValueLabelTable::new();
    strings.into_value_label_reader()?.read_remaining_into(&mut labels)?;
    for (column, variable) in columns.iter_mut().zip(&variables) {
        for entry in labels.get(variable.value_label_name()).map_or_default(|set| set.entries()) {
            column.value_labels.push([entry.value().to_string(), entry.label().trim().into()]);
        }
        make_times(column, variable.format());
    }
    Ok(Dataset { columns, warnings: Vec::new() })
}

fn described(variable: &Variable) -> Column {
    let is_text =
        matches!(variable.variable_type(), VariableType::FixedString(_) | VariableType::LongString);
    Column::new(variable.name(), variable.label(), is_text)
}

/// A week, a month, a quarter or a half-year becomes its first day.
fn make_times(column: &mut Column, format: &str) {
    let is_time_of_day = format.contains("HH") && !format.contains(['D', 'd', 'Y', 'y']);
    match TemporalKind::from_format(format) {
        Some(TemporalKind::DateTime | TemporalKind::DateTimeLeap) if is_time_of_day => {
            column.make_durations(1e-3)
        }
        Some(TemporalKind::DateTime | TemporalKind::DateTimeLeap) => {
            column.make_dates(|milliseconds| YEAR_1960 + milliseconds / 1e3)
        }
        Some(TemporalKind::Date) => column.make_dates(|days| YEAR_1960 + days * DAY),
        Some(TemporalKind::Week) => column.make_dates(|weeks| {
            after_1960(12.0 * weeks.div_euclid(52.0), 7.0 * weeks.rem_euclid(52.0))
        }),
        Some(TemporalKind::Month) => column.make_dates(|months| after_1960(months, 0.0)),
        Some(TemporalKind::Quarter) => {
            column.make_dates(|quarters| after_1960(3.0 * quarters, 0.0))
        }
        Some(TemporalKind::HalfYear) => column.make_dates(|halves| after_1960(6.0 * halves, 0.0)),
        _ => {}
    }
}

/// In seconds since 1970, or infinite if there is no such date.
fn after_1960(months: f64, days: f64) -> f64 {
    let date = NaiveDate::from_ymd_opt(0, 1, 1)
        .and_then(|start| start.checked_add_months(Months::new((12.0 * 1960.0 + months) as u32)))
        .and_then(|month| month.checked_add_days(Days::new(days as u64)));
    date.map_or(f64::INFINITY, |date| date.and_time(NaiveTime::MIN).and_utc().timestamp() as f64)
}
