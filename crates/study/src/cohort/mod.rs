//! From a table to the patients and candidate inputs that a recipe takes from it. Nothing is fitted here.
//!
//! `build` runs the steps in order: `filters`, `patients`, `outcomes`, `candidates` and the `guards`.
//! `shape` and `mending` come before them. `profile` and `review` describe a table to its user.

mod build;
pub(crate) mod candidates;
mod centres;
pub mod column_review;
pub(crate) mod examples;
pub mod filters;
pub mod grouping;
pub(crate) mod guards;
pub mod mending;
pub mod odd_cells;
pub(crate) mod outcomes;
pub(crate) mod patients;
pub(crate) mod prepared_input;
pub mod profile;
pub mod review;
pub(crate) mod roles;
pub mod shape;
pub mod timeline;

use ndarray::{Array2, ArrayView1};
use riskglass_core::model::card::{
    Candidate, Caution, Development, Evidence, Flow, LeftOut, Outcome, SampleSize,
};
use riskglass_core::text::{grouped, precise};
use riskglass_core::{Input, Kind};
use riskglass_learn::Constraint;
use riskglass_stats::sample_size::{MODEST_R_SQUARED, patients_needed, r_squared_of_auc};
use riskglass_stats::survival::{Ending, FollowUp, censoring_weights};
use serde::{Deserialize, Serialize};

use crate::recipe::Recipe;
use grouping::Groups;
use outcomes::weighted_prevalence;
use patients::FurtherRows;

#[derive(Clone, Serialize, Deserialize)]
pub struct Cohort {
    /// With every level, and with no fill or range seen: those are learnt inside each split.
    pub inputs: Vec<Input>,
    /// A row per patient whose outcome is known, a column per input.
    pub rows: Array2<f64>,
    pub events: Vec<bool>,
    pub outcome: Outcome,
    pub flow: Flow,
    /// For an outcome in time.
    pub(crate) follow_up: Option<Vec<FollowUp>>,
    /// Whether its recipe's model learns from those who were censored too.
    pub(crate) models_hazards: bool,
    /// If so, the inputs that would mislead any other model that it is compared with.
    pub(crate) censoring_predictors: Vec<String>,
    /// What each row counts for when a model is measured: 0 if it was censored before the horizon.
    pub(crate) weights: Vec<f64>,
    /// The inputs by which performance is broken down.
    pub subgroups: Vec<usize>,
    /// With them, a training is validated by leaving out each in turn.
    pub(crate) centres: Option<Groups>,
    /// By input.
    pub(crate) constraints: Vec<Option<Constraint>>,
    /// The inputs that every selection keeps.
    pub(crate) forced: Vec<usize>,
    expected_auc: Option<f64>,
    pub(crate) further: FurtherRows,
    /// Levels of the outcome that too few patients have for a model to name them.
    pub(crate) rare_outcomes: Vec<String>,
    /// Columns, and the values that they were corrected to, of which that is true.
    pub(crate) rare_corrections: Vec<(String, String)>,
    /// Columns of which that is true, as it can be of timed measures.
    rare_columns: Vec<String>,
    pub left_out: Vec<LeftOut>,
    warnings: Vec<String>,
}

/// What decides the work of a study, for a host that does not hold the cohort.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct CohortSize {
    pub candidates: usize,
    pub centres: Option<usize>,
}

impl Cohort {
    pub fn size(&self) -> CohortSize {
        CohortSize {
            candidates: self.inputs.len(),
            centres: self.centres.as_ref().map(|it| it.names.len()),
        }
    }

    /// What was left out or changed, for the user.
    pub fn warnings(&self) -> Vec<String> {
        let left_out =
            self.left_out.iter().map(|it| format!("left out “{}”: {}", it.column, it.reason));
        self.flow.remarks(&left_out.chain(self.warnings.iter().cloned()).collect::<Vec<_>>())
    }

    pub fn names(&self) -> Vec<String> {
        self.inputs.iter().map(|input| input.name.clone()).collect()
    }

    /// Whether it is known if the row had the event.
    pub(crate) fn is_known(&self, row: usize) -> bool {
        self.weights[row] > 0.0
    }

    /// Weights for censoring that are learnt from `rows` alone, for an outcome in time.
    pub(crate) fn weights_among(&self, rows: &[usize]) -> Option<Vec<f64>> {
        let (all, timing) = self.follow_up.as_ref().zip(self.outcome.timing.as_ref())?;
        Some(censoring_weights(
            &rows.iter().map(|&row| all[row]).collect::<Vec<_>>(),
            timing.horizon,
        ))
    }

    pub(crate) fn prevalence(&self) -> f64 {
        weighted_prevalence(&self.events, Some(&self.weights))
    }

    /// How the recipe validates on this cohort, in words.
    pub(crate) fn method(&self, recipe: &Recipe) -> String {
        recipe.validation.describe() + &outcomes::weighting(&self.outcome, &self.weights)
    }

    /// The same for a training, which leaves out each centre if there are any.
    pub(crate) fn training_method(&self, recipe: &Recipe) -> String {
        let Some(centres) = &self.centres else { return self.method(recipe) };
        let weighting = outcomes::weighting(&self.outcome, &self.weights);
        format!("leaving out each of {} centres in turn{weighting}", centres.names.len())
    }

    pub fn evidence(&self) -> Evidence {
        let known = match &self.follow_up {
            Some(all) if self.models_hazards => {
                all.iter().map(|patient| patient.ending == Ending::Event).collect()
            }
            _ => self.known_events(),
        };
        let events = known.iter().filter(|&&event| event).count();
        let parameters = |input: &Input| match &input.kind {
            Kind::Number(_) => 1,
            Kind::Category(category) => category.levels.len() - 1,
        };
        let parameters = self.inputs.iter().map(parameters).sum();
        let prevalence =
            if self.models_hazards { outcomes::prevalence(&known) } else { self.prevalence() };
        let r_squared =
            self.expected_auc.map_or(MODEST_R_SQUARED, |auc| r_squared_of_auc(auc, prevalence));
        let size = SampleSize {
            had: known.len(),
            needed: patients_needed(parameters, prevalence, r_squared),
            expected_auc: self.expected_auc,
        };
        Evidence { rarer: events.min(known.len() - events), parameters, size: Some(size) }
    }

    pub(crate) fn development(&self) -> Development {
        let candidate = |(input, values): (&Input, ArrayView1<f64>)| Candidate {
            name: input.name.clone(),
            label: input.label.clone(),
            blanks: values.iter().filter(|value| value.is_nan()).count(),
        };
        Development {
            flow: self.flow.clone(),
            distinct: self.events.len(),
            evidence: self.evidence(),
            candidates: self.inputs.iter().zip(self.rows.columns()).map(candidate).collect(),
            left_out: self
                .left_out
                .iter()
                .filter(|it| !self.rare_columns.contains(&it.column))
                .cloned()
                .collect(),
            tuned: Vec::new(),
            cap: None,
            reversals: Vec::new(),
        }
    }

    pub fn size_summary(&self) -> String {
        let (events, risk) = (self.outcome.events, self.prevalence());
        let rate = match &self.outcome.timing {
            Some(timing) => format!(
                " by the horizon, and {} were censored before it, so the risk is {}",
                grouped(timing.censored),
                precise(risk)
            ),
            None => format!(" ({})", precise(risk)),
        };
        format!(
            "The event is that {}. It happened to {} of {} patients{rate}.",
            self.outcome.event(),
            grouped(events),
            grouped(self.events.len())
        )
    }

    /// What a small cohort's model must say beside its results.
    pub fn caution(&self) -> Option<Caution> {
        let SampleSize { had, needed, .. } = self.evidence().size?;
        (had < needed).then(|| Caution::small_cohort(had, needed))
    }
}

impl Cohort {
    /// The outcomes of the patients who were not censored before the horizon.
    pub(crate) fn known_events(&self) -> Vec<bool> {
        (0..self.events.len())
            .filter(|&row| self.is_known(row))
            .map(|row| self.events[row])
            .collect()
    }
}
