//! What an input measures, so that a patient's value can go from one calculator to another.

use serde::{Deserialize, Serialize};

use super::units::{Entry, Unit};
use super::{Input, level_key};
use crate::text::{significant, unit_key};

/// More than any instrument gives.
const CARRIED_DIGITS: i32 = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Measurement {
    /// A LOINC code or, where there is none, a name.
    pub code: String,
    /// Which value: "now", "worst in 48 hours".
    pub when: String,
}

impl Input {
    /// Whether both measure the same thing at the same time, and numbers share a unit.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let key = |it: &Measurement| [level_key(&it.code), level_key(&it.when)];
        let (Some(own), Some(others)) = (&self.measures, &other.measures) else { return false };
        key(own) == key(others)
            && match (self.levels(), other.levels()) {
                (None, None) => self.shared_unit(other, Unit::Own).is_some(),
                (own, others) => own.is_some() && others.is_some(),
            }
    }

    /// An entry for this input, from one for a `source` that [agrees](Self::agrees_with). It is
    /// blank if that was blank or refused, or is a level that this input lacks.
    pub fn carried(&self, source: &Self, entry: &Entry) -> Entry {
        let carried = || {
            let value = source.read_entry(entry).ok().filter(|value| !value.is_nan())?;
            if let Some((own, theirs)) = self.levels().zip(source.levels()) {
                // The rare levels that one model pools are not those that another does.
                let level = Some(value as usize).filter(|&level| theirs.pooled != Some(level))?;
                let label = level_key(&theirs.levels[level].label);
                let level = own.levels.into_iter().find(|it| level_key(&it.label) == label)?;
                return Some(Entry { text: level.name, ..Entry::default() });
            }
            let (unit, theirs) = self.shared_unit(source, entry.unit)?;
            let text = significant(source.to_unit(value, theirs), CARRIED_DIGITS);
            Some(Entry { text, unit, confirmed: true })
        };
        carried().unwrap_or_default()
    }

    /// A unit that both have, as this input and as the `other` knows it. The other's `preferred`
    /// one is tried first.
    fn shared_unit(&self, other: &Self, preferred: Unit) -> Option<(Unit, Unit)> {
        let name = |input: &Self, unit| Some(unit_key(&input.in_unit(unit).as_number()?.unit));
        [preferred, preferred.opposite()].into_iter().find_map(|theirs| {
            let is_same = |&own: &Unit| name(self, own) == name(other, theirs);
            Some(([Unit::Own, Unit::Other].into_iter().find(is_same)?, theirs))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{Category, Conversion, Kind, Level};

    fn measuring(input: Input, when: &str) -> Input {
        Input { measures: Some(Measurement { code: "2160-0".into(), when: when.into() }), ..input }
    }

    fn number(unit: &str, other: Option<(&str, f64)>, when: &str) -> Input {
        let mut input = Input::number("x");
        let Kind::Number(number) = &mut input.kind else { unreachable!() };
        number.unit = unit.into();
        number.conversion = other.map(|(unit, factor)| Conversion {
            unit: unit.into(),
            factor,
            offset: 0.0,
            is_si: true,
        });
        measuring(input, when)
    }

    fn typed(text: &str) -> Entry {
        Entry { text: text.into(), ..Entry::default() }
    }

    #[test]
    fn a_number_is_converted_by_whichever_input_knows_both_units() {
        let (both, molar) =
            (number("mg/dL", Some(("µmol/L", 88.4)), "now"), number("umol/l", None, "Now"));
        assert!(both.agrees_with(&molar) && molar.agrees_with(&both));
        assert_eq!(molar.read_entry(&molar.carried(&both, &typed("2"))), Ok(176.8));
        assert_eq!(both.read_entry(&both.carried(&molar, &typed("176.8"))), Ok(2.0));
        assert_eq!(molar.carried(&both, &typed("2x")), Entry::default());
    }

    #[test]
    fn another_timing_another_unit_or_no_statement_is_no_agreement() {
        let own = number("mg/dL", None, "now");
        assert!(!own.agrees_with(&number("mg/dL", None, "worst in 48 hours")));
        assert!(!own.agrees_with(&number("µmol/L", None, "now")));
        assert!(!Input::number("x").agrees_with(&Input::number("x")));
    }

    #[test]
    fn a_level_goes_by_its_label_and_not_by_its_code() {
        let sex = |labels: [&str; 2]| {
            let level =
                |(name, label): (&str, &str)| Level { name: name.into(), label: label.into() };
            let levels = ["1", "2"].into_iter().zip(labels).map(level).collect();
            measuring(Input::new("sex", Kind::Category(Category { levels, pooled: None })), "now")
        };
        let source = sex(["Female", "Male"]);
        assert_eq!(sex(["male", "female"]).carried(&source, &typed("1")).text, "2");
        assert_eq!(sex(["1", "2"]).carried(&source, &typed("1")).text, "");
    }
}
