//! Learners. Each takes rows with their blanks filled, and yields plain data from `core`.

mod batch;
pub mod bayes;
pub mod blanks;
mod cholesky;
mod columns;
mod constraint;
mod data;
mod design;
pub mod ebm;
pub mod forest;
mod interface;
pub mod isotonic;
mod learner;
pub mod logistic;
pub mod mice;
pub mod neighbours;
pub mod network;
pub mod platt;
pub mod resample;
pub mod select;
pub mod smooth;
pub mod svm;
pub mod tree;
pub mod trees;

pub use constraint::Constraint;
pub use data::{Data, Sample};
pub use design::Design;
pub use interface::{Failure, Learn, Learnt, OutOfRange};
pub use learner::{Learner, Profile};
