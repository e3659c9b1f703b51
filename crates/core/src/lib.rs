//! A risk model as plain data, and everything that the calculator does with one.
//!
//! A [`Model`] is what a model file holds. A [`Calculator`] is a model made ready to answer.
//! A patient is a row: one `f64` per input, holding a number, a level's index, or [`BLANK`].
//!
//! Each folder imports only those before it: `math`, `text`, `input`, `predictor`, `model`, `engine`,
//! `explain`, `calculator`, `effects`, `printed`.

pub mod calculator;
pub mod effects;
pub mod engine;
pub mod explain;
pub mod input;
pub mod math;
mod message;
pub mod model;
pub mod predictor;
pub mod printed;
pub mod text;

pub use calculator::Calculator;
pub use calculator::assessment::{Assessment, Reason, Verdict};
pub use engine::Ensemble;
pub use explain::{Explainer, Explanation};
pub use input::{BLANK, Input, Kind, Level};
pub use math::Range;
pub use math::binning::MIN_PATIENTS;
pub use message::Message;
pub use model::card::Card;
pub use model::{Model, ModelError, Platt};
pub use predictor::{Combine, Predictor, Scale};
