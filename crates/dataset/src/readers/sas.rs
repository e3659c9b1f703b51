//! SAS's `.sas7bdat` and `.xpt`, through the sas7bdat and sas_xport crates. Neither holds value
//! labels, which SAS keeps in a catalogue of formats.

use std::ops::ControlFlow;

use sas_xport::sas::SasVariableType;
use sas_xport::sas::xport::{XportReader, XportValue, XportVariable};
use sas7bdat::{CellValue, ColumnMeta, LogicalType};

use super::times::{DAY, YEAR_1960};
use super::{DatasetError, Fallible, check_complete, check_rows, check_text};
use crate::{Column, Dataset};

/// A transport file is made of records of this many bytes.
const RECORD: usize = 80;
/// How the names of formats begin. Those of moments are tried first.
const MOMENT_FORMATS: [&str; 5] = ["DATETIME", "DATEAMPM", "E8601DT", "B8601DT", "IS8601DT"];
const DATE_FORMATS: [&str; 10] = [
    "DATE", "DDMMYY", "MMDDYY", "YYMMDD", "E8601DA", "B8601DA", "IS8601DA", "MONYY", "WEEKDATE",
    "WORDDATE",
];
const TIME_FORMATS: [&str; 6] = ["TIME", "HHMM", "TOD", "E8601TM", "B8601TM", "IS8601TM"];

pub(super) fn read(bytes: &[u8]) -> Fallible<Dataset> {
    let file = sas7bdat::Dataset::from_bytes(bytes.into())?;
    let declared = file.metadata().row_count;
    check_rows(declared, file.columns().len())?;
    let described = |meta: &ColumnMeta| {
        let is_text = matches!(meta.logical_type, LogicalType::String | LogicalType::Bytes);
        Column::new(&meta.name, meta.label.as_deref().unwrap_or_default(), is_text)
    };
    let (mut columns, mut rows): (Vec<Column>, u64) =
        (file.columns().iter().map(described).collect(), 0);
    file.visit_rows(|row| {
        rows += 1;
        for (column, cell) in columns.iter_mut().zip(row.iter()) {
            match *cell {
                CellValue::Null => column.push_number(f64::NAN),
                CellValue::Int32(number) => column.push_number(number.into()),
                CellValue::Int64(number) => column.push_number(number as f64),
                CellValue::Float64(number) => column.push_number(number),
                CellValue::Date(date) => column.push_number(date.days_since_sas_epoch.into()),
                CellValue::DateTime(moment) => {
                    column.push_number(moment.seconds_since_sas_epoch as f64)
                }
                CellValue::Time(time) => column.push_number(time.seconds_since_midnight.into()),
                CellValue::Str(text) => column.push_text(text),
                CellValue::Bytes(bytes) => column.push_text(&String::from_utf8_lossy(bytes)),
            }
        }
        Ok(if check_text(&columns).is_ok() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        })
    })?;
    check_text(&columns)?;
    if rows != declared {
        check_complete(declared.saturating_sub(file.metadata().deleted_row_count), rows)?;
    }
    for (column, meta) in columns.iter_mut().zip(file.columns()) {
        make_times(column, meta.logical_type);
    }
    Ok(Dataset { columns, warnings: Vec::new() })
}

pub(super) fn read_transport(bytes: &[u8]) -> Fallible<Dataset> {
    // The file does not state its number of rows, so only this shows that it was cut.
    if !bytes.len().is_multiple_of(RECORD) {
        return Err("it ends in the middle of a record".into());
    }
    let mut file = XportReader::from_reader(bytes)?.next_dataset()?.ok_or("it holds no dataset")?;
    let variables = file.schema().variables().to_vec();
    let described = |variable: &XportVariable| {
        Column::new(
            variable.full_name(),
            variable.full_label(),
            variable.value_type() == SasVariableType::Character,
        )
    };
    let (mut columns, mut rows): (Vec<Column>, u64) =
        (variables.iter().map(described).collect(), 0);
    while let Some(record) = file.next_record()? {
        rows += 1;
        check_rows(rows, columns.len())?;
        for (column, value) in columns.iter_mut().zip(record.iter()) {
            match value {
                XportValue::Number(number) => column.push_number(*number),
                XportValue::Character(text) => column.push_text(text),
            }
        }
    }
    if file.next_dataset()?.is_some() {
        return Err(DatasetError::SeveralDatasets.into());
    }
    for (column, variable) in columns.iter_mut().zip(&variables) {
        make_times(column, type_of_format(variable.full_format()));
    }
    Ok(Dataset { columns, warnings: Vec::new() })
}

fn type_of_format(format: &str) -> LogicalType {
    let format = format.to_uppercase();
    let is_among = |starts: &[&str]| starts.iter().any(|start| format.starts_with(start));
    if is_among(&MOMENT_FORMATS) {
        LogicalType::DateTime
    } else if is_among(&DATE_FORMATS) {
        LogicalType::Date
    } else if is_among(&TIME_FORMATS) {
        LogicalType::Time
    } else {
        LogicalType::Float
    }
}

fn make_times(column: &mut Column, logical_type: LogicalType) {
    match logical_type {
        LogicalType::Date => column.make_dates(|days| YEAR_1960 + days * DAY),
        LogicalType::DateTime => column.make_dates(|seconds| YEAR_1960 + seconds),
        LogicalType::Time => column.make_durations(1.0),
        _ => {}
    }
}
