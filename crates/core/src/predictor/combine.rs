//! From the members' risks to the model's.

use serde::{Deserialize, Serialize};

use crate::math::sigmoid;

/// How the members' risks become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Combine {
    #[default]
    Max,
    Mean,
}

impl Combine {
    /// The log-odds of the combined risk, from each member's log-odds.
    #[inline(always)]
    pub fn apply(self, members: &[f64]) -> f64 {
        // Beyond this, a risk and its complement are no longer both above zero in an f64.
        const LIMIT: f64 = 700.0;
        match (self, members) {
            (_, &[only]) => only,
            (Self::Max, _) => largest(members),
            (Self::Mean, _) => {
                let total = |sign: f64| -> f64 {
                    members.iter().map(|score| sigmoid(sign * score.clamp(-LIMIT, LIMIT))).sum()
                };
                libm::log(total(1.0) / total(-1.0))
            }
        }
    }
}

/// Keeps several running maxima, which the compiler can then take in one instruction.
#[inline(always)]
fn largest(values: &[f64]) -> f64 {
    let larger = |a: f64, &b: &f64| if b > a { b } else { a };
    let ((chunks, rest), mut lanes) = (values.as_chunks::<8>(), [f64::MIN; 8]);
    for chunk in chunks {
        for (lane, value) in lanes.iter_mut().zip(chunk) {
            *lane = larger(*lane, value);
        }
    }
    lanes.iter().chain(rest).fold(f64::MIN, larger)
}
