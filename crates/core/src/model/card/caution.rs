//! What must be said beside every result of a model.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::grouped;

const SMALL_COHORT: &str = "Small cohort";
const SMALL_RECALIBRATION: &str = "Recalibrated on a small cohort";
const PARTIAL_RECALIBRATION: &str = "Recalibrated without";
const WITHOUT_PATIENTS: &str = "It was typed in without patients’ data";

/// Each holds its full text, which is all that a model file stores of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Caution {
    SmallCohort(String),
    /// It is about the latest recalibration, so another one replaces it.
    Recalibration(String),
    /// It is about the range for missing values, and so matters only where there are some.
    WithoutPatients(String),
    Other(String),
}

impl Caution {
    pub fn small_cohort(patients: usize, needed: usize) -> Self {
        let [patients, needed] = [patients, needed].map(grouped);
        Self::SmallCohort(format!(
            "{SMALL_COHORT}: {patients} patients, where a model of this kind needs {needed}. Its risks may be far off."
        ))
    }

    pub fn small_recalibration(with_rarer_outcome: usize) -> Self {
        Self::Recalibration(format!(
            "{SMALL_RECALIBRATION}: {with_rarer_outcome} patients with the rarer outcome. Its risks may be far off."
        ))
    }

    /// `labels` are those of the inputs that no patient had.
    pub fn recalibrated_without(labels: &[String]) -> Self {
        let labels = labels.join(", ");
        Self::Recalibration(format!(
            "{PARTIAL_RECALIBRATION} {labels}, which no patient in that cohort had. Leave that blank to get the recalibrated risk."
        ))
    }

    pub fn holds_patients() -> Self {
        Self::Other("This model holds the values of patients that it was trained on. Share it only as you would share their records.".into())
    }

    pub fn made_without_patients() -> Self {
        Self::WithoutPatients(format!(
            "{WITHOUT_PATIENTS}, so the range for missing values assumes that its inputs are unrelated."
        ))
    }
}

/// Reads a stored caution, whose opening words tell its kind.
impl From<String> for Caution {
    fn from(text: String) -> Self {
        if text.starts_with(SMALL_COHORT) {
            Self::SmallCohort(text)
        } else if text.starts_with(SMALL_RECALIBRATION) || text.starts_with(PARTIAL_RECALIBRATION) {
            Self::Recalibration(text)
        } else if text.starts_with(WITHOUT_PATIENTS) {
            Self::WithoutPatients(text)
        } else {
            Self::Other(text)
        }
    }
}

impl From<Caution> for String {
    fn from(caution: Caution) -> Self {
        caution.to_string()
    }
}

impl fmt::Display for Caution {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (Self::SmallCohort(text)
        | Self::Recalibration(text)
        | Self::WithoutPatients(text)
        | Self::Other(text)) = self;
        formatter.write_str(text)
    }
}
