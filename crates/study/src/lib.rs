//! Whole jobs on a cohort: from a table and a recipe to a validated model, and on to other cohorts.
//!
//! Each folder imports only those before it: `recipe`, `cohort`, `evaluate`, `train`, `compare`,
//! `explore`, `apply`, `import`.

pub mod apply;
pub mod cohort;
pub mod compare;
mod error;
pub mod evaluate;
pub mod explore;
mod import;
pub mod jobs;
pub mod recipe;
pub mod train;

pub use riskglass_import::{ImportError, check_formula, looks_like_model};

pub use apply::external::{ExternalCohort, StatedOutcome, outcomes_for};
pub use apply::recalibration::Update;
pub use apply::validation::{ExternalValidation, ValidationPlan};
pub use cohort::guards::leaks::{Leak, given_away};
pub use cohort::{Cohort, CohortSize};
pub use error::StudyError;
pub use import::{Agreement, ImportOptions, ImportedModel, import};
pub use recipe::{MIN_EVENTS, Recipe};
pub use train::{effort, train};
