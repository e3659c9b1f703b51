//! What a model asks about a patient, and how an answer is read: numbers, categories and units.

mod category;
mod measurement;
mod number;
mod refusal;
pub mod units;

use serde::{Deserialize, Serialize};

use crate::math::Range;
use crate::text::significant;
pub use category::{Category, Level, is_listed, level_key};
pub use measurement::Measurement;
pub use number::{Conversion, Number};
pub use refusal::{Refusal, read_setting};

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
    /// What it is, for a reader who does not know. May be empty.
    #[serde(default)]
    pub definition: String,
    /// With none, no value is carried to or from another calculator.
    #[serde(default)]
    pub measures: Option<Measurement>,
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

impl Input {
    /// An input known only by its name and kind.
    pub fn new(name: &str, kind: Kind) -> Self {
        Self {
            name: name.into(),
            label: name.into(),
            help: String::new(),
            other_names: Vec::new(),
            definition: String::new(),
            measures: None,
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

    /// Its fill or, if it has none, the middle of its usual range or its first level.
    pub fn typical(&self) -> f64 {
        self.fill.unwrap_or_else(|| {
            self.as_number().map_or(0.0, |number| number.usual.low.midpoint(number.usual.high))
        })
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
            Kind::Number(number) if number.is_flag && value == 0.0 => "No".into(),
            Kind::Number(number) if number.is_flag && value == 1.0 => "Yes".into(),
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

pub const MAX_INPUTS: usize = 1000;
