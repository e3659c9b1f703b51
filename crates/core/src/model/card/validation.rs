//! A test of the model on another cohort, as its card records it.

use serde::{Deserialize, Serialize};

use super::Measures;
use crate::model::joint::Step;
use crate::text::{counted, precise};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedValidation {
    /// The cohort's short name.
    pub source: String,
    pub patients: usize,
    pub events: usize,
    /// Completes "the risk …", for an outcome in time.
    pub horizon: Option<String>,
    pub measures: Measures,
    /// By input.
    pub case_mix: Vec<CaseMix>,
    /// Whether the model has been recalibrated since, so that only the AUC still holds.
    pub is_before_recalibration: bool,
}

/// One input's values in a cohort.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseMix {
    /// Each stands for at least five patients, so a rarer level has none.
    pub steps: Vec<Step>,
    pub blank: usize,
    /// Values outside the training range.
    pub outside: usize,
}

impl RecordedValidation {
    /// Where the model was tested and how it did, in a sentence or two.
    pub fn describe(&self) -> String {
        let Measures { auc, observed_risk, mean_risk, .. } = self.measures;
        let ranking = format!(
            "Tested on {}, {}: the AUC was {:.2} (95% interval {:.2} to {:.2})",
            self.source,
            counted(self.patients, "patient"),
            auc.estimate,
            auc.low,
            auc.high
        );
        let [observed, expected] = [observed_risk, mean_risk].map(|risk| precise(risk.estimate));
        let horizon = self.horizon.as_ref().map_or_default(|horizon| format!(" {horizon}"));
        let since =
            if self.is_before_recalibration { " It has been recalibrated since." } else { "" };
        let failure =
            if self.measures.beats_guessing() { "" } else { " That is no better than guessing." };
        format!(
            "{ranking}.{failure} The observed risk{horizon} was {observed}, where the model expected {expected}.{since}"
        )
    }
}
