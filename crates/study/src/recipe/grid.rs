//! The settings that a search tries: every combination of some values, or a random draw of them
//! (Bergstra and Bengio, JMLR 2012).

use riskglass_core::math::random::{Rng, RngExt, seeded};
use riskglass_core::text::significant;
use riskglass_learn::{Learn, Learner};
use toml::{Table, Value};

use super::error::LearnerError;

const MAX_CANDIDATES: usize = 1000;

pub(crate) struct Grid<'a> {
    pub learner: &'a str,
    /// What holds unless `tune` changes it.
    pub settings: Table,
    /// For each setting a list of values, or a range as `{ from, to }`.
    pub tune: &'a Table,
    pub random: Option<usize>,
}

/// What `tune` allows one setting.
enum Values<'a> {
    Listed(&'a [Value]),
    Between { ends: [f64; 2], are_whole: bool },
}

impl Grid<'_> {
    pub fn learner(&self, changes: &Table) -> Result<Learner, LearnerError> {
        let ids: Vec<&str> = Learner::all().iter().map(|learner| learner.info().id).collect();
        if !ids.contains(&self.learner) {
            return Err(LearnerError::Unknown { name: self.learner.into(), known: ids.join(", ") });
        }
        let mut table = self.settings.clone();
        table.extend(changes.clone());
        table.insert("learner".into(), self.learner.into());
        let learner: Learner = table
            .try_into()
            .map_err(|error: toml::de::Error| LearnerError::Unreadable(error.message().into()))?;
        learner.check()?;
        Ok(learner)
    }

    /// Each value is tried alone, so that the error names it.
    pub fn check(&self) -> Result<(), LearnerError> {
        self.learner(&Table::new())?;
        for (name, values) in self.values()? {
            for value in values.extremes() {
                let problem = |problem| LearnerError::TunedValue {
                    name: name.clone(),
                    value: value.to_string(),
                    problem: Box::new(problem),
                };
                self.learner(&Table::from_iter([(name.clone(), value.clone())]))
                    .map_err(problem)?;
            }
        }
        match self.count() {
            1..=MAX_CANDIDATES => Ok(()),
            count => Err(LearnerError::TooManyToTry { count, limit: MAX_CANDIDATES }),
        }
    }

    /// The most candidates that there can be.
    pub fn count(&self) -> usize {
        self.random.unwrap_or(usize::MAX).min(self.combinations())
    }

    fn combinations(&self) -> usize {
        let sizes = self.tune.values().map(|values| values.as_array().map_or(usize::MAX, Vec::len));
        sizes.fold(1, usize::saturating_mul)
    }

    /// The changes to try. With nothing to tune, there is one, which is empty.
    pub fn candidates(&self, seed: u64) -> Result<Vec<Table>, LearnerError> {
        let (values, mut candidates) = (self.values()?, Vec::new());
        if self.count() == self.combinations() {
            return Ok(values.iter().fold(vec![Table::new()], |partial, (name, values)| {
                let with = |table: &Table, value| {
                    table.clone().into_iter().chain([((*name).clone(), value)]).collect()
                };
                partial
                    .iter()
                    .flat_map(|table| values.extremes().into_iter().map(|value| with(table, value)))
                    .collect()
            }));
        }
        let rng = &mut seeded(seed, 0);
        // A narrow range of whole numbers may have fewer distinct draws than were asked for.
        for _ in 0..20 * self.count() {
            let drawn: Table =
                values.iter().map(|(name, values)| ((*name).clone(), values.draw(rng))).collect();
            if candidates.len() < self.count() && !candidates.contains(&drawn) {
                candidates.push(drawn);
            }
        }
        Ok(candidates)
    }

    fn values(&self) -> Result<Vec<(&String, Values<'_>)>, LearnerError> {
        let read = |(name, given)| match Values::of(given) {
            Some(Values::Between { .. }) if self.random.is_none() => {
                Err(LearnerError::RangeWithoutCount(String::clone(name)))
            }
            Some(values) => Ok((name, values)),
            None => Err(LearnerError::NothingToTry(String::clone(name))),
        };
        self.tune.iter().map(read).collect()
    }
}

impl<'a> Values<'a> {
    fn of(given: &'a Value) -> Option<Self> {
        if let Value::Array(values) = given {
            return (!values.is_empty()).then_some(Self::Listed(values));
        }
        let range = given.as_table().filter(|range| range.len() == 2)?;
        let end = |name| {
            range
                .get(name)?
                .clone()
                .try_into()
                .ok()
                .filter(|end: &f64| *end > 0.0 && end.is_finite())
        };
        Some(Self::Between {
            ends: [end("from")?, end("to")?],
            are_whole: range.values().all(Value::is_integer),
        })
    }

    /// Every listed value, or the two ends.
    fn extremes(&self) -> Vec<Value> {
        match *self {
            Self::Listed(values) => values.to_vec(),
            Self::Between { ends, are_whole } => ends.map(|end| number(end, are_whole)).into(),
        }
    }

    /// Within a range, evenly on a log scale.
    fn draw(&self, rng: &mut Rng) -> Value {
        match *self {
            Self::Listed(values) => {
                values[rng.random_range(0..values.len() as u32) as usize].clone()
            }
            Self::Between { ends: [from, to], are_whole } => {
                let value = from * libm::pow(to / from, rng.random());
                let rounded: f64 = significant(value, 3).parse().unwrap_or(value);
                number(rounded.clamp(from.min(to), from.max(to)), are_whole)
            }
        }
    }
}

fn number(value: f64, is_whole: bool) -> Value {
    if is_whole { Value::Integer(value.round() as i64) } else { Value::Float(value) }
}

/// `c = 0.1, degree = 2`.
pub fn in_a_line(settings: &Table) -> String {
    settings.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}

/// The reverse of [`in_a_line`]. Line breaks may stand for commas.
pub fn read_line(text: &str) -> Result<Table, LearnerError> {
    let lines: Vec<&str> = text
        .lines()
        .map(|line| line.trim().trim_end_matches(','))
        .filter(|line| !line.is_empty())
        .collect();
    match format!("{{ {} }}", lines.join(", ")).parse() {
        Ok(Value::Table(settings)) => Ok(settings),
        _ => Err(LearnerError::NotSettings),
    }
}
