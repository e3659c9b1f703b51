//! A finished model on another table: `matching` its columns to the inputs, `scoring` its rows, and
//! validating or recalibrating on that `external` cohort.

pub(crate) mod external;
pub mod matching;
pub mod scoring;
