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
    pub fn apply(self, members: &[f64]) -> f64 {
        // Beyond this, a risk and its complement are no longer both above zero in an f64.
        const LIMIT: f64 = 700.0;
        match (self, members) {
            (_, &[only]) => only,
            (Self::Max, _) => members.iter().fold(f64::MIN, |a, &b| if b > a { b } else { a }),
            (Self::Mean, _) => {
                let total = |sign: f64| -> f64 {
                    members.iter().map(|score| sigmoid(sign * score.clamp(-LIMIT, LIMIT))).sum()
                };
                libm::log(total(1.0) / total(-1.0))
            }
        }
    }
}
