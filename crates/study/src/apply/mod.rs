//! A finished model on another table: `matching` its columns to the inputs and `scoring` its rows, or
//! reading it as an `external` cohort for a `validation`, with any `rivals`, or a `recalibration`.

pub(crate) mod external;
pub mod matching;
pub(crate) mod recalibration;
pub mod rivals;
pub mod scoring;
pub(crate) mod validation;
