//! The selection on everyone, and how often each split makes the same choices.

use futures::future::try_join_all;
use ndarray::Axis;
use riskglass_core::math::{descending, mean};
use riskglass_learn::linalg::correlations;
pub use riskglass_learn::select::{Verdict, Vote};
use serde::{Deserialize, Serialize};

use crate::cohort::Cohort;
use crate::error::StudyError;
use crate::evaluate::correlations::Correlations;
use crate::recipe::{Recipe, Selector};
use crate::train::job::run_with_progress;
use crate::train::prepared_inputs::FillValue;
use crate::train::selection::{Select, Selected, has_order};
use crate::train::training_set::{Subset, TrainingSet};
use crate::train::{Job, JobContext, Runner};

const MAX_IN_HEAT_MAP: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Votes {
    pub methods: Vec<Selector>,
    /// The selected first, the best leading.
    pub candidates: Vec<Candidate>,
    pub splits: usize,
    /// Among the candidates that are most correlated with another.
    pub closest: Correlations,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub name: String,
    pub is_selected: bool,
    /// The share of splits that select it.
    pub stability: f64,
    /// By method: its vote, and the share of splits in which that method chose it. `None` if it was
    /// out before the method ran.
    pub votes: Vec<Option<(Vote, f64)>>,
}

/// The work of [`votes`], in the units that a runner is told of.
pub fn effort(recipe: &Recipe, candidates: usize) -> usize {
    (1 + recipe.validation.count()) * recipe.selection.effort(candidates)
}

/// `names` are those of the runner's cohort's inputs.
pub async fn votes(
    recipe: &Recipe,
    names: &[String],
    runner: &impl Runner,
) -> Result<Votes, StudyError> {
    let select =
        |split| run_with_progress(runner, recipe.selection.effort(names.len()), Select(split));
    let mut splits: Vec<Selected> = try_join_all(
        (0..recipe.validation.count()).map(Subset::Split).chain([Subset::Everyone]).map(select),
    )
    .await?;
    let everyone = splits.remove(recipe.validation.count());
    let share = |holds: &dyn Fn(&Selected) -> bool| {
        mean(splits.iter().map(|split| f64::from(holds(split))))
    };
    let candidate = |column: usize| {
        let vote = |(method, votes): (usize, &Vec<Option<Vote>>)| {
            Some((
                votes[column]?,
                share(&|split| {
                    split.votes[method][column].is_some_and(|vote| vote.verdict == Verdict::Chosen)
                }),
            ))
        };
        Candidate {
            name: names[column].clone(),
            is_selected: everyone.columns.contains(&column),
            stability: share(&|split| split.columns.contains(&column)),
            votes: everyone.votes.iter().enumerate().map(vote).collect(),
        }
    };
    let mut candidates: Vec<Candidate> = everyone.columns.iter().copied().map(candidate).collect();
    let mut others: Vec<Candidate> = (0..names.len())
        .filter(|column| !everyone.columns.contains(column))
        .map(candidate)
        .collect();
    others.sort_by(|a, b| b.stability.total_cmp(&a.stability));
    candidates.extend(others);
    Ok(Votes {
        methods: recipe.selection.in_order(),
        candidates,
        splits: splits.len(),
        closest: runner.run(Correlate).await?,
    })
}

pub(crate) fn closest(cohort: &Cohort, recipe: &Recipe, training: &TrainingSet) -> Correlations {
    let all = training
        .prepare(cohort, recipe, 0..cohort.inputs.len(), FillValue::Mean)
        .with_imputer(cohort, recipe, training);
    let ordered: Vec<usize> =
        (0..all.inputs.len()).filter(|&place| has_order(&all.inputs[place])).collect();
    let matrix =
        correlations(all.filled_rows(cohort, &training.rows).select(Axis(1), &ordered).view());
    let nearest = |own: usize| {
        (0..ordered.len())
            .filter(|&other| other != own)
            .map(|other| matrix[[own, other]].abs())
            .fold(0.0, f64::max)
    };
    let mut shown = descending(&(0..ordered.len()).map(nearest).collect::<Vec<_>>());
    shown.truncate(MAX_IN_HEAT_MAP);
    Correlations {
        names: shown.iter().map(|&place| all.inputs[ordered[place]].name.clone()).collect(),
        matrix: shown
            .iter()
            .map(|&row| shown.iter().map(|&column| matrix[[row, column]]).collect())
            .collect(),
    }
}

#[derive(Serialize, Deserialize)]
pub struct Correlate;

impl Job for Correlate {
    type Output = Correlations;

    fn run(self, context: &JobContext) -> Result<Correlations, StudyError> {
        Ok(closest(&context.cohort, &context.recipe, &context.training(Subset::Everyone)))
    }
}
