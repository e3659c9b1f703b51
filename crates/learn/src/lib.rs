//! Learners. Each takes rows with their blanks filled, and yields plain data from `core`.

pub mod ebm;
pub mod platt;
