//! What a model asks about a patient, and how an answer is read.

use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::number::{Readings, significant, split_unit, unit_key};
use crate::units::Conversion;

/// A value that was not entered.
pub const BLANK: f64 = f64::NAN;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// The column's name in a table.
    pub name: String,
    pub label: String,
    /// How to measure or choose the value. May be empty.
    pub help: String,
    /// What else people call it, for the calculator's search.
    #[serde(default)]
    pub other_names: Vec<String>,
    pub kind: Kind,
    /// What a blank is scored as. `None` leaves it to the predictor's own route for blanks.
    pub fill: Option<f64>,
    /// What the training table wrote for a blank, such as `-99`.
    #[serde(default)]
    pub missing: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Number(Number),
    Category(Category),
}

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Category {
    pub levels: Vec<Level>,
    /// The level that stands for all those too rare to name.
    pub pooled: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Level {
    /// As written in a table.
    pub name: String,
    pub label: String,
}

/// Includes both ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    pub low: f64,
    pub high: f64,
}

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
    #[error("a maximum cannot be below “{0}”")]
    BelowMinimum(String),
    #[error("“{text}” is not a known level; expected one of: {expected}")]
    UnknownLevel { text: String, expected: String },
    #[error("{text} is {} in {}, and ordinary in {}", if *.is_possible { "unusual" } else { "not possible" }, .units[0], .units[1])]
    WhichUnit { text: String, units: [String; 2], is_possible: bool },
}

impl Range {
    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

impl Input {
    /// An input known only by its name and kind.
    pub fn new(name: &str, kind: Kind) -> Self {
        Self {
            name: name.into(),
            label: name.into(),
            help: String::new(),
            other_names: Vec::new(),
            kind,
            fill: None,
            missing: Vec::new(),
        }
    }

    /// A number about which nothing is known yet.
    pub fn number(name: &str) -> Self {
        let seen = Range { low: f64::MIN, high: f64::MAX };
        Self::new(
            name,
            Kind::Number(Number {
                unit: String::new(),
                possible: None,
                whole: false,
                is_flag: false,
                seen,
                usual: seen,
                conversion: None,
            }),
        )
    }

    pub fn as_number(&self) -> Option<&Number> {
        match &self.kind {
            Kind::Number(number) => Some(number),
            Kind::Category(_) => None,
        }
    }

    /// The levels that a table's cells stand for: a category's own, or no and yes for a flag.
    pub fn levels(&self) -> Option<Category> {
        let level = |name: &str, label: &str| Level { name: name.into(), label: label.into() };
        match &self.kind {
            Kind::Category(category) => Some(category.clone()),
            Kind::Number(number) => number.is_flag.then(|| Category {
                levels: vec![level("0", "No"), level("1", "Yes")],
                pooled: None,
            }),
        }
    }

    /// Reads what a person typed. Empty text is [`BLANK`].
    pub fn read(&self, text: &str) -> Result<f64, Refusal> {
        match &self.kind {
            _ if text.trim().is_empty() => Ok(BLANK),
            _ if is_listed(text, &self.missing) => Err(Refusal::MissingCode(text.trim().into())),
            Kind::Number(number) => number.read(text.trim()),
            Kind::Category(category) => category.read(text.trim()).map(|level| level as f64),
        }
    }

    /// The value that is scored for `value`.
    pub fn filled(&self, value: f64) -> f64 {
        self.fill.filter(|_| value.is_nan()).unwrap_or(value)
    }

    /// Whether `value` is something that a row may hold for this input.
    pub fn holds(&self, value: f64) -> bool {
        match &self.kind {
            Kind::Number(_) => value.is_finite(),
            Kind::Category(category) => {
                value.fract() == 0.0 && (0.0..category.levels.len() as f64).contains(&value)
            }
        }
    }

    /// A value as a reader wants it: `2.4 mg/dL`, `Cirrhosis`.
    pub fn show(&self, value: f64) -> String {
        match &self.kind {
            _ if !self.holds(value) => "not entered".into(),
            Kind::Number(number) => number.with_unit(significant(value, 4)),
            Kind::Category(category) => category.levels[value as usize].label.clone(),
        }
    }

    /// `Creatinine, mg/dL`.
    pub fn heading(&self) -> String {
        let unit = self.as_number().map(|number| &number.unit).filter(|unit| !unit.is_empty());
        unit.map_or(self.label.clone(), |unit| format!("{}, {unit}", self.label))
    }

    /// What to tell the reader of a value that lies where the model has little evidence.
    pub fn caution(&self, value: f64) -> Option<String> {
        let number = self.as_number()?;
        (!value.is_nan() && !number.seen.contains(value))
            .then(|| format!("outside the training range ({})", number.show_range(number.seen)))
    }
}

impl Number {
    fn read(&self, text: &str) -> Result<f64, Refusal> {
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

    /// Passes a value through if it is possible.
    pub fn check(&self, value: f64) -> Result<f64, Refusal> {
        let in_range = self.possible.is_none_or(|range| range.contains(value));
        if in_range && (!self.whole || value.fract() == 0.0) {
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

    fn with_unit(&self, text: String) -> String {
        if self.unit.is_empty() { text } else { format!("{text} {}", self.unit) }
    }
}

impl Category {
    /// Levels labelled by their names.
    pub fn named(names: impl IntoIterator<Item = String>) -> Self {
        Self {
            levels: names.into_iter().map(|name| Level { label: name.clone(), name }).collect(),
            pooled: None,
        }
    }

    /// What a row holds for each level.
    pub fn values(&self) -> Vec<f64> {
        (0..self.levels.len()).map(|level| level as f64).collect()
    }

    /// Finds a level by its exact name, or else by any spelling of its name or label.
    pub fn read(&self, text: &str) -> Result<usize, Refusal> {
        const MAX_LISTED: usize = 12;
        let find = |matches: &dyn Fn(&Level) -> bool| self.levels.iter().position(matches);
        let loosely = || {
            let key = level_key(text);
            find(&|level| level_key(&level.name) == key)
                .or_else(|| find(&|level| level_key(&level.label) == key))
        };
        find(&|level| level.name == text).or_else(loosely).ok_or_else(|| {
            let mut names: Vec<&str> = self.levels.iter().map(|level| &*level.name).collect();
            if names.len() > MAX_LISTED {
                names.splice(MAX_LISTED.., ["…"]);
            }
            Refusal::UnknownLevel { text: text.into(), expected: names.join(", ") }
        })
    }
}

/// What all spellings of a level share: `Yes` and `YES`, `4` and `4.0`, `True` and `1`.
pub fn level_key(text: &str) -> String {
    // Longer codes would collide once rounded to an f64.
    const MAX_EXACT_DIGITS: usize = 15;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    match (text.as_str(), Readings::of(&text).and_then(Readings::unambiguous)) {
        ("true", _) => "1".into(),
        ("false", _) => "0".into(),
        (_, Some(number)) if text.len() <= MAX_EXACT_DIGITS => number.to_string(),
        _ => text,
    }
}

/// Whether `level` is one of `levels`, in any spelling that has the same [`level_key`].
pub fn is_listed(level: &str, levels: &[String]) -> bool {
    levels.iter().any(|other| level_key(other) == level_key(level))
}

/// Refuses the maximum of a timed measure where it is below another summary of that measure.
pub fn check_maxima(inputs: &[Input], values: &mut [Result<f64, Refusal>]) {
    for (index, input) in inputs.iter().enumerate() {
        let (Some(measure), Ok(maximum)) = (input.name.strip_suffix("_max"), &values[index]) else {
            continue;
        };
        let exceeds = |(other, value): &(&Input, &Result<f64, Refusal>)| {
            other
                .name
                .strip_prefix(measure)
                .is_some_and(|ending| ["_min", "_first", "_last"].contains(&ending))
                && value.as_ref().is_ok_and(|value| value > maximum)
        };
        if let Some((other, _)) = inputs.iter().zip(&*values).find(exceeds) {
            values[index] = Err(Refusal::BelowMinimum(other.label.clone()));
        }
    }
}

/// Replaces each blank by its input's fill value, where it has one.
pub fn filled(inputs: &[Input], row: &[f64]) -> Vec<f64> {
    inputs.iter().zip(row).map(|(input, &value)| input.filled(value)).collect()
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

    #[test]
    fn levels_match_in_any_spelling_and_unknown_ones_are_named() {
        let level = |name: &str, label: &str| Level { name: name.into(), label: label.into() };
        let levels = vec![level("0", "No"), level("1", "Yes"), level("Lung Cancer", "Lung")];
        let category = Category { levels, pooled: None };
        for (text, index) in [("1.0", 1), ("False", 0), ("YES", 1), ("lung  cancer", 2)] {
            assert_eq!(category.read(text), Ok(index), "{text}");
        }
        assert!(category.read("Asthma").unwrap_err().to_string().contains("“Asthma”"));
    }
}
