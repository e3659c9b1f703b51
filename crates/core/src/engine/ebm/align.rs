//! Restates members' main effects on common cuts, so that members trained with their own bins can
//! share tables too. No score changes.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::math::sorted;
use crate::predictor::ebm::{Axis, Bins, Term};

/// Members aligned together, at most and at least. A table grows by up to that factor.
const GROUP_SIZES: [usize; 2] = [100, 25];
/// The larger size is used if all of the aligned tables then have no more scores than this.
const MAX_SCORES: usize = 1 << 22;

/// By input, ascending.
type Cuts = BTreeMap<usize, Vec<f64>>;

/// Every term of every member, with the index of that member.
pub(super) fn terms<'a>(members: &[&'a [Term]]) -> Vec<(usize, Cow<'a, Term>)> {
    let by_group = |size: usize| -> (usize, Vec<Cuts>) {
        (size, members.chunks(size).map(common_cuts).collect())
    };
    let (mut size, mut cuts) = by_group(GROUP_SIZES[0]);
    if cuts.iter().flat_map(Cuts::values).map(Vec::len).sum::<usize>() > MAX_SCORES / size {
        (size, cuts) = by_group(GROUP_SIZES[1]);
    }
    let mut aligned = Vec::new();
    for (member, terms) in members.iter().enumerate() {
        let common = &cuts[member / size];
        let align = |term: &'a Term| match main_cuts(term) {
            Some((axis, cuts)) if *cuts != common[&axis.input] => {
                Cow::Owned(refined(term, cuts, &common[&axis.input]))
            }
            _ => Cow::Borrowed(term),
        };
        aligned.extend(terms.iter().map(|term| (member, align(term))));
    }
    aligned
}

fn common_cuts(members: &[&[Term]]) -> Cuts {
    let mut common = Cuts::new();
    for (axis, cuts) in members.iter().copied().flatten().filter_map(main_cuts) {
        common.entry(axis.input).or_default().extend(cuts);
    }
    for cuts in common.values_mut() {
        *cuts = sorted(cuts.drain(..));
        cuts.dedup();
    }
    common
}

fn main_cuts(term: &Term) -> Option<(&Axis, &Vec<f64>)> {
    match &term.axes[..] {
        [axis @ Axis { bins: Bins::Cuts(cuts), .. }] => Some((axis, cuts)),
        _ => None,
    }
}

/// `finer` includes all of the term's `own` cuts.
fn refined(term: &Term, own: &[f64], finer: &[f64]) -> Term {
    let mut bin = 0;
    let score_from = |&cut: &f64| {
        bin += own[bin..].iter().take_while(|&&passed| passed <= cut).count();
        term.scores[bin]
    };
    let for_blanks = term.scores[own.len() + 1..].iter().copied();
    Term {
        scores: [term.scores[0]]
            .into_iter()
            .chain(finer.iter().map(score_from))
            .chain(for_blanks)
            .collect(),
        axes: vec![Axis { bins: Bins::Cuts(finer.to_vec()), ..term.axes[0] }],
    }
}
