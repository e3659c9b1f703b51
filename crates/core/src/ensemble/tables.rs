//! Many EBMs, with terms of one or two inputs, laid out to be scored together.
//!
//! Members that share an axis find their bin once, and members that share a term's axes keep
//! their scores side by side, so that one lookup serves them all. A term that is the same in all of
//! them is kept once.

use std::collections::HashMap;

use super::quadratic::BinnedBackground;
use super::{Background, Combine, Layout, Varied, align};
use crate::ebm::{Axis, Ebm, Term, shared_terms};

pub(super) struct Tables {
    pub combine: Combine,
    pub intercepts: Vec<f64>,
    pub axes: Vec<Axis>,
    /// Main effects first.
    pub tables: Vec<Table>,
    /// Pairs with one column of scores, which every member has.
    pub shared: Vec<Table>,
}

/// A row's bin on each of an ensemble's axes.
pub(super) type Binned = Vec<u32>;

/// The terms that have the same axes.
pub(super) struct Table {
    pub axes: Vec<TableAxis>,
    /// The member that owns each column of `scores`.
    pub members: Vec<usize>,
    /// Whether `members` is a run of consecutive numbers.
    consecutive: bool,
    /// Indexed by cell, then column.
    pub scores: Vec<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct TableAxis {
    /// Index into the ensemble's axes.
    pub id: usize,
    pub input: usize,
    /// Distance in `scores` between neighbouring bins.
    pub stride: usize,
}

impl Tables {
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
            Table {
                axes: ids.into_iter().map(table_axis).collect(),
                consecutive: members.windows(2).all(|pair| pair[1] == pair[0] + 1),
                members,
                scores: (0..cells).flat_map(|at| terms.iter().map(move |t| t.scores[at])).collect(),
            }
        };
        let (mut tables, pairs): (Vec<_>, Vec<_>) =
            groups.into_iter().map(&table).partition(Table::is_main);
        tables.extend(pairs);
        let shared = shared.into_iter().map(table).collect();
        Self { combine, intercepts, axes, tables, shared }
    }

    pub fn mains_and_pairs(&self) -> (&[Table], &[Table]) {
        self.tables.split_at(self.tables.partition_point(Table::is_main))
    }

    pub fn bin(&self, row: &[f64]) -> Binned {
        self.axes.iter().map(|axis| axis.bin(row[axis.input]) as u32).collect()
    }

    /// Each member's log-odds from only these of its own tables.
    fn sum<'a>(&self, tables: impl IntoIterator<Item = &'a Table>, bins: &Binned) -> Vec<f64> {
        let mut sums = self.intercepts.clone();
        tables.into_iter().for_each(|table| table.add_to(&mut sums, bins));
        sums
    }

    fn add_shared(&self, sums: &mut [f64], bins: &Binned) {
        if !self.shared.is_empty() {
            let total = self
                .shared
                .iter()
                .fold(0.0, |total, table| total + table.scores[table.offset(bins)]);
            sums.iter_mut().for_each(|sum| *sum += total);
        }
    }
}

impl Layout for Tables {
    fn member_scores(&self, rows: &[&[f64]], _: Varied) -> Vec<Vec<f64>> {
        let scores = |row: &&[f64]| {
            let bins = self.bin(row);
            let mut sums = self.sum(&self.tables, &bins);
            self.add_shared(&mut sums, &bins);
            sums
        };
        rows.iter().map(scores).collect()
    }

    fn as_tables(&self) -> Option<&Tables> {
        Some(self)
    }

    fn score_variations(&self, row: &[f64], inputs: &[usize], variations: &[&[f64]]) -> Vec<f64> {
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
            self.add_shared(&mut sums, &bins);
            self.combine.apply(&sums)
        };
        variations.iter().copied().map(score).collect()
    }

    fn against(&self, rows: &[Vec<f64>]) -> Box<dyn Background + '_> {
        Box::new(BinnedBackground {
            tables: self,
            rows: rows.iter().map(|row| self.bin(row)).collect(),
        })
    }
}

impl Table {
    fn is_main(&self) -> bool {
        self.axes.len() < 2
    }

    /// The members' scores in the cell that starts at `offset`.
    fn cell(&self, offset: usize) -> &[f64] {
        &self.scores[offset..][..self.members.len()]
    }

    #[inline]
    fn add_to(&self, sums: &mut [f64], bins: &Binned) {
        self.add_cell(sums, self.offset(bins));
    }

    #[inline]
    fn offset(&self, bins: &Binned) -> usize {
        self.axes.iter().map(|axis| axis.offset(bins)).sum()
    }

    #[inline(always)]
    pub fn add_cell(&self, sums: &mut [f64], offset: usize) {
        let cell = self.cell(offset);
        if self.consecutive && cell.len() > 1 {
            sums[self.members[0]..].iter_mut().zip(cell).for_each(|(sum, score)| *sum += score);
        } else {
            self.members.iter().zip(cell).for_each(|(&member, score)| sums[member] += score);
        }
    }
}

impl TableAxis {
    pub fn offset(&self, bins: &Binned) -> usize {
        bins[self.id] as usize * self.stride
    }
}

/// Equal for equal axes, and seldom for others.
fn fingerprint(axis: &Axis) -> (usize, usize, u64) {
    let cuts = axis.bins.cuts().iter().fold(0_u64, |sum, cut| sum.wrapping_add(cut.to_bits()));
    (axis.input, axis.bin_count(), cuts)
}
