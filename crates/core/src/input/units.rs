//! A number's second unit, and values typed in either.

use serde::{Deserialize, Serialize};

use super::number::Conversion;
use super::refusal::Refusal;
use super::{Input, Kind};
use crate::math::Range;
use crate::text::{Readings, significant};

/// Which of an input's two units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Unit {
    /// That of the training table, in which rows are held.
    #[default]
    Own,
    Other,
}

/// What was typed for one input.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub text: String,
    pub unit: Unit,
    /// The user was asked, and meant this unit.
    pub confirmed: bool,
}

impl Unit {
    pub fn opposite(self) -> Self {
        if self == Self::Own { Self::Other } else { Self::Own }
    }
}

/// Removes the noise of a conversion, so that 98.6 °F falls on the same side of a cut as 37 °C.
pub fn tidy(value: f64) -> f64 {
    format!("{value:.11e}").parse().unwrap_or(value)
}

impl Input {
    pub fn conversion(&self) -> Option<&Conversion> {
        self.as_number()?.conversion.as_ref()
    }

    /// A row's value, in `unit`.
    pub fn to_unit(&self, value: f64, unit: Unit) -> f64 {
        let conversion = self.conversion().filter(|_| unit == Unit::Other);
        conversion.map_or(value, |to| tidy(value * to.factor + to.offset))
    }

    /// A value in `unit`, as a row holds it.
    pub fn to_own_unit(&self, value: f64, unit: Unit) -> f64 {
        let conversion = self.conversion().filter(|_| unit == Unit::Other);
        conversion.map_or(value, |to| tidy((value - to.offset) / to.factor))
    }

    /// The input as if it had been measured in `unit`, for reading and showing values in it.
    pub fn in_unit(&self, unit: Unit) -> Self {
        let mut input = self.clone();
        if let (Kind::Number(number), Some(conversion), Unit::Other) =
            (&mut input.kind, self.conversion(), unit)
        {
            for range in
                [&mut number.seen, &mut number.usual].into_iter().chain(&mut number.possible)
            {
                *range = Range {
                    low: self.to_unit(range.low, unit),
                    high: self.to_unit(range.high, unit),
                };
            }
            (number.unit, number.whole, number.conversion) = (conversion.unit.clone(), false, None);
        }
        input
    }

    /// A row's value as a reader wants it in `unit`.
    pub fn show_in(&self, value: f64, unit: Unit) -> String {
        self.in_unit(unit).show(self.to_unit(value, unit))
    }

    /// The row's value for an entry. One that is unusual in its unit and usual in the other is
    /// refused until it has been confirmed.
    pub fn read_entry(&self, entry: &Entry) -> Result<f64, Refusal> {
        if let Some(flag) =
            self.as_number().and(self.levels()).filter(|_| !entry.text.trim().is_empty())
        {
            return flag.read(entry.text.trim()).map(|level| level as f64);
        }
        if self.conversion().is_none() {
            return self.read(&entry.text);
        }
        let [chosen, other] = [entry.unit, entry.unit.opposite()].map(|unit| self.in_unit(unit));
        let typed = Readings::of(&entry.text).and_then(Readings::unambiguous);
        if let (Some(value), Some(chosen), Some(other), false) =
            (typed, chosen.as_number(), other.as_number(), entry.confirmed)
            && !chosen.usual.contains(value)
            && other.usual.contains(value)
        {
            let units = [chosen.unit.clone(), other.unit.clone()];
            return Err(Refusal::WhichUnit {
                text: significant(value, 6),
                units,
                is_possible: chosen.is_possible(value),
            });
        }
        Ok(self.to_own_unit(chosen.read(&entry.text)?, entry.unit))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input(unit: &str, possible: [f64; 2], usual: [f64; 2], conversion: Conversion) -> Input {
        let mut input = Input::number("x");
        let Kind::Number(number) = &mut input.kind else { unreachable!() };
        let [possible, usual] = [possible, usual].map(|[low, high]| Range { low, high });
        (number.unit, number.possible, number.usual) = (unit.into(), Some(possible), usual);
        (number.seen, number.conversion) = (usual, Some(conversion));
        input
    }

    fn entry(text: &str, unit: Unit, confirmed: bool) -> Entry {
        Entry { text: text.into(), unit, confirmed }
    }

    #[test]
    fn a_value_in_the_other_unit_is_the_same_value() {
        let fahrenheit = Conversion { unit: "°F".into(), factor: 1.8, offset: 32.0, is_si: false };
        let temperature = input("°C", [24.0, 45.0], [35.0, 40.0], fahrenheit);
        assert_eq!(temperature.read_entry(&entry("98,6", Unit::Other, false)), Ok(37.0));
        assert_eq!(temperature.show_in(40.0, Unit::Other), "104 °F");
        let refusal = temperature.read_entry(&entry("200", Unit::Other, false)).unwrap_err();
        assert_eq!(refusal.to_string(), "200 is not possible; expected 75.2 to 113 °F");
    }

    #[test]
    fn a_value_that_suits_only_the_other_unit_is_questioned_until_confirmed() {
        let molar = Conversion { unit: "mmol/L".into(), factor: 0.0555, offset: 0.0, is_si: true };
        let glucose = input("mg/dL", [0.0, 2000.0], [45.0, 470.0], molar);
        let read = |text, unit, confirmed| glucose.read_entry(&entry(text, unit, confirmed));
        assert!(matches!(
            read("5.5", Unit::Own, false),
            Err(Refusal::WhichUnit { is_possible: true, .. })
        ));
        assert!(matches!(
            read("180", Unit::Other, false),
            Err(Refusal::WhichUnit { is_possible: false, .. })
        ));
        assert_eq!(read("5.5", Unit::Own, true), Ok(5.5));
        assert_eq!(read("900", Unit::Own, false), Ok(900.0));
    }
}
