//! Many EBMs laid out to be scored together.
//!
//! Members that share an axis find their bin once, and members that share a term's axes keep
//! their scores side by side, so that one lookup serves them all.

mod align;
mod kernel;
mod quadratic;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::Predictor;
use crate::ebm::{Axis, Bins, Ebm, Term};
use crate::math::sigmoid;
pub(crate) use kernel::to_probabilities;

/// How the members' risks become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Combine {
    #[default]
    Max,
    Mean,
}

impl Combine {
    /// The log-odds of the combined risk, from each member's log-odds.
    pub fn apply(self, members: &[f64]) -> f64 {
        // Beyond this, a risk and its complement are no longer both above zero in an f64.
        const LIMIT: f64 = 700.0;
        match (self, members) {
            (_, &[only]) => only,
            (Self::Max, _) => members.iter().fold(f64::MIN, |a, &b| if b > a { b } else { a }),
            (Self::Mean, _) => {
                let total = |sign: f64| -> f64 {
                    members.iter().map(|score| sigmoid(sign * score.clamp(-LIMIT, LIMIT))).sum()
                };
                libm::log(total(1.0) / total(-1.0))
            }
        }
    }
}

pub struct Ensemble {
    combine: Combine,
    intercepts: Vec<f64>,
    axes: Vec<Axis>,
    tables: Vec<Table>,
}

/// A row's bin on each of an ensemble's axes.
pub(crate) type Binned = Vec<u32>;

/// The terms that have the same axes.
struct Table {
    axes: Vec<TableAxis>,
    /// The member that owns each column of `scores`.
    members: Vec<usize>,
    /// Whether `members` is a run of consecutive numbers.
    consecutive: bool,
    /// Indexed by cell, then column.
    scores: Vec<f64>,
}

#[derive(Clone, Copy)]
struct TableAxis {
    /// Index into the ensemble's axes.
    id: usize,
    input: usize,
    /// Distance in `scores` between neighbouring bins.
    stride: usize,
}

impl Ensemble {
    /// The predictors must be well formed, as those of a checked [`crate::Model`] are.
    pub fn new(predictors: &[Predictor], combine: Combine) -> Self {
        let (mut axes, mut axis_ids) = (Vec::new(), HashMap::new());
        let mut groups: Vec<(Vec<usize>, Vec<usize>, Vec<&Term>)> = Vec::new();
        let mut group_ids = HashMap::new();
        let members: Vec<&Ebm> = predictors.iter().map(|Predictor::Ebm(ebm)| ebm).collect();
        let intercepts = members.iter().map(|ebm| ebm.intercept).collect();
        let terms = align::terms(&members);
        for (member, term) in &terms {
            let id = |axis: &Axis| {
                let id = *axis_ids.entry(fingerprint(axis)).or_insert(axes.len());
                if axes.get(id) == Some(axis) {
                    return id;
                }
                axes.push(axis.clone());
                axes.len() - 1
            };
            let ids: Vec<usize> = term.axes.iter().map(id).collect();
            let group = *group_ids.entry(ids.clone()).or_insert_with(|| {
                groups.push((ids, Vec::new(), Vec::new()));
                groups.len() - 1
            });
            groups[group].1.push(*member);
            groups[group].2.push(term);
        }
        let table = |(ids, members, terms): (Vec<usize>, Vec<usize>, Vec<&Term>)| {
            let cells = terms[0].scores.len();
            let mut stride = cells * terms.len();
            let table_axis = |id: usize| {
                stride /= axes[id].bin_count();
                TableAxis { id, input: axes[id].input, stride }
            };
            Table {
                axes: ids.into_iter().map(table_axis).collect(),
                consecutive: members.windows(2).all(|pair| pair[1] == pair[0] + 1),
                members,
                scores: (0..cells).flat_map(|at| terms.iter().map(move |t| t.scores[at])).collect(),
            }
        };
        let tables = groups.into_iter().map(table).collect();
        Self { combine, intercepts, axes, tables }
    }

    /// The combined log-odds of a row whose blanks have been filled.
    pub fn score(&self, row: &[f64]) -> f64 {
        self.score_binned(&self.bin(row))
    }

    /// Each member's log-odds.
    pub fn member_scores(&self, row: &[f64]) -> Vec<f64> {
        self.sum(&self.tables, &self.bin(row))
    }

    /// The scores of variations on `row`, each of which gives new values for `inputs`.
    pub fn score_variations<'a>(
        &self,
        row: &[f64],
        inputs: &[usize],
        variations: impl Iterator<Item = &'a [f64]>,
    ) -> Vec<f64> {
        let position = |input| inputs.iter().position(|&varied| varied == input);
        let varied_axes: Vec<(usize, usize)> = (self.axes.iter().enumerate())
            .filter_map(|(id, axis)| Some((id, position(axis.input)?)))
            .collect();
        let (varied, fixed): (Vec<&Table>, Vec<&Table>) = (self.tables.iter())
            .partition(|table| table.axes.iter().any(|axis| position(axis.input).is_some()));
        let mut bins = self.bin(row);
        let fixed_sums = self.sum(fixed, &bins);
        let mut sums = fixed_sums.clone();
        let score = |values: &[f64]| {
            for &(id, position) in &varied_axes {
                bins[id] = self.axes[id].bin(values[position]) as u32;
            }
            sums.copy_from_slice(&fixed_sums);
            varied.iter().for_each(|table| table.add_to(&mut sums, &bins));
            self.combine.apply(&sums)
        };
        variations.map(score).collect()
    }

    pub(crate) fn bin(&self, row: &[f64]) -> Binned {
        self.axes.iter().map(|axis| axis.bin(row[axis.input]) as u32).collect()
    }

    pub(crate) fn score_binned(&self, bins: &Binned) -> f64 {
        self.combine.apply(&self.sum(&self.tables, bins))
    }

    /// The score of the row that takes the `present` inputs from `patient` and the rest from
    /// `reference`.
    pub(crate) fn score_mixed(
        &self,
        patient: &Binned,
        reference: &Binned,
        present: &[bool],
    ) -> f64 {
        let pick = |(id, axis): (usize, &Axis)| {
            [reference[id], patient[id]][usize::from(present[axis.input])]
        };
        self.score_binned(&self.axes.iter().enumerate().map(pick).collect())
    }

    /// The inputs on which the ensemble can tell two rows apart, in order.
    pub(crate) fn differing_inputs(
        &self,
        a: &Binned,
        b: &Binned,
        input_count: usize,
    ) -> Vec<usize> {
        let mut differs = vec![false; input_count];
        for (axis, (a, b)) in self.axes.iter().zip(a.iter().zip(b)) {
            differs[axis.input] |= a != b;
        }
        (0..input_count).filter(|&input| differs[input]).collect()
    }

    fn sum<'a>(&self, tables: impl IntoIterator<Item = &'a Table>, bins: &Binned) -> Vec<f64> {
        let mut sums = self.intercepts.clone();
        tables.into_iter().for_each(|table| table.add_to(&mut sums, bins));
        sums
    }
}

impl Table {
    /// The members' scores in the cell that starts at `offset`.
    fn cell(&self, offset: usize) -> &[f64] {
        &self.scores[offset..][..self.members.len()]
    }

    #[inline]
    fn add_to(&self, sums: &mut [f64], bins: &Binned) {
        let cell = self.cell(self.axes.iter().map(|axis| axis.offset(bins)).sum());
        if self.consecutive && cell.len() > 1 {
            sums[self.members[0]..].iter_mut().zip(cell).for_each(|(sum, score)| *sum += score);
        } else {
            self.members.iter().zip(cell).for_each(|(&member, score)| sums[member] += score);
        }
    }
}

impl TableAxis {
    fn offset(&self, bins: &Binned) -> usize {
        bins[self.id] as usize * self.stride
    }
}

/// Equal for equal axes, and seldom for others.
fn fingerprint(axis: &Axis) -> (usize, usize, u64) {
    let cuts = match &axis.bins {
        Bins::Cuts(cuts) => cuts.iter().fold(0_u64, |sum, cut| sum.wrapping_add(cut.to_bits())),
        Bins::Levels(_) => 0,
    };
    (axis.input, axis.bin_count(), cuts)
}
