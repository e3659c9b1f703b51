//! Chooses inputs on one set of training rows: the screens first, and then the others' hard vote.

use std::cell::LazyCell;

use ndarray::Array2;
use riskglass_core::math::{ascending, descending};
use riskglass_core::{Input, Kind};
use riskglass_learn::data::bins::{self, Column, MAX_BINS};
use riskglass_learn::learners::ebm::{self, Binned, Settings};
use riskglass_learn::linalg;
use riskglass_learn::missing::blanks::Blanks;
use riskglass_learn::select::{self, Verdict, Vote};
use riskglass_learn::smooth::{Outcomes, forward_selection};
use riskglass_stats::survival::Ending;
use serde::{Deserialize, Serialize};

use super::context::JobContext;
use super::job::{Job, Runner, run_with_progress};
use super::prepared_inputs::{FillValue, PreparedInputs};
use super::prepared_set::FitSpec;
use super::training_set::{Subset, TrainingSet};
use crate::cohort::Cohort;
use crate::error::StudyError;
use crate::recipe::{Inputs, Recipe, Selector};

/// For information gain, where every bin costs a degree of freedom.
const COARSE_BINS: usize = 6;
/// One in this many inputs is chosen for a competing event.
const COMPETING_SHARE: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selected {
    /// The cohort's columns, the best first.
    pub columns: Vec<usize>,
    /// By method, then by the cohort's column. `None` if it was out before that method ran.
    pub votes: Vec<Vec<Option<Vote>>>,
}

/// The inputs that a correlation can describe: numbers, and categories of two levels.
pub(crate) fn has_order(input: &Input) -> bool {
    !matches!(&input.kind, Kind::Category(category) if category.levels.len() > 2)
}

pub(crate) fn select(
    cohort: &Cohort,
    recipe: &Recipe,
    training: &TrainingSet,
) -> Result<Selected, StudyError> {
    let mut left = training.prepare(cohort, recipe, 0..cohort.inputs.len(), FillValue::Mean);
    let (mut votes, mut votes_by_method) = (Vec::new(), Vec::new());
    for method in recipe.selection.in_order() {
        if left.columns.is_empty() {
            break;
        }
        let method_votes = vote(method, &left, cohort, recipe, training);
        let mut by_column = vec![None; cohort.inputs.len()];
        for (&column, &vote) in left.columns.iter().zip(&method_votes) {
            by_column[column] = Some(vote);
        }
        votes.push(by_column);
        if method.is_screen() {
            let passes = |&place: &usize| {
                method_votes[place].verdict == Verdict::Chosen
                    || cohort.forced.contains(&left.columns[place])
            };
            left = left.only(&(0..method_votes.len()).filter(passes).collect::<Vec<_>>());
        } else {
            votes_by_method.push(method_votes);
        }
    }
    if left.columns.is_empty() {
        return Err(StudyError::NoInputs);
    }
    let winners = majority_choice(
        &votes_by_method,
        left.columns.len(),
        recipe.selection.inputs,
        &forced(&left, cohort),
    );
    Ok(Selected {
        columns: winners.into_iter().map(|winner| left.columns[winner]).collect(),
        votes,
    })
}

/// Where the cohort's forced inputs are among `candidates`.
fn forced(candidates: &PreparedInputs, cohort: &Cohort) -> Vec<usize> {
    let columns = &candidates.columns;
    (0..columns.len()).filter(|&place| cohort.forced.contains(&columns[place])).collect()
}

/// Every candidate that varies, by information gain. A calculator lists its inputs in this order.
pub(crate) fn rank(
    cohort: &Cohort,
    recipe: &Recipe,
    training: &TrainingSet,
) -> Result<Vec<usize>, StudyError> {
    let mut plain = recipe.clone();
    plain.selection.methods = vec![Selector::InformationGain];
    let votes = select(cohort, &plain, training)?.votes.concat();
    let gains: Vec<f64> = votes.iter().map(|vote| vote.map_or(0.0, |vote| vote.score)).collect();
    Ok(descending(&gains).into_iter().filter(|&column| votes[column].is_some()).collect())
}

/// The `forced`, and up to `most` in all of those that more than half of the ballots chose, by their
/// mean rank. If there are none, the best one. With no ballots, all of them.
fn majority_choice(
    votes_by_method: &[Vec<Vote>],
    candidates: usize,
    most: usize,
    forced: &[usize],
) -> Vec<usize> {
    if votes_by_method.is_empty() {
        return (0..candidates).collect();
    }
    let mut ranks = vec![0.0; candidates];
    for method_votes in votes_by_method {
        let scores: Vec<f64> = method_votes.iter().map(|vote| vote.score).collect();
        let order = descending(&scores);
        for candidate in 0..candidates {
            ranks[candidate] +=
                order.partition_point(|&other| scores[other] > scores[candidate]) as f64;
        }
    }
    let has_majority = |&candidate: &usize| {
        2 * votes_by_method
            .iter()
            .filter(|method_votes| method_votes[candidate].verdict == Verdict::Chosen)
            .count()
            > votes_by_method.len()
    };
    let order = ascending(&ranks);
    let free = order.iter().copied().filter(|candidate| !forced.contains(candidate));
    let voted_in: Vec<usize> = free.filter(has_majority).take(most - forced.len()).collect();
    let is_in = |candidate: &usize| forced.contains(candidate) || voted_in.contains(candidate);
    let elected: Vec<usize> = order.iter().copied().filter(is_in).collect();
    if elected.is_empty() { order[..1].into() } else { elected }
}

/// One for each of the `candidates`.
fn vote(
    method: Selector,
    candidates: &PreparedInputs,
    cohort: &Cohort,
    recipe: &Recipe,
    training: &TrainingSet,
) -> Vec<Vote> {
    let (settings, sample, seed) =
        (&recipe.selection, training.everyone(), training.selection_seed);
    let (inputs, given) = (&candidates.inputs, candidates.rows(cohort, &training.rows));
    let completed: LazyCell<Array2<f64>, _> =
        LazyCell::new(|| Blanks::draw(inputs, given.view(), seed).completed(given.view()));
    let binned = |max_bins, vote: &dyn Fn(&[&Column]) -> Vec<Vote>| {
        vote(&bins::columns(inputs, completed.view(), max_bins).iter().collect::<Vec<_>>())
    };
    match method {
        Selector::NearZeroVariance => {
            given.columns().into_iter().map(select::near_zero_variance).collect()
        }
        Selector::Correlation => {
            let mut values = candidates.filled_rows(cohort, &training.rows);
            for (mut column, input) in values.columns_mut().into_iter().zip(inputs) {
                if !has_order(input) {
                    column.fill(0.0);
                }
            }
            select::correlation_screen(
                &linalg::correlations(values.view()),
                settings.max_correlation,
            )
        }
        Selector::InformationGain => binned(COARSE_BINS, &|columns| {
            select::information_gain(columns, sample, settings.inputs)
        }),
        Selector::Boruta => binned(MAX_BINS, &|columns| {
            select::boruta(columns, sample, settings.forest, settings.boruta_iterations, seed)
        }),
        Selector::Elimination => binned(MAX_BINS, &|columns| {
            select::eliminate(columns, sample, settings.forest, settings.inputs, seed)
        }),
        Selector::Ebm => {
            let base = Settings { outer_bags: settings.outer_bags, ..recipe.ebm.clone() };
            let binned =
                Binned::new(inputs, completed.view(), &base).constrained(&candidates.constraints);
            Vote::for_best(
                &ebm::fit(&binned, sample, &base, seed).input_importances(),
                settings.inputs,
            )
        }
        Selector::Forward => {
            // With no draws, a candidate that is mostly blank counts only for those who have it.
            let (rows, mut forced) =
                (candidates.for_smooth(&given, None), forced(candidates, cohort));
            let choose = |outcomes: &Outcomes, count, forced: &[usize]| {
                forward_selection(rows, outcomes, count, forced, settings.max_correlation)
            };
            let outcomes = match training.history(cohort).filter(|_| cohort.models_hazards) {
                Some(history) => {
                    // What predicts a competing event changes the risk too, so it gets a share of the places.
                    if history.causes().contains(&Ending::Competing)
                        && inputs.len() > settings.inputs
                    {
                        let count =
                            (forced.len() + settings.inputs / COMPETING_SHARE).min(settings.inputs);
                        forced = choose(&history.outcomes(Ending::Competing), count, &forced);
                    }
                    history.outcomes(Ending::Event)
                }
                None => training.outcomes(&training.positions),
            };
            let chosen = choose(&outcomes, settings.inputs, &forced);
            let mut votes = vec![Vote::new(0.0, false); inputs.len()];
            for (place, &candidate) in chosen.iter().enumerate() {
                votes[candidate] = Vote::new((chosen.len() - place) as f64, true);
            }
            votes
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Select(pub Subset);

impl Job for Select {
    type Output = Selected;

    fn run(self, context: &JobContext) -> Result<Selected, StudyError> {
        select(&context.cohort, &context.recipe, &context.training(self.0))
    }
}

/// Puts every usable candidate in order, the most telling first.
#[derive(Serialize, Deserialize)]
pub struct Rank(pub Subset);

impl Job for Rank {
    type Output = Vec<usize>;

    fn run(self, context: &JobContext) -> Result<Vec<usize>, StudyError> {
        rank(&context.cohort, &context.recipe, &context.training(self.0))
    }
}

pub(crate) async fn choose_inputs(
    recipe: &Recipe,
    inputs: Inputs,
    part: Subset,
    candidates: usize,
    runner: &impl Runner,
) -> Result<FitSpec, StudyError> {
    let effort = inputs_effort(recipe, inputs, candidates);
    let columns = match inputs {
        Inputs::All => run_with_progress(runner, effort, Rank(part)).await?,
        Inputs::Selected | Inputs::Both => {
            run_with_progress(runner, effort, Select(part)).await?.columns
        }
    };
    Ok(FitSpec { part, columns, typical: FillValue::Median, ebm: recipe.ebm.clone() })
}

pub(crate) fn inputs_effort(recipe: &Recipe, inputs: Inputs, candidates: usize) -> usize {
    if inputs == Inputs::All { 1 } else { recipe.selection.effort(candidates) }
}
