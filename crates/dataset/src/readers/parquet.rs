//! Parquet, through the parquet crate's column readers, which need none of Arrow.

use bytes::Bytes;
use parquet::basic::{Compression, ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use super::times::DAY;
use super::{DatasetError, Fallible, check_complete, check_rows, check_text, widened};
use crate::limits::MAX_FILE_MB;
use crate::{Column, Dataset, Texts, Values};

const BATCH_ROWS: usize = 4096;
/// Whole numbers beyond this, which are ids, would lose digits as an `f64`.
const MAX_EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

pub(super) fn read(bytes: &[u8]) -> Fallible<Dataset> {
    let file = SerializedFileReader::new(Bytes::copy_from_slice(bytes))?;
    let schema = file.metadata().file_metadata().schema_descr();
    let declared = u64::try_from(file.metadata().file_metadata().num_rows())?;
    check_rows(declared, schema.num_columns())?;
    check_chunks(&file)?;
    let groups = (0..file.num_row_groups()).map(|group| file.get_row_group(group));
    let groups = groups.collect::<Result<Vec<_>, _>>()?;

    let (mut columns, mut warnings) = (Vec::new(), Vec::new());
    for (index, field) in schema.columns().iter().enumerate() {
        if field.max_rep_level() > 0 {
            warnings.push(format!("left out “{}”, which holds lists", field.path().parts()[0]));
            continue;
        }
        let is_bytes =
            matches!(field.physical_type(), Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY);
        let is_text = is_bytes && field.converted_type() != ConvertedType::DECIMAL;
        let mut column = Column::new(
            &field.path().string(),
            "",
            is_text || field.physical_type() == Type::BOOLEAN,
        );
        for group in &groups {
            append(&mut column, field, group.get_column_reader(index)?, declared)?;
        }
        check_complete(declared, column.values.count() as u64)?;
        make_times(&mut column, field);
        columns.push(column);
        check_text(&columns)?;
    }
    warnings.dedup();
    Ok(Dataset { columns, warnings })
}

fn check_chunks(file: &impl FileReader) -> Result<(), DatasetError> {
    for chunk in file.metadata().row_groups().iter().flat_map(|group| group.columns()) {
        match chunk.compression() {
            _ if chunk.uncompressed_size() > (MAX_FILE_MB << 20) as i64 => {
                return Err(DatasetError::TooLarge);
            }
            Compression::BROTLI(_) => return Err(DatasetError::Compression("Brotli".into())),
            Compression::LZO => return Err(DatasetError::Compression("LZO".into())),
            Compression::ZSTD(_) if cfg!(target_arch = "wasm32") => {
                return Err(DatasetError::Compression("zstd".into()));
            }
            _ => {}
        }
    }
    Ok(())
}

fn append(
    column: &mut Column,
    field: &ColumnDescriptor,
    reader: ColumnReader,
    most: u64,
) -> Fallible<()> {
    let is_decimal = field.converted_type() == ConvertedType::DECIMAL;
    let is_unsigned =
        matches!(field.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
    let divisor: f64 = if is_decimal { format!("1e{}", field.type_scale()).parse()? } else { 1.0 };
    let push_bytes = |column: &mut Column, bytes: &[u8]| {
        if is_decimal {
            // Big-endian, in two's complement.
            let sign = if bytes.first().is_some_and(|&first| first >= 128) { -1 } else { 0 };
            let whole = bytes.iter().fold(sign, |whole: i128, &byte| whole << 8 | i128::from(byte));
            column.push_number(whole as f64 / divisor);
        } else {
            column.push_text(&String::from_utf8_lossy(bytes));
        }
    };
    let is_plain_integer = !is_decimal && time_unit(field).is_none();
    let mut chunk = Chunk { column, present_level: field.max_def_level(), most };
    match reader {
        ColumnReader::BoolColumnReader(reader) => chunk
            .read(reader, |column, &value| column.push_text(if value { "true" } else { "false" })),
        ColumnReader::Int32ColumnReader(reader) => chunk.read(reader, |column, &value| {
            let value = if is_unsigned { value.cast_unsigned().into() } else { f64::from(value) };
            column.push_number(value / divisor);
        }),
        ColumnReader::Int64ColumnReader(reader) => chunk.read(reader, |column, &value| {
            let value = if is_unsigned { value.cast_unsigned().into() } else { i128::from(value) };
            if is_plain_integer && value.unsigned_abs() > MAX_EXACT.into() {
                push_long_integer(column, value);
            } else {
                column.push_number(value as f64 / divisor);
            }
        }),
        ColumnReader::Int96ColumnReader(reader) => {
            chunk.read(reader, |column, value| column.push_number(value.to_seconds() as f64))
        }
        ColumnReader::FloatColumnReader(reader) => {
            chunk.read(reader, |column, &value| column.push_number(widened(value)))
        }
        ColumnReader::DoubleColumnReader(reader) => {
            chunk.read(reader, |column, &value| column.push_number(value))
        }
        ColumnReader::ByteArrayColumnReader(reader) => {
            chunk.read(reader, |column, value| push_bytes(column, value.data()))
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            chunk.read(reader, |column, value| push_bytes(column, value.data()))
        }
    }
}

/// Makes the column one of text, so that no digit is lost.
fn push_long_integer(column: &mut Column, value: i128) {
    if let Values::Numbers(numbers) = &mut column.values {
        let earlier = std::mem::take(numbers);
        column.values = Values::Texts(Texts::default());
        for number in earlier {
            column.push_number(number);
        }
    }
    column.push_text(&value.to_string());
}

/// One column's part of a group of rows.
struct Chunk<'a> {
    column: &'a mut Column,
    /// The definition level of a value that is not null.
    present_level: i16,
    /// The rows that the file declares.
    most: u64,
}

impl Chunk<'_> {
    fn read<T: DataType>(
        &mut self,
        mut reader: ColumnReaderImpl<T>,
        push: impl Fn(&mut Column, &T::T),
    ) -> Fallible<()> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        while self.column.values.count() as u64 <= self.most {
            levels.clear();
            values.clear();
            let (rows, ..) =
                reader.read_records(BATCH_ROWS, Some(&mut levels), None, &mut values)?;
            if rows == 0 {
                break;
            }
            // A column that can hold no null has no levels.
            levels.resize(rows, self.present_level);
            let mut values = values.iter();
            for &level in &levels {
                match (level == self.present_level).then(|| values.next()).flatten() {
                    Some(value) => push(self.column, value),
                    None => self.column.push_number(f64::NAN),
                }
            }
            check_text(std::slice::from_ref(self.column))?;
        }
        Ok(())
    }
}

/// For a moment or a time of day, the seconds in its unit.
fn time_unit(field: &ColumnDescriptor) -> Option<f64> {
    let unit = match field.logical_type_ref()? {
        LogicalType::Timestamp(timestamp) => &timestamp.unit,
        LogicalType::Time(time) => &time.unit,
        _ => return None,
    };
    Some(match unit {
        TimeUnit::MILLIS => 1e-3,
        TimeUnit::MICROS => 1e-6,
        TimeUnit::NANOS => 1e-9,
    })
}

fn make_times(column: &mut Column, field: &ColumnDescriptor) {
    match (field.logical_type_ref(), time_unit(field)) {
        (Some(LogicalType::Time(_)), Some(seconds)) => column.make_durations(seconds),
        (_, Some(seconds)) => column.make_dates(|time| time * seconds),
        _ if field.converted_type() == ConvertedType::DATE => column.make_dates(|days| days * DAY),
        _ if field.physical_type() == Type::INT96 => column.make_dates(|seconds| seconds),
        _ => {}
    }
}
