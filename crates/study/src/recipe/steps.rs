//! The steps that come before the learner: filling blanks, and choosing inputs.

use riskglass_core::input::MAX_INPUTS;
use riskglass_core::model::imputer::MAX_SWEEPS;
use riskglass_learn::learners::tree::forest;
use riskglass_learn::missing::mice;
use riskglass_learn::{OutOfRange, Setting};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Missing {
    pub method: Filling,
    /// A candidate with a larger share of blanks is left out.
    pub max_column_share: f64,
    /// So is a row with a larger share, among the candidates that are left.
    pub max_row_share: f64,
    pub iterations: usize,
    /// The most terms in each of the chained equations.
    pub predictors: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Filling {
    #[serde(rename = "mean")]
    Mean,
    #[serde(rename = "pmm")]
    Matching,
    #[serde(rename = "norm.predict")]
    Predicting,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    /// The most inputs to keep.
    pub inputs: usize,
    /// An input must pass each screen, and have the votes of more than half of the others.
    pub methods: Vec<Selector>,
    /// Of the EBM whose importances vote.
    pub outer_bags: usize,
    pub max_correlation: f64,
    pub boruta_iterations: usize,
    /// For Boruta and recursive elimination.
    pub forest: forest::Settings,
}

/// In the order that they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Selector {
    NearZeroVariance,
    Correlation,
    InformationGain,
    Boruta,
    Elimination,
    Ebm,
    Forward,
}

impl Default for Missing {
    fn default() -> Self {
        Self {
            method: Filling::Mean,
            max_column_share: 1.0,
            max_row_share: 1.0,
            iterations: 10,
            predictors: 25,
        }
    }
}

impl Default for Selection {
    fn default() -> Self {
        Self {
            inputs: 15,
            methods: vec![Selector::Forward],
            outer_bags: 8,
            max_correlation: 0.9,
            boruta_iterations: 100,
            forest: forest::Settings::default(),
        }
    }
}

impl Missing {
    pub(super) fn check(self) -> Result<(), OutOfRange> {
        OutOfRange::check(&[
            Setting::new("missing.max_column_share", self.max_column_share, 0.0..=1.0),
            Setting::new("missing.max_row_share", self.max_row_share, 0.0..=1.0),
            Setting::new("missing.iterations", self.iterations as f64, 1.0..=MAX_SWEEPS as f64),
            Setting::new("missing.predictors", self.predictors as f64, 1.0..=200.0),
        ])
    }

    pub(crate) fn chained(self) -> Option<mice::Settings> {
        let method = match self.method {
            Filling::Mean => return None,
            Filling::Matching => mice::Method::Matching,
            Filling::Predicting => mice::Method::Predicting,
        };
        Some(mice::Settings { method, iterations: self.iterations, predictors: self.predictors })
    }
}

impl Filling {
    pub const ALL: [Self; 3] = [Self::Mean, Self::Matching, Self::Predicting];

    pub fn describe(self) -> &'static str {
        match self {
            Self::Mean => "the mean, or the commonest level",
            Self::Matching => "MICE with predictive mean matching",
            Self::Predicting => "MICE with linear predictions",
        }
    }
}

impl Selection {
    pub(super) fn check(&self) -> Result<(), OutOfRange> {
        self.forest.check()?;
        OutOfRange::check(&[
            Setting::new("selection.inputs", self.inputs as f64, 1.0..=MAX_INPUTS as f64),
            Setting::new("selection.outer_bags", self.outer_bags as f64, 1.0..=100.0),
            Setting::new("selection.max_correlation", self.max_correlation, 0.0..=1.0),
            Setting::new(
                "selection.boruta_iterations",
                self.boruta_iterations as f64,
                10.0..=1000.0,
            ),
        ])
    }

    /// Each once, in the order that they run.
    pub fn in_order(&self) -> Vec<Selector> {
        Selector::ALL.into_iter().filter(|method| self.methods.contains(method)).collect()
    }

    /// The work of one selection, roughly in EBMs of one bag.
    pub fn effort(&self, candidates: usize) -> usize {
        const TREES_IN_AN_EBM: usize = 150;
        let effort = |method: Selector| match method {
            Selector::Boruta => self.boruta_iterations * self.forest.trees / TREES_IN_AN_EBM,
            Selector::Elimination => {
                candidates.saturating_sub(self.inputs) * self.forest.trees / TREES_IN_AN_EBM
            }
            // The base EBM has every candidate, where a member has only those that are kept.
            Selector::Ebm => self.outer_bags * candidates / self.inputs.min(candidates).max(1),
            Selector::Forward => smooth_effort(candidates),
            _ => 0,
        };
        1 + self.in_order().into_iter().map(effort).sum::<usize>()
    }
}

/// The work of one smooth fit on all the candidates, in the units of [`Selection::effort`].
pub(crate) fn smooth_effort(candidates: usize) -> usize {
    candidates.min(150) / 3
}

impl Selector {
    pub const ALL: [Self; 7] = [
        Self::NearZeroVariance,
        Self::Correlation,
        Self::InformationGain,
        Self::Boruta,
        Self::Elimination,
        Self::Ebm,
        Self::Forward,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::NearZeroVariance => "Near-zero variance",
            Self::Correlation => "Correlation",
            Self::InformationGain => "Information gain",
            Self::Boruta => "Boruta",
            Self::Elimination => "Recursive elimination",
            Self::Ebm => "EBM importance",
            Self::Forward => "Forward selection",
        }
    }

    /// A screen sees no outcome, and only rules candidates out.
    pub fn is_screen(self) -> bool {
        self <= Self::Correlation
    }
}
