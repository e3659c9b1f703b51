//! A member of any family as a function of the coalition, against some background rows.

use super::composed::Composition;
use super::instance_scorer::InstanceScorer;
use super::member::Member;
use super::network;
use super::path_terms::{Path, PathTerms, RowSet, of_term};
use crate::engine::coalitions::Coalitions;
use crate::engine::scorer::BATCH;
use crate::math::distinct;
use crate::predictor::feature::differing_inputs;
use crate::predictor::log_odds::{MAX_LOG_ODDS, is_log_odds, to_log_odds};
use crate::predictor::network::Network;
use crate::predictor::{Predictor, Scale};

/// A member, with what can be known of the background rows before any patient.
pub(super) struct PreparedMember<'a> {
    member: &'a Member,
    /// Of trees: for each node, the rows that go right.
    turns: Vec<RowSet>,
    /// A stack's, or the sums of a composed member.
    bases: Vec<PreparedMember<'a>>,
}

/// A member, given a patient too.
pub(super) enum CoalitionGame<'a> {
    Sum(PathTerms, Scale),
    Network(&'a Network),
    InstanceScorer(&'a InstanceScorer),
    /// The bases and the combiner.
    Stack(Vec<CoalitionGame<'a>>, &'a Member),
    Composed(Vec<CoalitionGame<'a>>, &'a Composition),
}

/// The patient against one background row.
pub(super) struct RowPair<'a> {
    pub patient: &'a [f64],
    pub row: &'a [f64],
    /// The row's place among those that the members were prepared for.
    pub index: usize,
}

/// Adds up path terms for each of the coalitions that are being scored.
pub(super) type Sums<'a> = &'a dyn Fn(&PathTerms) -> Vec<f64>;

impl<'a> PreparedMember<'a> {
    pub fn all(members: &'a [Member], rows: &[Vec<f64>]) -> Vec<Self> {
        let prepare = |member: &'a Member| {
            let (turns, bases) = match member {
                Member::FlatTrees(flat_trees) => (flat_trees.turns(rows), Vec::new()),
                Member::Stack(bases, _) | Member::Composed(bases, _) => {
                    (Vec::new(), Self::all(bases, rows))
                }
                _ => Default::default(),
            };
            Self { member, turns, bases }
        };
        members.iter().map(prepare).collect()
    }

    /// Visits the path terms of a member that is a sum. Any other has none.
    pub fn path_terms(
        &self,
        patient: &[f64],
        rows: &[Vec<f64>],
        mut visit: impl FnMut(RowSet, &Path, f64),
    ) {
        match self.member {
            Member::FlatTrees(flat_trees) => {
                flat_trees.path_terms(
                    patient,
                    &self.turns,
                    RowSet::MAX >> (BATCH - rows.len()),
                    visit,
                );
            }
            Member::Plain(predictor) => {
                for (index, row) in rows.iter().enumerate() {
                    path_terms_of_sum(predictor, patient, row, &mut |path, value| {
                        visit(1 << index, path, value);
                    });
                }
            }
            _ => {}
        }
    }

    pub fn games(members: &[Self], patient: &[f64], rows: &[Vec<f64>]) -> Vec<CoalitionGame<'a>> {
        let game = |prepared: &Self| {
            let scale = match prepared.member {
                Member::Stack(_, combiner) => {
                    return CoalitionGame::Stack(
                        Self::games(&prepared.bases, patient, rows),
                        combiner,
                    );
                }
                Member::Composed(_, composition) => {
                    return CoalitionGame::Composed(
                        Self::games(&prepared.bases, patient, rows),
                        composition,
                    );
                }
                Member::InstanceScorer(kept) => return CoalitionGame::InstanceScorer(kept),
                Member::Plain(Predictor::Network(network)) => {
                    return CoalitionGame::Network(network);
                }
                Member::Plain(_) => Scale::LogOdds,
                Member::FlatTrees(flat_trees) => flat_trees.scale,
            };
            let mut path_terms = PathTerms::new(patient.len());
            prepared
                .path_terms(patient, rows, |rows, path, value| path_terms.push(rows, path, value));
            CoalitionGame::Sum(path_terms, scale)
        };
        members.iter().map(game).collect()
    }
}

fn path_terms_of_sum(
    predictor: &Predictor,
    patient: &[f64],
    row: &[f64],
    visit: &mut dyn FnMut(&Path, f64),
) {
    let (mut mixed, mut path) = (row.to_vec(), Path::default());
    let mut term = |score: &dyn Fn(&[f64]) -> f64, differing: Vec<usize>| {
        of_term(score, &differing, (patient, &mut mixed), &mut path, visit);
    };
    match predictor {
        Predictor::Ebm(ebm) => {
            term(&|_| ebm.intercept, Vec::new());
            for table in &ebm.terms {
                let differing = (table.axes.iter())
                    .filter(|axis| axis.bin(patient[axis.input]) != axis.bin(row[axis.input]));
                term(&|row| table.score(row), differing.map(|axis| axis.input).collect());
            }
        }
        Predictor::Linear(linear) => {
            term(&|_| linear.intercept, Vec::new());
            for product in &linear.terms {
                term(&|row| product.score(row), differing_inputs(&product.factors, patient, row));
            }
        }
        _ => {}
    }
}

impl RowPair<'_> {
    /// The inputs on which any of the games can tell the patient from the row, ascending.
    pub fn players(&self, games: &[CoalitionGame]) -> Vec<usize> {
        let Self { patient, row, index } = *self;
        distinct(games.iter().flat_map(|game| match game {
            CoalitionGame::Sum(path_terms, _) => {
                (0..patient.len()).filter(|&i| path_terms.matters[i] >> index & 1 == 1).collect()
            }
            CoalitionGame::Network(network) => differing_inputs(&network.features, patient, row),
            CoalitionGame::InstanceScorer(kept) => differing_inputs(&kept.features, patient, row),
            CoalitionGame::Stack(bases, _) | CoalitionGame::Composed(bases, _) => {
                self.players(bases)
            }
        }))
    }

    /// The game's log-odds for each of the coalitions.
    pub fn scores(&self, game: &CoalitionGame, coalitions: &Coalitions, sums: Sums) -> Vec<f64> {
        let mut scores = self.unlimited_scores(game, coalitions, sums);
        // An absurd value can overflow an `f32`.
        for score in scores.iter_mut().filter(|score| !is_log_odds(**score)) {
            *score = MAX_LOG_ODDS.copysign(*score);
        }
        scores
    }

    fn unlimited_scores(
        &self,
        game: &CoalitionGame,
        coalitions: &Coalitions,
        sums: Sums,
    ) -> Vec<f64> {
        match game {
            CoalitionGame::Composed(parts, composition) => {
                let by_sum = parts.iter().map(|part| self.unlimited_scores(part, coalitions, sums));
                composition.coalition_scores(&by_sum.collect::<Vec<_>>())
            }
            CoalitionGame::Sum(path_terms, scale) => {
                sums(path_terms).into_iter().map(|sum| to_log_odds(sum, *scale)).collect()
            }
            CoalitionGame::Network(network) => {
                network::scores(network, self.patient, self.row, coalitions)
            }
            CoalitionGame::InstanceScorer(kept) => {
                kept.coalition_scores(self.patient, self.row, coalitions)
            }
            CoalitionGame::Stack(bases, combiner) => {
                let by_base = bases.iter().map(|base| self.scores(base, coalitions, sums));
                combiner.combine(&by_base.collect::<Vec<_>>())
            }
        }
    }
}
