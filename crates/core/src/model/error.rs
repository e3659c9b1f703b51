//! Why a model file cannot be used.

use thiserror::Error;

#[derive(Clone, Debug, Error, PartialEq)]
pub enum ModelError {
    #[error("this is not a riskglass model file")]
    NotAModel,
    #[error(
        "this model file has format {found}, and this riskglass reads formats up to {supported}; \
         open it with a newer riskglass"
    )]
    Newer { found: u16, supported: u16 },
    #[error("this model file is damaged ({0}); get a fresh copy of it")]
    Damaged(String),
    #[error("the model is larger than the limit of {0} MB unpacked")]
    TooLarge(usize),
    #[error("the model is not valid: {0}")]
    Invalid(String),
}
