//! How well a model did, in aggregates.

use serde::{Deserialize, Serialize};

use crate::math::Range;

/// Said in place of the slope and intercept of a model that has a calibrator, since that was fitted
/// on the cohort that its performance describes.
pub const CALIBRATED_HERE: &str = "The model was calibrated on this same cohort, so its calibration slope here is near 1 by construction, and is left out. Only another cohort can test its calibration.";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Performance {
    /// How the predictions were obtained: "5-fold cross-validation".
    pub method: String,
    /// Whether each patient was predicted by a model that had not seen them.
    pub held_out: bool,
    pub measures: Measures,
    /// By ascending threshold, from 0 to 1.
    pub operating_points: Vec<OperatingPoint>,
    /// By ascending risk.
    pub calibration: Vec<CalibrationBin>,
    pub subgroups: Vec<Group>,
    /// The model, then other ways of combining its members.
    pub combinations: Vec<Group>,
    /// By ascending number of inputs.
    pub partial: Vec<Partial>,
    pub members: Option<MemberComparison>,
    /// Where each centre was left out in turn.
    #[serde(default)]
    pub centres: Option<Breakdown>,
}

/// Patients of similar predicted risk.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalibrationBin {
    pub predicted: f64,
    pub observed: Estimate,
}

/// Some of the patients, or all of them predicted in another way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub patients: usize,
    pub measures: Measures,
}

/// Performance in each of one column's groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breakdown {
    pub column: String,
    pub measured: Vec<Group>,
    /// The name and size of each group that has too few of one outcome to be measured.
    pub too_small: Vec<(String, usize)>,
    /// How many groups have too few patients even to be named.
    pub unnamed: usize,
    /// With none, there were too few groups, or they were bands of a number.
    pub pooled: Option<Pooled>,
}

/// Random-effects summaries over groups, each of them where it is determined.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pooled {
    pub auc: Option<PooledMeasure>,
    pub observed_expected: Option<PooledMeasure>,
    pub calibration_slope: Option<PooledMeasure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PooledMeasure {
    pub mean: Estimate,
    /// The 95% prediction interval.
    pub new_centre: Range,
}

/// Performance with at most `entered` inputs known, and typical values for the rest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Partial {
    pub entered: usize,
    pub most_important: Measures,
    pub at_random: Measures,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    pub auc: Estimate,
    pub average_precision: Estimate,
    pub brier: Estimate,
    /// The Brier score of giving everyone the observed risk.
    pub no_model_brier: Estimate,
    pub calibration_slope: Estimate,
    pub calibration_intercept: Estimate,
    pub mean_risk: Estimate,
    pub observed_risk: Estimate,
    pub sensitivity: Estimate,
    pub specificity: Estimate,
    /// The observed risk over the mean risk. Files of format 4 or earlier have none.
    #[serde(default)]
    pub observed_expected: Option<Estimate>,
}

/// With its 95% interval. NaN where the data do not determine it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
}

/// What happens when every risk of at least `threshold` is flagged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OperatingPoint {
    pub threshold: f64,
    pub true_positives: f64,
    pub false_positives: f64,
}

/// The ensemble beside its members, over the validation splits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemberComparison {
    pub auc: EnsembleAndMembers,
    pub mcc: EnsembleAndMembers,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EnsembleAndMembers {
    pub ensemble: Spread,
    pub members: Spread,
    /// The share of members that the ensemble beat within a split.
    pub beaten: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub mean: f64,
    pub sd: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub auc: f64,
    pub mcc: f64,
    pub false_positives: usize,
    /// 0.25 (1 + MCC) + 0.5 AUC.
    pub score: f64,
    pub kept: bool,
}

impl Estimate {
    pub const UNDETERMINED: Self = Self { estimate: f64::NAN, low: f64::NAN, high: f64::NAN };

    /// `rising` must keep the order of its arguments.
    pub fn map(self, rising: impl Fn(f64) -> f64) -> Self {
        Self { estimate: rising(self.estimate), low: rising(self.low), high: rising(self.high) }
    }
}

impl Measures {
    /// False if the AUC's 95% interval reaches 0.5.
    pub fn beats_guessing(&self) -> bool {
        self.auc.low > 0.5 || self.auc.low.is_nan()
    }
}
