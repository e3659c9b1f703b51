//! Why something that was typed cannot be used.

use thiserror::Error;

use crate::text::Readings;

/// Why an answer cannot be scored.
#[derive(Clone, Debug, Error, PartialEq)]
pub enum Refusal {
    #[error("“{0}” is not a number")]
    NotANumber(String),
    #[error("“{text}” could mean {} or {}; write it as one of those", .readings[0], .readings[1])]
    Ambiguous { text: String, readings: [f64; 2] },
    #[error("{0} is this input’s code for a missing value; leave it blank")]
    MissingCode(String),
    #[error("“{text}” is not in {expected}")]
    OtherUnit { text: String, expected: String },
    #[error("{value} is not possible; expected {expected}")]
    Impossible { value: f64, expected: String },
    #[error("the formula gives no risk for these values together")]
    Undefined,
    #[error("a maximum cannot be below “{0}”")]
    BelowMinimum(String),
    #[error("“{text}” is not a known level; expected one of: {expected}")]
    UnknownLevel { text: String, expected: String },
    #[error("{text} is {} in {}, and ordinary in {}", if *.is_possible { "unusual" } else { "not possible" }, .units[0], .units[1])]
    WhichUnit { text: String, units: [String; 2], is_possible: bool },
}

/// A number typed as a setting. A point is a decimal mark there, and `1,250` is refused.
pub fn read_setting(text: &str) -> Result<f64, Refusal> {
    let both = Readings::of(text).ok_or_else(|| Refusal::NotANumber(text.trim().into()))?;
    both.unambiguous()
        .or(both.point.filter(|_| text.contains('.')))
        .ok_or_else(|| Refusal::ambiguous(text, both))
}

impl Refusal {
    /// For `text` that has two `readings`.
    pub fn ambiguous(text: &str, readings: Readings) -> Self {
        let readings = [readings.point, readings.comma].map(Option::unwrap_or_default);
        Self::Ambiguous { text: text.trim().into(), readings }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_with_two_readings_is_refused() {
        assert_eq!(
            ["1.250", "1,25", "1,250.0"].map(read_setting),
            [Ok(1.25), Ok(1.25), Ok(1250.0)]
        );
        assert!(read_setting("1,250").unwrap_err().to_string().contains("could mean 1250 or 1.25"));
    }
}
