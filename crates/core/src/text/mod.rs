//! Numbers and phrases as people write and read them. Wording that several crates share belongs here.

mod readings;
mod unit;

use crate::math::Range;
pub use readings::Readings;
pub use unit::{is_unit, split_unit, unit_key};

/// `value` to `digits` significant digits (whole digits are all kept), without trailing zeros.
pub fn significant(value: f64, digits: i32) -> String {
    let magnitude = if value == 0.0 { 0 } else { libm::log10(value.abs()).floor() as i32 };
    // Adding zero turns -0 into 0.
    let text = format!("{:.*}", (digits - 1 - magnitude).clamp(0, 20) as usize, value + 0.0);
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// A probability as a percentage without its sign: whole from 10% up, and never 0 or 100.
///
/// It gets more digits if rounding would carry it across `threshold`.
pub fn percent(probability: f64, threshold: Option<f64>) -> String {
    percent_with(usize::from(probability < 0.0995), probability, threshold)
}

/// The two ends of a range as [`percent`] gives them, both whole if the range is wide.
pub fn percent_range(range: Range, threshold: Option<f64>) -> [String; 2] {
    let is_wide = range.low >= 0.01 && range.high >= 0.0995;
    [range.low, range.high]
        .map(|end| if is_wide { percent_with(0, end, threshold) } else { percent(end, threshold) })
}

fn percent_with(min_decimals: usize, probability: f64, threshold: Option<f64>) -> String {
    let exact = 100.0 * probability;
    let keeps_side = |text: &String| {
        let side = |limit: f64| {
            text.parse()
                .is_ok_and(|shown: f64| (shown >= percent_point(limit)) == (probability >= limit))
        };
        threshold.is_none_or(side)
    };
    match exact {
        ..0.05 => "<0.1".into(),
        99.5.. => ">99".into(),
        _ => (min_decimals..=3)
            .map(|decimals| format!("{exact:.decimals$}"))
            .find(keeps_side)
            .unwrap_or_else(|| format!("{exact:.1}")),
    }
}

/// A threshold as the percentage that is shown for it.
pub fn percent_point(threshold: f64) -> f64 {
    significant(100.0 * threshold, 3).parse().unwrap_or(threshold)
}

/// A whole number with its thousands grouped: `9,105`.
pub fn grouped(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// `41.2%`.
pub fn precise(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn three_places(value: f64) -> String {
    format!("{value:.3}").replace("-0.000", "0.000").replace('-', "−")
}

/// `1 row`, `1,200 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn sentence(text: &str) -> String {
    capitalised(text) + "."
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rounded_risk_stays_on_its_side_of_the_threshold() {
        assert_eq!(percent(0.257, None), "26");
        assert_eq!(percent(0.257, Some(0.259)), "25.7");
        assert_eq!(percent(0.4, Some(0.259)), "40");
        assert_eq!(percent_range(Range { low: 0.079, high: 0.257 }, Some(0.259)), ["8", "25.7"]);
        assert_eq!([0.0001, 0.032, 0.9999].map(|risk| percent(risk, None)), ["<0.1", "3.2", ">99"]);
    }

    #[test]
    fn numbers_are_written_for_reading() {
        assert_eq!(significant(2.950_52, 3), "2.95");
        assert_eq!(significant(2191.5461, 3), "2192");
        assert_eq!(significant(100.0, 3), "100");
        assert_eq!(grouped(1_009_105), "1,009,105");
    }
}
