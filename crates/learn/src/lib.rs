//! Learners. Each takes rows with their blanks filled, and yields plain data from `core`.

pub mod ebm;
pub mod forest;
pub mod mice;
pub mod platt;
pub mod select;
pub mod tree;
