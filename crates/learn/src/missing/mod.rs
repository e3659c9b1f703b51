//! Ways to give values to the blanks of training rows.

pub mod blanks;
pub mod mice;
