//! Finds numbers that seem to be a code for a missing value, or to be mistyped.

use riskglass_core::Input;
use riskglass_core::text::counted;

use crate::cohort::prepared_input::credible_range;

/// On a shorter scale, −1 may well be a score.
const MIN_SPREAD_BESIDE_MINUS_ONE: f64 = 10.0;

/// What to say of a number's values that seem to be a code for a blank, or to be mistyped.
pub(crate) fn describe(input: &Input, present: &[f64]) -> Option<String> {
    /// A long tail is no mistake, so a value must also be this many times the last credible one.
    const MIN_LEAP: f64 = 5.0;
    input.as_number()?;
    let name = &input.name;
    if let Some((code, count)) = likely_code(input, present) {
        return Some(format!(
            "“{name}” is {code} in {}; if that means missing, list it among the column’s codes",
            counted(count, "row")
        ));
    }
    let (credible, highest) = (credible_range(present), *present.last()?);
    let next = present.iter().copied().rfind(|&value| credible.contains(value))?;
    (credible.low < credible.high && !credible.contains(highest) && highest > MIN_LEAP * next.abs())
        .then(|| format!("“{name}” is {highest} in a row, far above its other values; if that is mistyped, mend it or state the column’s possible range"))
}

/// A number such as −1, −99 or 999 that stands apart from a column's others, and how many rows have it.
/// `present` is sorted.
pub(crate) fn likely_code(input: &Input, present: &[f64]) -> Option<(f64, usize)> {
    input.as_number()?;
    let runs: Vec<&[f64]> = present.chunk_by(|a, b| a == b).collect();
    let [lowest, second, .., last_but_one, highest] = runs[..] else { return None };
    let spread = last_but_one[0] - second[0];
    let is_nines = |value: f64| value.abs().to_string().bytes().all(|digit| digit == b'9');
    let is_low_code = lowest[0] < 0.0
        && second[0] >= 0.0
        && (is_nines(lowest[0]) || lowest[0] == -1.0 && spread > MIN_SPREAD_BESIDE_MINUS_ONE);
    let is_high_code =
        highest[0] >= 99.0 && highest[0] - last_but_one[0] > spread && is_nines(highest[0]);
    is_low_code.then_some(lowest).or(is_high_code.then_some(highest)).map(|run| (run[0], run.len()))
}
