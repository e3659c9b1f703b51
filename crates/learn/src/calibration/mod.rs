//! Ways to turn a model's held-out scores into risks.

pub mod isotonic;
pub mod platt;
