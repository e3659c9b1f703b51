//! One patient's risk, the ranges around it, and the verdict that they allow.

use serde::{Deserialize, Serialize};

use crate::math::normal_table::NORMAL_TABLE;
use crate::math::{Range, Z_90, quantile, sigmoid};

/// The share left out at each end of a range.
pub(crate) const TAIL: f64 = 0.05;
/// Quantiles that stand for all the completions of the blanks, when the two doubts are joined.
const JOINED_POINTS: usize = 50;
const MAX_STEPS: usize = 40;
/// In standard errors. The error after a step is about the cube of the step.
const LAST_STEP: f64 = 1e-4;
/// A joined quantile is the middle of one of this many equal parts of the stretch that could hold it.
const PARTS: f64 = (1 << 22) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    /// With typical values for the blanks. It lies outside `range` when what was entered makes
    /// typical values unlikely.
    pub risk: f64,
    /// Holds the risk for 90% of the values that the blanks might take. Just `risk` with no blanks.
    pub range: Range,
    /// The 90% range around `risk` from the cohort's size alone, if the model records that doubt.
    pub cohort_range: Option<Range>,
    /// The 90% range from both doubts. It holds `range`, and equals it if there is no other doubt.
    pub estimate: Range,
    /// The risk that a competing event comes first, with typical values for the blanks.
    pub competing: Option<f64>,
    /// With every input entered, a threshold above this could still give `Below`.
    lowest_upper_end: f64,
    /// And one up to this could give `Above`.
    highest_lower_end: f64,
    beats_guessing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Above,
    Below,
    Undecided(Reason),
}

/// Why there is no verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    /// The threshold is within the range, and entering more could move the range off it.
    TooFewInputs,
    /// The threshold is within the range, whatever else is entered.
    TooClose,
    NoBetterThanGuessing,
}

impl Verdict {
    /// As the command line and the npm package give it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Above => "above",
            Self::Below => "below",
            Self::Undecided(_) => "undecided",
        }
    }

    pub fn reason(self) -> Option<Reason> {
        match self {
            Self::Undecided(reason) => Some(reason),
            Self::Above | Self::Below => None,
        }
    }
}

impl Reason {
    pub fn words(self) -> &'static str {
        match self {
            Self::TooFewInputs => "too few inputs",
            Self::TooClose => "too close to call",
            Self::NoBetterThanGuessing => "no better than guessing",
        }
    }
}

impl Assessment {
    /// `typical` is the log-odds with typical values for the blanks, and `completions` (ascending,
    /// not empty) are those with the values that they might take. `error` is the standard error of each.
    pub(crate) fn new(
        typical: f64,
        completions: &[f64],
        error: Option<f64>,
        beats_guessing: bool,
    ) -> Self {
        let risks = |low, high| Range { low: sigmoid(low), high: sigmoid(high) };
        let [low, high] = [TAIL, 1.0 - TAIL].map(|share| quantile(completions, share));
        let margin = Z_90 * error.unwrap_or(0.0);
        let estimate = match error {
            Some(error) if low < high && error > 0.0 => risks(
                quantile_with_error(completions, error, TAIL).min(low),
                quantile_with_error(completions, error, 1.0 - TAIL).max(high),
            ),
            _ => risks(low - margin, high + margin),
        };
        Self {
            risk: sigmoid(typical),
            range: risks(low, high),
            cohort_range: error.map(|_| risks(typical - margin, typical + margin)),
            estimate,
            competing: None,
            lowest_upper_end: sigmoid(low + margin),
            highest_lower_end: sigmoid(high - margin),
            beats_guessing,
        }
    }

    pub fn verdict(&self, threshold: f64) -> Verdict {
        if !self.beats_guessing {
            Verdict::Undecided(Reason::NoBetterThanGuessing)
        } else if self.estimate.low >= threshold {
            Verdict::Above
        } else if self.estimate.high < threshold {
            Verdict::Below
        } else if self.lowest_upper_end < threshold || self.highest_lower_end >= threshold {
            Verdict::Undecided(Reason::TooFewInputs)
        } else {
            Verdict::Undecided(Reason::TooClose)
        }
    }
}

/// A quantile of one of the `sorted` values plus a normal error.
fn quantile_with_error(sorted: &[f64], error: f64, share: f64) -> f64 {
    let points: [f64; JOINED_POINTS] =
        std::array::from_fn(|at| quantile(sorted, (at as f64 + 0.5) / JOINED_POINTS as f64));
    let (start, end) = (points[0] - 2.0 * error, points[JOINED_POINTS - 1] + 2.0 * error);
    // The first guess is right if the values are normal too.
    let (middle, own) = (quantile(sorted, 0.5), quantile(sorted, share));
    let reach = libm::hypot(own - middle, Z_90 * error).copysign(share - 0.5);
    let (mut low, mut high, mut guess) = (start, end, (middle + reach).max(start).min(end));
    let table = &*NORMAL_TABLE;
    // Halley's method, which halves the bracket instead whenever a step would leave it.
    for _ in 0..MAX_STEPS {
        let (mut below, mut density, mut fall) = (0.0, 0.0, 0.0);
        for point in points {
            let z = (guess - point) * error.recip();
            let [cdf, height] = table.cdf_and_density(z);
            (below, density, fall) = (below + cdf, density + height, fall + z * height);
        }
        let excess = below - share * JOINED_POINTS as f64;
        let plain_step = excess / density;
        let step = plain_step / (1.0 + plain_step * fall / density / 2.0);
        if plain_step.abs() < LAST_STEP {
            guess -= step * error;
            break;
        }
        (low, high) = if excess < 0.0 { (guess, high) } else { (low, guess) };
        guess = Some(guess - step * error)
            .filter(|next| low < *next && *next < high)
            .unwrap_or(low.midpoint(high));
    }
    let part = (end - start) / PARTS;
    start + (((guess - start) / part).floor() + 0.5) * part
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{mean, normal_cdf};

    proptest::proptest! {
        #[test]
        fn a_joined_quantile_leaves_its_share_below_it(
            values in proptest::collection::vec(-6.0..6.0, JOINED_POINTS),
            log_error in -9.0..1.0,
        ) {
            let (values, error) = (crate::math::sorted(values), libm::exp(log_error));
            for share in [TAIL, 1.0 - TAIL] {
                let end = quantile_with_error(&values, error, share);
                let below = |end: f64| mean(values.iter().map(|value| normal_cdf((end - value) / error)));
                proptest::prop_assert!(below(end - 1e-5) <= share && share <= below(end + 1e-5));
            }
        }
    }
}
