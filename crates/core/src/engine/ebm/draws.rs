//! Scores the draws of a row's blanks.
//!
//! The tables with no blank input are summed once. Those with one are summed for each value that it
//! can take, which leaves a draw one lookup for each blank. Members that cannot give the maximum
//! in any draw are dropped first.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4, f64x8};

use super::tables::{Binned, EbmTables, TermTable};
use crate::math::Range;
use crate::math::simd::LANES;
use crate::model::sampler::Draws;
use crate::predictor::Combine;

/// Keeps rounding from dropping a member that ties for the maximum.
const MARGIN: f64 = 1e-9;

pub(super) fn scores(tables: &EbmTables, row: &[f64], draws: &Draws) -> Vec<f64> {
    let binned = BinnedDraws::new(tables, row, draws);
    let (varied, fixed) = binned.varied_and_fixed(&tables.tables);
    let fixed = tables.sum(fixed, &binned.own);
    let members = match tables.combine {
        Combine::Max => contenders(&fixed, &varied),
        Combine::Mean => (0..fixed.len()).collect(),
    };

    let mut places = vec![None; fixed.len()];
    let mut groups = vec![Lookup::new([f64::MIN; LANES], draws); members.len().div_ceil(LANES)];
    for (place, &member) in members.iter().enumerate() {
        places[member] = Some(place);
        groups[place / LANES].fixed[place % LANES] = fixed[member];
    }
    for table in varied {
        binned.add(table, &places, &mut groups);
    }
    let shared = binned.totals(&tables.shared);
    match tables.combine {
        Combine::Max => maxima(&groups, draws, shared),
        Combine::Mean => means(&groups, draws, shared, members.len()),
    }
}

/// The members that could be highest, given their sums over the tables that do not vary.
fn contenders(fixed: &[f64], varied: &[&TermTable]) -> Vec<usize> {
    let mut bounds: Vec<Range> = fixed.iter().map(|&sum| Range { low: sum, high: sum }).collect();
    for table in varied {
        for (&member, deviation) in table.members.iter().zip(table.deviations(fixed.len())) {
            bounds[member].low += deviation.low;
            bounds[member].high += deviation.high;
        }
    }
    let floor = bounds.iter().map(|bound| bound.low).fold(f64::MIN, f64::max);
    (0..fixed.len()).filter(|&member| bounds[member].high + MARGIN >= floor).collect()
}

/// Adds each draw's highest sum to its `shared` one.
fn maxima(groups: &[Lookup<LANES>], draws: &Draws, mut shared: Vec<f64>) -> Vec<f64> {
    dispatch!(Level::new(), simd => {
        let mut best = vec![f64x4::splat(simd, f64::MIN); draws.count];
        for group in groups {
            let lists = group.lists(draws);
            for (draw, best) in best.iter_mut().enumerate() {
                let (first, second) = f64x8::from_slice(simd, &group.sum(&lists, draw)).split();
                *best = best.max(first.max(second));
            }
        }
        for (score, best) in shared.iter_mut().zip(best) {
            *score += best.reduce_max();
        }
    });
    shared
}

fn means(groups: &[Lookup<LANES>], draws: &Draws, shared: Vec<f64>, members: usize) -> Vec<f64> {
    let lists: Vec<_> = groups.iter().map(|group| group.lists(draws)).collect();
    let mean = |(draw, shared): (usize, f64)| {
        let own = groups.iter().zip(&lists).flat_map(|(group, lists)| group.sum(lists, draw));
        Combine::Mean.apply(&own.take(members).map(|sum| sum + shared).collect::<Vec<_>>())
    };
    shared.into_iter().enumerate().map(mean).collect()
}

/// What some tables add for `N` members. A list is empty until a table adds to it.
#[derive(Clone)]
struct Lookup<const N: usize> {
    fixed: [f64; N],
    /// From the tables with one blank: by that blank, then by its value.
    by_value: Vec<Vec<[f64; N]>>,
    /// From those with two.
    by_draw: Vec<[f64; N]>,
}

impl<const N: usize> Lookup<N> {
    fn new(fixed: [f64; N], draws: &Draws) -> Self {
        Self { fixed, by_value: vec![Vec::new(); draws.blanks.len()], by_draw: Vec::new() }
    }

    /// Each list by value that is in use, with its blank's picks.
    fn lists<'a>(&'a self, draws: &'a Draws) -> Vec<(&'a [[f64; N]], &'a [usize])> {
        let all = self.by_value.iter().zip(&draws.blanks);
        all.filter(|(list, _)| !list.is_empty())
            .map(|(list, it)| (&list[..], &it.picks[..]))
            .collect()
    }

    #[inline(always)]
    fn sum(&self, lists: &[(&[[f64; N]], &[usize])], draw: usize) -> [f64; N] {
        let mut sums = self.by_draw.get(draw).map_or(self.fixed, |&more| plus(self.fixed, more));
        for (list, picks) in lists {
            sums = plus(sums, list[picks[draw]]);
        }
        sums
    }
}

#[inline(always)]
fn plus<const N: usize>(mut sums: [f64; N], more: [f64; N]) -> [f64; N] {
    for (sum, more) in sums.iter_mut().zip(more) {
        *sum += more;
    }
    sums
}

struct BinnedDraws<'a> {
    draws: &'a Draws<'a>,
    /// The row's bins, which hold for the inputs that it has.
    own: Binned,
    /// By axis.
    blanks: Vec<Option<BlankAxis>>,
}

struct BlankAxis {
    /// Its input's place among the draws' blanks.
    blank: usize,
    /// By that blank's value.
    bins: Vec<usize>,
}

impl<'a> BinnedDraws<'a> {
    fn new(tables: &EbmTables, row: &[f64], draws: &'a Draws) -> Self {
        let blanks = tables.axes.iter().map(|axis| {
            let blank = draws.blanks.iter().position(|blank| blank.input == axis.input)?;
            Some(BlankAxis { blank, bins: axis.bins_of(draws.blanks[blank].values) })
        });
        Self { draws, own: tables.bin(row), blanks: blanks.collect() }
    }

    fn varied_and_fixed<'t>(
        &self,
        tables: &'t [TermTable],
    ) -> (Vec<&'t TermTable>, Vec<&'t TermTable>) {
        tables.iter().partition(|table| table.axes.iter().any(|it| self.blanks[it.id].is_some()))
    }

    /// Adds a varied table's scores for the members that have `places` among the lanes of `groups`.
    fn add<const N: usize>(
        &self,
        table: &TermTable,
        places: &[Option<usize>],
        groups: &mut [Lookup<N>],
    ) {
        let (blank, offsets) = self.offsets(table);
        for (column, &member) in table.members.iter().enumerate() {
            let Some(place) = places[member] else { continue };
            let Lookup { by_value, by_draw, .. } = &mut groups[place / N];
            let (list, scores) =
                (blank.map_or(by_draw, |blank| &mut by_value[blank]), &table.scores[column..]);
            list.resize(offsets.len(), [0.0; N]);
            for (sums, &offset) in list.iter_mut().zip(&offsets) {
                sums[place % N] += scores[offset];
            }
        }
    }

    /// A varied table's cells: by the value of its blank if it has only one, and otherwise by draw.
    fn offsets(&self, table: &TermTable) -> (Option<usize>, Vec<usize>) {
        let (mut fixed, mut varied) = (0, Vec::with_capacity(2));
        for axis in &table.axes {
            match &self.blanks[axis.id] {
                Some(blank) => varied.push((blank, axis.stride)),
                None => fixed += axis.offset(&self.own),
            }
        }
        if let [(BlankAxis { blank, bins }, stride)] = varied[..] {
            return (Some(*blank), bins.iter().map(|bin| fixed + bin * stride).collect());
        }
        let mut offsets = vec![fixed; self.draws.count];
        for (BlankAxis { blank, bins }, stride) in varied {
            for (offset, &pick) in offsets.iter_mut().zip(&self.draws.blanks[*blank].picks) {
                *offset += bins[pick] * stride;
            }
        }
        (None, offsets)
    }

    /// By draw, the sum of tables that have one column.
    fn totals(&self, tables: &[TermTable]) -> Vec<f64> {
        let (varied, fixed) = self.varied_and_fixed(tables);
        let mut lookup = Lookup::new([0.0], self.draws);
        for table in fixed {
            lookup.fixed[0] += table.first_score(&self.own);
        }
        for table in varied {
            self.add(table, &[Some(0)], std::slice::from_mut(&mut lookup));
        }
        let lists = lookup.lists(self.draws);
        (0..self.draws.count).map(|draw| lookup.sum(&lists, draw)[0]).collect()
    }
}
