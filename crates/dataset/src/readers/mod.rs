//! A file for each format. Each only takes what its library has parsed and puts it in columns.

mod parquet;
mod sas;
mod spss;
mod stata;
mod times;

use std::panic::catch_unwind;

use thiserror::Error;

use crate::limits::{MAX_FILE_MB, TooMany, check_shape};
use crate::{Column, Dataset, Format, Texts, Values};

#[derive(Debug, Error)]
pub enum DatasetError {
    #[error("this {} file is damaged or cut short; get a fresh copy of it ({detail})", .format.name())]
    Damaged { format: Format, detail: String },
    #[error(transparent)]
    TooMany(#[from] TooMany),
    #[error("it is larger than the limit of {MAX_FILE_MB} MB once it is unpacked")]
    TooLarge,
    #[error(
        "this Parquet file is compressed with {0}, which cannot be read here; in Python, run pandas.read_parquet(\"in.parquet\").to_parquet(\"out.parquet\")"
    )]
    Compression(String),
    #[error(
        "this SAS transport file holds more than one dataset; export only the one with the patients"
    )]
    SeveralDatasets,
}

/// Any error that is not a [`DatasetError`] says that the file is damaged.
type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

pub fn read(format: Format, bytes: &[u8]) -> Result<Dataset, DatasetError> {
    let read = || match format {
        Format::Spss => spss::read(bytes),
        Format::Stata => stata::read(bytes),
        Format::Sas => sas::read(bytes),
        Format::SasTransport => sas::read_transport(bytes),
        Format::Parquet => parquet::read(bytes),
    };
    // The libraries can panic on a damaged file.
    let result = catch_unwind(read).unwrap_or_else(|_| Err("its contents are inconsistent".into()));
    result.map_err(|error| match error.downcast() {
        Ok(own) => *own,
        Err(other) => DatasetError::Damaged { format, detail: other.to_string() },
    })
}

/// Refuses a file that declares, or has reached, too many rows.
fn check_rows(rows: u64, columns: usize) -> Result<(), DatasetError> {
    Ok(check_shape(rows.try_into().unwrap_or(usize::MAX), columns)?)
}

fn check_complete(declared: u64, found: u64) -> Fallible<()> {
    if found == declared {
        Ok(())
    } else {
        Err(format!("it declares {declared} rows, and holds {found}").into())
    }
}

/// A few bytes of a compressed file can stand for any amount of text.
fn check_text(columns: &[Column]) -> Result<(), DatasetError> {
    let size = |column: &Column| match &column.values {
        Values::Texts(texts) => texts.joined().len(),
        Values::Numbers(_) => 0,
    };
    if columns.iter().map(size).sum::<usize>() > MAX_FILE_MB << 20 {
        Err(DatasetError::TooLarge)
    } else {
        Ok(())
    }
}

/// The number that an `f32` was typed as: 1.1, and not 1.100000023841858.
fn widened(value: f32) -> f64 {
    // Dividing by a power of ten is exact enough, and much quicker than printing.
    let rounded = |scale: f64| (f64::from(value) * scale).round_ties_even() / scale;
    let short =
        [1.0, 1e1, 1e2, 1e3, 1e4].into_iter().map(rounded).find(|&short| short as f32 == value);
    short.unwrap_or_else(|| value.to_string().parse().unwrap_or(f64::NAN))
}

impl Column {
    fn new(name: &str, label: &str, is_text: bool) -> Self {
        Self {
            name: name.trim().into(),
            label: label.trim().into(),
            value_labels: Vec::new(),
            missing: Vec::new(),
            values: if is_text {
                Values::Texts(Texts::default())
            } else {
                Values::Numbers(Vec::new())
            },
        }
    }

    #[inline]
    fn push_number(&mut self, number: f64) {
        match &mut self.values {
            Values::Numbers(numbers) => numbers.push(number),
            Values::Texts(texts) if number.is_nan() => texts.push(""),
            Values::Texts(texts) => texts.push(&number.to_string()),
        }
    }

    #[inline]
    fn push_text(&mut self, text: &str) {
        match &mut self.values {
            Values::Numbers(numbers) => numbers.push(f64::NAN),
            Values::Texts(texts) => texts.push(text.trim()),
        }
    }
}
