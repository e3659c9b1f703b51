//! What became of the table that a model was trained on.

use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::text::{counted, grouped};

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
            "Limiting the model to {} cost {cost}. On held-out patients, the smooth fit has an AUC of {:.3} and a log loss of {:.3} with that limit, and {:.3} and {:.3} with all {candidates} candidates.",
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

/// Patients had, against those needed by the criteria of Riley et al. (BMJ 2020;368:m441).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SampleSize {
    pub had: usize,
    pub needed: usize,
    /// The AUC that the criteria were told to expect. With none, Nagelkerke's R² is taken as 0.15.
    pub expected_auc: Option<f64>,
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
