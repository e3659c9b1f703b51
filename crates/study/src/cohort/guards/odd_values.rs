//! Finds numbers that seem to be a code for a missing value, or to be mistyped.
//!
//! The values may be in any order and may include blanks. Nothing here sorts them, since `describe`
//! runs it on every column.

use riskglass_core::text::counted;
use riskglass_core::{Input, MIN_PATIENTS};

use crate::cohort::prepared_input::credible_range;

/// On a shorter scale, −1 may well be a score.
const MIN_SPREAD_BESIDE_MINUS_ONE: f64 = 10.0;
/// A long tail is no mistake, so a lone value must also differ by this factor from the last credible one.
const MIN_LEAP: f64 = 5.0;

/// A warning about a number's values, if they call for one.
pub(crate) fn describe(input: &Input, values: &[f64]) -> Option<String> {
    input.as_number()?;
    let name = &input.name;
    if let Some((code, count)) = likely_code(values) {
        let rows = counted(count, "row");
        return Some(format!(
            "“{name}” is {code} in {rows}; if that means missing, list it among the column’s codes"
        ));
    }
    let (lone, side) = match lone_values(values) {
        [_, high] if let Some(&highest) = high.last() => (highest, "above"),
        [low, _] => (*low.first()?, "below"),
    };
    Some(format!(
        "“{name}” is {lone} in a row, far {side} its other values; if that is mistyped, mend it or state the column’s possible range"
    ))
}

/// Such as 999 or −99, which says nothing of the patient who has it.
pub(crate) fn is_usual_code(cell: &str) -> bool {
    let digits = cell.trim_prefix('-');
    (digits.len() > 2 || cell.starts_with("-9")) && digits.bytes().all(|digit| digit == b'9')
}

/// The lowest and the highest of the values for which `counts` holds.
fn extremes(values: &[f64], counts: impl Fn(f64) -> bool) -> (f64, f64) {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for &value in values.iter().filter(|&&value| counts(value)) {
        low = if value < low { value } else { low };
        high = if value > high { value } else { high };
    }
    (low, high)
}

/// A number such as −1, −99 or 999 that stands apart from a column's others, and how many rows have it.
pub(crate) fn likely_code(values: &[f64]) -> Option<(f64, usize)> {
    let is_nines = |value: f64| value.abs().to_string().bytes().all(|digit| digit == b'9');
    let (lowest, highest) = extremes(values, |_| true);
    let may_be_low = lowest < 0.0 && (is_nines(lowest) || lowest == -1.0);
    let may_be_high = highest >= 99.0 && is_nines(highest);
    if !may_be_low && !may_be_high {
        return None;
    }
    let (second, last_but_one) = extremes(values, |value| lowest < value && value < highest);
    let spread = Some(last_but_one - second).filter(|&spread| spread > 0.0)?;
    let code = if may_be_low
        && second >= 0.0
        && (lowest != -1.0 || spread > MIN_SPREAD_BESIDE_MINUS_ONE)
    {
        lowest
    } else if may_be_high && highest - last_but_one > spread {
        highest
    } else {
        return None;
    };
    Some((code, values.iter().filter(|&&value| value == code).count()))
}

/// The few values that lie far below the rest, and those far above. Each list ascends.
pub(crate) fn lone_values(values: &[f64]) -> [Vec<f64>; 2] {
    let (mut lowest, mut highest, mut count) =
        ([f64::INFINITY; MIN_PATIENTS], [f64::NEG_INFINITY; MIN_PATIENTS], 0);
    for &value in values {
        count += usize::from(!value.is_nan());
        if value < lowest[MIN_PATIENTS - 1] {
            lowest[MIN_PATIENTS - 1] = value;
            lowest.sort_by(f64::total_cmp);
        }
        if value > highest[0] {
            highest[0] = value;
            highest.sort_by(f64::total_cmp);
        }
    }
    if count < 2 * MIN_PATIENTS {
        return Default::default();
    }
    // The credible range depends on these alone.
    let ends = [lowest, highest].concat();
    let credible = credible_range(&ends);
    let (first, last) = extremes(&ends, |value| credible.contains(value));
    let is_far_below = |&value: &f64| {
        value < credible.low
            && (first > 0.0 && MIN_LEAP * value < first || value < -MIN_LEAP * first.abs())
    };
    let is_far_above = |&value: &f64| value > credible.high && value > MIN_LEAP * last.abs();
    if credible.low < credible.high {
        [
            lowest.into_iter().filter(is_far_below).collect(),
            highest.into_iter().filter(is_far_above).collect(),
        ]
    } else {
        Default::default()
    }
}
