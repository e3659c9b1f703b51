//! What a reader needs to know about a model. Everything here is text or an aggregate.

mod performance;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::number::{counted, grouped, precise};
pub use performance::*;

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
    pub cautions: Vec<String>,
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
}

/// What became of the table that a model was trained on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Development {
    pub flow: Flow,
    /// Only in files of format 3 or earlier can this be below the card's count, which was of rows.
    pub distinct: usize,
    pub evidence: Evidence,
    pub candidates: Vec<Candidate>,
    pub left_out: Vec<LeftOut>,
    /// What each search for settings chose: "Lasso: c = 0.1".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tuned: Vec<String>,
    /// Where candidates were left out to keep to the most inputs allowed.
    #[serde(default)]
    pub cap: Option<CapCost>,
    #[serde(default)]
    pub reversals: Vec<Reversal>,
}

/// The smooth fit on the chosen inputs, and on every candidate, for the same held-out patients.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapCost {
    pub inputs: usize,
    pub candidates: usize,
    /// With the chosen inputs, then with all.
    pub auc: [f64; 2],
    pub log_loss: [f64; 2],
}

impl CapCost {
    pub fn describe(self) -> String {
        let Self { inputs, candidates, auc, log_loss } = self;
        let loss = auc[1] - auc[0];
        let cost =
            if loss < 0.0005 { "nothing in AUC".into() } else { format!("{loss:.3} of AUC") };
        format!(
            "The cap of {} cost {cost}. On held-out patients, the smooth fit has an AUC of {:.3} and a log loss of {:.3} with the cap, and {:.3} and {:.3} with all {candidates} candidates.",
            counted(inputs, "input"),
            auc[0],
            log_loss[0],
            auc[1],
            log_loss[1]
        )
    }
}

/// An input that moves many patients' risk the other way from its shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reversal {
    pub label: String,
    /// Of the patients.
    pub share: f64,
}

impl Reversal {
    pub fn describe(&self) -> String {
        format!(
            "For {:.0}% of patients, “{}” moves the risk the other way from its shape. If that makes no clinical sense, the input needs a constraint.",
            100.0 * self.share,
            self.label
        )
    }
}

/// Who was left out, and why.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    /// Before any were left out.
    pub rows: usize,
    /// In order. Each reason completes "rows …".
    pub left_out: Vec<(String, usize)>,
}

impl Flow {
    /// `left out 3 rows in which “died” is blank`, and so on, and then `others`.
    pub fn remarks(&self, others: &[String]) -> Vec<String> {
        let remark = |(reason, rows): &(String, usize)| {
            format!("left out {} {reason}", counted(*rows, "row"))
        };
        self.left_out.iter().map(remark).chain(others.iter().cloned()).collect()
    }
}

/// How much a cohort has to learn from, and how much there is to learn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// Patients with the rarer outcome.
    pub rarer: usize,
    /// One for each candidate number, and one less than its levels for each category.
    pub parameters: usize,
    /// Models of format 3 or earlier have none.
    #[serde(default)]
    pub size: Option<SampleSize>,
}

/// Patients had, against those needed by the criteria of Riley et al. (BMJ 2020;368:m441).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SampleSize {
    pub had: usize,
    pub needed: usize,
    /// The AUC that the criteria were told to expect. With none, Nagelkerke's R² is taken as 0.15.
    pub expected_auc: Option<f64>,
}

impl Evidence {
    pub fn describe(self) -> String {
        let parameters = counted(self.parameters, "candidate parameter");
        let Some(SampleSize { had, needed, expected_auc }) = self.size else {
            return format!(
                "For {parameters}, {} had the rarer outcome.",
                counted(self.rarer, "patient")
            );
        };
        let expected = expected_auc
            .map_or("a modest model (Nagelkerke’s R² of 0.15)".into(), |auc| {
                format!("an AUC of {auc}")
            });
        format!(
            "Riley’s criteria ask for {} patients, and there are {}. That is for {parameters}, expecting {expected}.",
            grouped(needed),
            grouped(had)
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub name: String,
    pub label: String,
    pub blanks: usize,
}

/// A column that a guard set aside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub column: String,
    pub reason: Unusable,
}

#[derive(Clone, Copy, Debug, PartialEq, Error, Serialize, Deserialize)]
pub enum Unusable {
    /// The author may overrule this.
    #[error("it looks like an identifier, a date or free text")]
    Identifier,
    #[error("it is blank or the same for nearly everyone")]
    Constant,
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
}

/// The author's own words. Any of them may be empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct About {
    /// What is predicted: "Death in hospital".
    pub title: String,
    pub population: String,
    /// When the inputs are known: "Study day 3".
    pub moment: String,
    /// The data's short name: "SUPPORT".
    pub source: String,
    pub credit: String,
    pub limits: Vec<String>,
    /// Completes "patients who …" and "would have …" for those with the event: "died".
    pub with_event: String,
    /// The same for the others: "survived".
    pub without_event: String,
}

impl About {
    /// Completes "patients who …" for those with the event, and for those without.
    pub fn outcomes(&self) -> [&str; 2] {
        [(&self.with_event, "had the event"), (&self.without_event, "avoided the event")]
            .map(|(own, fallback)| if own.is_empty() { fallback } else { own.as_str() })
    }
}

impl Card {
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
        self.guessing_caution().into_iter().chain(self.cautions.iter().cloned()).collect()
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
    /// `“died” is Yes`.
    pub fn event(&self) -> String {
        format!("“{}” is {}", self.column, self.positive.join(" or "))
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
