//! A statistical package's file as typed, labelled columns: SPSS, Stata, SAS or Parquet.

mod format;
pub mod limits;
#[cfg(feature = "readers")]
mod readers;
mod texts;

use serde::{Deserialize, Serialize};

pub use format::Format;
#[cfg(feature = "readers")]
pub use readers::{DatasetError, read};
pub use texts::{Texts, duration_text};

/// Its columns are of one length.
#[derive(Serialize, Deserialize)]
pub struct Dataset {
    pub columns: Vec<Column>,
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// May be empty.
    pub label: String,
    /// Each labelled value as text, and its label.
    pub value_labels: Vec<[String; 2]>,
    /// The values that the file declares to mean missing. They are already blank in `values`.
    pub missing: Vec<String>,
    pub values: Values,
}

#[derive(Serialize, Deserialize)]
pub enum Values {
    /// NaN is a blank.
    Numbers(Vec<f64>),
    /// Dates are in ISO form, and durations are as `01:07:00`.
    Texts(Texts),
}

impl Values {
    pub fn count(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Texts(texts) => texts.count(),
        }
    }
}
