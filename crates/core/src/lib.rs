//! A risk model as plain data, and everything that the calculator does with one.
//!
//! A [`Model`] is what a model file holds. A [`Calculator`] is a model made ready to answer.
//! A patient is a row: one `f64` per input, holding a number, a level's index, or [`BLANK`].

pub mod assessment;
pub mod background;
pub mod binning;
pub mod calculator;
pub mod card;
pub mod ebm;
pub mod effects;
pub mod ensemble;
pub mod explain;
pub mod feature;
pub mod file;
pub mod imputer;
pub mod input;
pub mod instances;
pub mod joint;
mod lanes;
pub mod linear;
pub mod math;
pub mod model;
pub mod network;
pub mod number;
pub mod points;
pub mod predictor;
pub mod random;
pub mod stack;
pub mod trees;
pub mod uncertainty;
pub mod units;
pub mod what_if;

pub use assessment::{Assessment, Reason, Verdict};
pub use calculator::Calculator;
pub use card::Card;
pub use ensemble::{Combine, Ensemble};
pub use explain::{Explainer, Explanation, Scale};
pub use input::{BLANK, Input, Kind, Level, Range};
pub use model::{Model, ModelError, Platt};
pub use predictor::Predictor;

/// The fewest patients that a level, a bin or a stored value of a model may describe.
pub const MIN_PATIENTS: usize = 5;
