//! Fitting: every learner, and the steps around one. Each takes rows, and yields plain data from `core`.
//!
//! Each folder imports only those before it: `linalg`, `data`, `calibration`, `missing`, `smooth`,
//! `hazards`, `learners`, and then `resample` and `select`.

pub mod calibration;
pub mod data;
mod error;
pub mod hazards;
pub mod learners;
pub mod linalg;
pub mod missing;
pub mod resample;
pub mod select;
pub mod smooth;

pub use data::constraint::Constraint;
pub use data::design::Design;
pub use data::{Data, Sample};
pub use error::{Failure, OutOfRange, Setting};
pub use learners::interface::{Learn, Learnt};
pub use learners::{Learner, LearnerInfo};
