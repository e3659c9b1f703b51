//! An input that is a number: its unit, its ranges, and how a typed value is read.

use serde::{Deserialize, Serialize};

use super::BLANK;
use super::refusal::Refusal;
use crate::math::Range;
use crate::text::{Readings, significant, split_unit, unit_key};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Number {
    /// May be empty.
    pub unit: String,
    /// Values outside this are refused. Only a recipe states it.
    pub possible: Option<Range>,
    /// Whether fractions are refused. Only a recipe states it.
    pub whole: bool,
    /// Whether every training patient had 0 or 1, which then mean no and yes.
    #[serde(default)]
    pub is_flag: bool,
    /// Where the training patients lay, less the few most extreme.
    pub seen: Range,
    /// Where about 98% of them lay.
    pub usual: Range,
    pub conversion: Option<Conversion>,
}

impl Number {
    pub(super) fn read(&self, text: &str) -> Result<f64, Refusal> {
        let text = match split_unit(text) {
            Some((number, unit)) if unit_key(unit) == unit_key(&self.unit) => number,
            _ => text,
        };
        let readings = Readings::of(text).ok_or_else(|| Refusal::NotANumber(text.into()))?;
        let (Some(point), Some(comma), None) =
            (readings.point, readings.comma, readings.unambiguous())
        else {
            return self.check(readings.unambiguous().unwrap_or(BLANK));
        };
        // The page writes decimal points, so `1.250` is taken as it stands unless the training
        // range says otherwise. `1,250` needs one of its readings to be impossible.
        let (fraction, thousands) =
            if text.contains('.') { (point, comma) } else { (comma, point) };
        let doubtful = !text.contains('.') || self.seen.contains(thousands);
        match (self.check(fraction), self.check(thousands)) {
            (Ok(_), Ok(_)) if doubtful => {
                Err(Refusal::Ambiguous { text: text.into(), readings: [fraction, thousands] })
            }
            (Err(_), Ok(value)) if doubtful => Ok(value),
            (result, _) => result,
        }
    }

    #[inline]
    pub fn is_possible(&self, value: f64) -> bool {
        self.possible.is_none_or(|range| range.contains(value))
            && (!self.whole || value.fract() == 0.0)
    }

    /// Passes a value through if it is possible.
    pub fn check(&self, value: f64) -> Result<f64, Refusal> {
        if self.is_possible(value) {
            return Ok(value);
        }
        let expected = match (self.whole, self.possible) {
            (true, Some(range)) => format!("a whole number from {}", self.show_range(range)),
            (false, Some(range)) => self.show_range(range),
            (_, None) => "a whole number".into(),
        };
        Err(Refusal::Impossible { value, expected })
    }

    /// The stretch that a chart of this input should cover. It is never empty.
    pub fn span(&self) -> Range {
        let widened = Range { low: self.seen.low - 1.0, high: self.seen.high + 1.0 };
        if self.seen.low < self.seen.high { self.seen } else { widened }
    }

    pub fn show_range(&self, range: Range) -> String {
        self.with_unit(format!("{} to {}", significant(range.low, 4), significant(range.high, 4)))
    }

    pub(super) fn with_unit(&self, text: String) -> String {
        if self.unit.is_empty() { text } else { format!("{text} {}", self.unit) }
    }
}

/// other = own × `factor` + `offset`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conversion {
    pub unit: String,
    /// Positive.
    pub factor: f64,
    pub offset: f64,
    /// Whether this is the SI unit and the input's own the conventional one, or the reverse.
    pub is_si: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(possible: [f64; 2], seen: [f64; 2], whole: bool) -> Number {
        let range = |[low, high]: [f64; 2]| Range { low, high };
        let (possible, seen) = (Some(range(possible)), range(seen));
        Number {
            is_flag: false,
            unit: "mL".into(),
            possible,
            whole,
            seen,
            usual: seen,
            conversion: None,
        }
    }

    #[test]
    fn an_impossible_value_is_refused_with_what_was_expected() {
        let count = number([0.0, 7.0], [0.0, 7.0], true);
        assert_eq!(count.read("3"), Ok(3.0));
        for text in ["8", "-1", "2.5"] {
            let message = count.read(text).unwrap_err().to_string();
            assert!(message.ends_with("expected a whole number from 0 to 7 mL"), "{message}");
        }
    }

    #[test]
    fn a_number_with_two_readings_is_taken_only_when_one_is_ruled_out() {
        let ph = number([6.0, 8.0], [6.9, 7.7], false);
        assert_eq!(ph.read("7,350"), Ok(7.35));
        assert_eq!(ph.read("7.350"), Ok(7.35));
        let urine = number([0.0, 20_000.0], [0.0, 9000.0], false);
        assert!(matches!(urine.read("1,500"), Err(Refusal::Ambiguous { .. })));
        assert!(matches!(urine.read("1.500"), Err(Refusal::Ambiguous { .. })));
    }
}
