//! What a reader needs to know about a model. Everything here is text or an aggregate.

mod about;
mod caution;
mod development;
mod performance;
mod ratios;
mod time;
mod validation;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::input::Input;
use crate::input::units::{Entry, Unit};
use crate::text::{grouped, precise};
pub use about::{About, Band};
pub use caution::Caution;
pub use development::{
    Candidate, CapCost, Development, Evidence, Flow, LeftOut, Reversal, SampleSize, Unusable,
};
pub use performance::{
    Breakdown, CALIBRATED_HERE, CalibrationBin, EnsembleAndMembers, Estimate, Group, Measures,
    MemberComparison, OperatingPoint, Partial, Performance, Pooled, PooledMeasure, Spread, Trial,
};

pub use ratios::{Ratio, ratios};
pub use time::{DAYS_IN_A_YEAR, Time};
pub use validation::{CaseMix, RecordedValidation};

/// Every page and report says this, and then [`PURPOSE`].
pub const NOT_A_DEVICE: &str = "Not a medical device.";
pub const PURPOSE: &str = "For education and research; it must not decide anyone’s care.";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub about: About,
    /// In the table that the model was made from.
    pub patients: usize,
    /// The outcome's column and the levels that are the event, if that table had one.
    pub outcome: Option<Outcome>,
    /// The recipe that made the model, as TOML. Imported models have none.
    pub recipe: Option<String>,
    pub performance: Option<Performance>,
    /// How each candidate member did on one split of the training rows.
    pub trials: Vec<Trial>,
    pub examples: Vec<Example>,
    /// What must be said beside every result.
    #[serde(default)]
    pub cautions: Vec<Caution>,
    /// Completes "the risk …": "within 10 years". Only an outcome in time has one.
    #[serde(default)]
    pub horizon: Option<String>,
    /// Imported models have none.
    #[serde(default)]
    pub development: Option<Development>,
    /// Oldest first. `performance` is that of the last.
    #[serde(default)]
    pub recalibrations: Vec<Recalibration>,
    /// Whether it was imported from a fit with class weights, which distort its risks.
    #[serde(default)]
    pub is_class_weighted: bool,
    /// The text of each formula that it was imported from.
    #[serde(default)]
    pub formulas: Vec<String>,
    /// The same horizon as a number. Files of format 4 or earlier have it only in their outcome.
    #[serde(default)]
    pub time: Option<Time>,
    /// Those of a spline or Cox regression, before any recalibration.
    #[serde(default)]
    pub ratios: Vec<Ratio>,
    /// Oldest first.
    #[serde(default)]
    pub validations: Vec<RecordedValidation>,
}

/// A new calibrator and threshold, fitted on another cohort.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recalibration {
    /// That cohort's short name. May be empty.
    pub source: String,
    pub patients: usize,
    pub events: usize,
    /// Which level was taken as the event, in words. Files of format 3 or earlier do not say.
    #[serde(default)]
    pub event: String,
    /// The model on that cohort, as it was.
    pub before: Measures,
    /// The performance that the card gave until then, and its method.
    pub replaced: Option<(String, Measures)>,
    /// Whether the slope was left as it was.
    #[serde(default)]
    pub is_intercept_only: bool,
}

impl Card {
    pub fn set_time(&mut self, time: Time) {
        self.horizon = Some(time.within(time.horizon));
        self.time = Some(time);
    }

    /// The time by which the model gives the risk, if it has one.
    pub fn horizon_time(&self) -> Option<f64> {
        let timing = self.outcome.as_ref().and_then(|outcome| outcome.timing.as_ref());
        self.time.as_ref().map(|time| time.horizon).or(timing.map(|timing| timing.horizon))
    }

    /// A model that was never measured is not judged.
    pub fn beats_guessing(&self) -> bool {
        self.performance.as_ref().is_none_or(|it| it.measures.beats_guessing())
    }

    pub fn guessing_caution(&self) -> Option<String> {
        let performance = self.performance.as_ref().filter(|_| !self.beats_guessing())?;
        let Estimate { estimate, low, high } = performance.measures.auc;
        Some(format!(
            "This model is no better than guessing: its AUC is {estimate:.2} (95% interval {low:.2} to {high:.2}), and guessing gives 0.5. It gives no verdict."
        ))
    }

    /// All that must be said beside every result, the gravest first.
    pub fn all_cautions(&self) -> Vec<String> {
        self.guessing_caution()
            .into_iter()
            .chain(self.cautions.iter().map(Caution::to_string))
            .collect()
    }

    /// `, of whom 271 (15.9%) had the outcome`, to follow the number of patients.
    pub fn events(&self) -> String {
        let Some(outcome) = &self.outcome else { return String::new() };
        let events = grouped(outcome.events);
        match &outcome.timing {
            Some(timing) => format!(
                ", of whom {events} had the outcome in that time and {} were censored before its end",
                grouped(timing.censored)
            ),
            None => format!(
                ", of whom {events} ({}) had the outcome",
                precise(outcome.events as f64 / self.patients as f64)
            ),
        }
    }

    /// How it did on each other cohort: as measured, and then as others have published.
    pub fn tests_elsewhere(&self) -> Vec<String> {
        let measured = self.validations.iter().map(RecordedValidation::describe);
        measured.chain(self.about.evidence.iter().cloned()).collect()
    }

    /// What is predicted, with its horizon.
    pub fn heading(&self) -> String {
        [&self.about.title]
            .into_iter()
            .chain(&self.horizon)
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(" ")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub column: String,
    pub positive: Vec<String>,
    /// The levels that are no event. Files of format 3 or earlier do not list them.
    #[serde(default)]
    pub negative: Vec<String>,
    /// The levels after which the event can no longer come.
    #[serde(default)]
    pub competing: Vec<String>,
    pub events: usize,
    /// What the table wrote for an outcome that is not known.
    #[serde(default)]
    pub missing: Vec<String>,
    /// With one, `events` counts those that came by its horizon.
    #[serde(default)]
    pub timing: Option<Timing>,
}

impl Outcome {
    pub fn event(&self) -> String {
        event_in_words(&self.column, &self.positive)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// A patient's time is in the first of these that is not blank.
    pub columns: Vec<String>,
    pub horizon: f64,
    /// Patients whose follow-up ended before the horizon, with no event.
    pub censored: usize,
}

/// An invented patient.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub name: String,
    /// What to type, by input name.
    pub values: BTreeMap<String, String>,
}

impl Example {
    /// One for each of the `inputs`.
    pub fn entries(&self, inputs: &[Input]) -> Vec<Entry> {
        let entry = |input: &Input| match self.values.get(&input.name) {
            Some(text) => Entry { text: text.clone(), unit: Unit::Own, confirmed: true },
            None => Entry::default(),
        };
        inputs.iter().map(entry).collect()
    }
}

/// `“died” is Yes`, where `positive` are the levels of `column` that are the event.
pub fn event_in_words(column: &str, positive: &[String]) -> String {
    format!("“{column}” is {}", positive.join(" or "))
}
