//! SPSS's `.sav` and `.zsav`, through ambers.

use std::io::Cursor;

use ambers::{MissingSpec, SpssMetadata, Value};
use arrow_array::cast::AsArray;
use arrow_array::types::{
    Date32Type, DurationMicrosecondType, Float64Type, TimestampMicrosecondType,
};
use arrow_array::{Array, ArrowPrimitiveType};
use arrow_schema::DataType;

use super::times::DAY;
use super::{Fallible, check_complete, check_rows, check_text};
use crate::{Column, Dataset};

const BATCH_ROWS: usize = 4096;

pub(super) fn read(bytes: &[u8]) -> Fallible<Dataset> {
    let mut scanner = ambers::scan_sav_from_reader(Cursor::new(bytes), BATCH_ROWS)?;
    let (metadata, schema) = (scanner.metadata().clone(), scanner.schema());
    // A file may leave its number of rows unstated.
    let declared = metadata.number_rows.and_then(|rows| u64::try_from(rows).ok());
    check_rows(declared.unwrap_or(0), schema.fields().len())?;

    let fields = schema.fields().iter();
    let mut columns: Vec<Column> =
        fields.map(|field| described(field.name(), field.data_type(), &metadata)).collect();
    while let Some(batch) = scanner.next_batch()? {
        check_rows(scanner.rows_read() as u64, columns.len())?;
        for ((column, array), name) in
            columns.iter_mut().zip(batch.columns()).zip(&metadata.variable_names)
        {
            append(column, array, missing_specs(&metadata, name))?;
        }
        check_text(&columns)?;
    }
    if let Some(declared) = declared {
        check_complete(declared, scanner.rows_read() as u64)?;
    }
    for (column, field) in columns.iter_mut().zip(schema.fields()) {
        match field.data_type() {
            DataType::Date32 => column.make_dates(|days| days * DAY),
            DataType::Timestamp(..) => column.make_dates(|microseconds| microseconds / 1e6),
            DataType::Duration(_) => column.make_durations(1e-6),
            _ => {}
        }
    }
    let mut warnings = scanner.metadata().warnings.clone();
    if let Some(weight) = &metadata.weight_variable {
        warnings.push(format!(
            "the file weights its rows by “{weight}”, and here each row counts as one patient"
        ));
    }
    Ok(Dataset { columns, warnings })
}

fn missing_specs<'a>(metadata: &'a SpssMetadata, name: &str) -> &'a [MissingSpec] {
    metadata.variable_missing_values.get(name).map_or(&[], Vec::as_slice)
}

fn described(name: &str, data_type: &DataType, metadata: &SpssMetadata) -> Column {
    let mut column = Column::new(
        name,
        metadata.label(name).unwrap_or_default(),
        *data_type == DataType::Utf8View,
    );
    for (value, label) in metadata.value_labels(name).into_iter().flatten() {
        let code = match value {
            Value::Numeric(number) => number.to_string(),
            Value::String(text) => text.trim().into(),
        };
        column.value_labels.push([code, label.trim().into()]);
    }
    for spec in missing_specs(metadata, name) {
        match spec {
            MissingSpec::Value(number) => column.missing.push(number.to_string()),
            MissingSpec::StringValue(text) => column.missing.push(text.trim().into()),
            MissingSpec::Range { .. } => {}
        }
    }
    column
}

fn append(column: &mut Column, array: &dyn Array, missing: &[MissingSpec]) -> Fallible<()> {
    let is_missing = |number: f64| {
        missing.iter().any(|spec| match *spec {
            MissingSpec::Value(code) => number == code,
            MissingSpec::Range { lo, hi } => (lo..=hi).contains(&number),
            MissingSpec::StringValue(_) => false,
        })
    };
    match array.data_type() {
        DataType::Float64 => append_numbers::<Float64Type>(column, array, |number| {
            if is_missing(number) { f64::NAN } else { number }
        }),
        DataType::Date32 => append_numbers::<Date32Type>(column, array, f64::from),
        DataType::Timestamp(..) => {
            append_numbers::<TimestampMicrosecondType>(column, array, |time| time as f64)
        }
        DataType::Duration(_) => {
            append_numbers::<DurationMicrosecondType>(column, array, |time| time as f64)
        }
        DataType::Utf8View => {
            for text in array.as_string_view() {
                let text =
                    text.filter(|text| column.missing.iter().all(|code| code != text.trim()));
                column.push_text(text.unwrap_or_default());
            }
        }
        other => return Err(format!("“{}” has the unknown type {other}", column.name).into()),
    }
    Ok(())
}

fn append_numbers<T: ArrowPrimitiveType>(
    column: &mut Column,
    array: &dyn Array,
    number: impl Fn(T::Native) -> f64,
) {
    for value in array.as_primitive::<T>() {
        column.push_number(value.map_or(f64::NAN, &number));
    }
}
