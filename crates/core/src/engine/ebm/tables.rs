//! Many EBMs, with terms of one or two inputs, laid out to be scored together.
//!
//! Members that share an axis find their bin once, and members that share a term's axes keep
//! their scores side by side, so that one lookup serves them all. A term that is the same in all of
//! them is kept once.

use std::collections::HashMap;
use std::sync::OnceLock;

use fearless_simd::{Level, Simd, dispatch};

use super::align;
use crate::math::simd::add_all;
use crate::math::{Range, mean};
use crate::predictor::Combine;
use crate::predictor::ebm::{Axis, Ebm, Term, shared_terms};

pub(crate) struct EbmTables {
    pub combine: Combine,
    pub intercepts: Vec<f64>,
    pub axes: Vec<Axis>,
    /// Main effects first.
    pub tables: Vec<TermTable>,
    /// Pairs with one column of scores, which every member has.
    pub shared: Vec<TermTable>,
    /// The member and the inputs of each column of the pairs in `tables`.
    pub own_pairs: Vec<(usize, [usize; 2])>,
}

/// A row's bin on each of an ensemble's axes.
pub(super) type Binned = Vec<u32>;

/// The terms that have the same axes.
pub(crate) struct TermTable {
    pub axes: Vec<TableAxis>,
    /// The member that owns each column of `scores`.
    pub members: Vec<usize>,
    /// Whether `members` is a run of consecutive numbers.
    consecutive: bool,
    /// Indexed by cell, then column.
    pub scores: Vec<f64>,
    deviations: OnceLock<Vec<Range>>,
}

#[derive(Clone, Copy)]
pub(crate) struct TableAxis {
    /// Index into the ensemble's axes.
    pub id: usize,
    pub input: usize,
    /// Distance in `scores` between neighbouring bins.
    pub stride: usize,
}

impl EbmTables {
    pub fn new(members: &[&Ebm], combine: Combine) -> Self {
        let (mut axes, mut axis_ids) = (Vec::new(), HashMap::new());
        let mut groups: Vec<(Vec<usize>, Vec<usize>, Vec<&Term>)> = Vec::new();
        let mut group_ids = HashMap::new();
        let intercepts = members.iter().map(|ebm| ebm.intercept).collect();
        let mut id = |axis: &Axis| {
            let id = *axis_ids.entry(fingerprint(axis)).or_insert(axes.len());
            if axes.get(id) == Some(axis) {
                return id;
            }
            axes.push(axis.clone());
            axes.len() - 1
        };
        let shared =
            shared_terms(members).rsplit(|term| term.axes.len() != 2).next().unwrap_or_default();
        let own: Vec<&[Term]> =
            members.iter().map(|ebm| &ebm.terms[..ebm.terms.len() - shared.len()]).collect();
        let shared: Vec<_> = shared
            .iter()
            .map(|term| (term.axes.iter().map(&mut id).collect(), vec![0], vec![term]))
            .collect();
        let terms = align::terms(&own);
        for (member, term) in &terms {
            let ids: Vec<usize> = term.axes.iter().map(&mut id).collect();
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
            TermTable {
                axes: ids.into_iter().map(table_axis).collect(),
                consecutive: members.windows(2).all(|pair| pair[1] == pair[0] + 1),
                members,
                deviations: OnceLock::new(),
                scores: (0..cells).flat_map(|at| terms.iter().map(move |t| t.scores[at])).collect(),
            }
        };
        let (mut tables, pairs): (Vec<_>, Vec<_>) =
            groups.into_iter().map(&table).partition(TermTable::is_main);
        let mut own_pairs = Vec::new();
        for TermTable { axes, members, .. } in &pairs {
            own_pairs
                .extend(members.iter().map(|&member| (member, [axes[0].input, axes[1].input])));
        }
        tables.extend(pairs);
        let shared = shared.into_iter().map(table).collect();
        Self { combine, intercepts, axes, tables, shared, own_pairs }
    }

    pub fn mains_and_pairs(&self) -> (&[TermTable], &[TermTable]) {
        self.tables.split_at(self.tables.partition_point(TermTable::is_main))
    }

    pub fn bin(&self, row: &[f64]) -> Binned {
        self.axes.iter().map(|axis| axis.bin(row[axis.input]) as u32).collect()
    }

    /// Each member's log-odds from only these of its own tables.
    pub fn sum<'a>(
        &self,
        tables: impl IntoIterator<Item = &'a TermTable>,
        bins: &Binned,
    ) -> Vec<f64> {
        let mut sums = self.intercepts.clone();
        dispatch!(Level::new(), simd => for table in tables {
            table.add_cell(simd, &mut sums, table.offset(bins));
        });
        sums
    }

    pub fn add_shared(&self, sums: &mut [f64], bins: &Binned) {
        if !self.shared.is_empty() {
            let total =
                self.shared.iter().fold(0.0, |total, table| total + table.first_score(bins));
            sums.iter_mut().for_each(|sum| *sum += total);
        }
    }
}

impl TermTable {
    fn is_main(&self) -> bool {
        self.axes.len() < 2
    }

    /// The members' scores in the cell that starts at `offset`.
    fn cell(&self, offset: usize) -> &[f64] {
        &self.scores[offset..][..self.members.len()]
    }

    /// By column, how far its scores go below and above a curve that is common to all `member_count`
    /// members: their mean if they all have the table, and otherwise 0.
    pub fn deviations(&self, member_count: usize) -> &[Range] {
        self.deviations.get_or_init(|| {
            let is_common = self.consecutive && self.members.len() == member_count;
            let mut ranges = vec![Range { low: f64::MAX, high: f64::MIN }; self.members.len()];
            for cell in self.scores.chunks_exact(self.members.len()) {
                let common = if is_common { mean(cell.iter().copied()) } else { 0.0 };
                for (Range { low, high }, score) in ranges.iter_mut().zip(cell) {
                    (*low, *high) = (low.min(score - common), high.max(score - common));
                }
            }
            ranges
        })
    }

    /// A row's score in the first column, which is the only one of a shared pair.
    #[inline]
    pub fn first_score(&self, bins: &Binned) -> f64 {
        self.scores[self.offset(bins)]
    }

    #[inline]
    fn offset(&self, bins: &Binned) -> usize {
        self.axes.iter().map(|axis| axis.offset(bins)).sum()
    }

    #[inline(always)]
    pub fn add_cell<S: Simd>(&self, simd: S, sums: &mut [f64], offset: usize) {
        let cell = self.cell(offset);
        if self.consecutive && cell.len() > 1 {
            add_all(simd, &mut sums[self.members[0]..][..cell.len()], cell);
        } else {
            self.members.iter().zip(cell).for_each(|(&member, score)| sums[member] += score);
        }
    }
}

impl TableAxis {
    #[inline]
    pub fn offset(&self, bins: &Binned) -> usize {
        bins[self.id] as usize * self.stride
    }
}

/// Equal for equal axes, and seldom for others.
fn fingerprint(axis: &Axis) -> (usize, usize, u64) {
    let cuts = axis.bins.cuts().iter().fold(0_u64, |sum, cut| sum.wrapping_add(cut.to_bits()));
    (axis.input, axis.bin_count(), cuts)
}
