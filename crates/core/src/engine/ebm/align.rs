//! Restates members' main effects on common cuts, so that members trained with their own bins can
//! share tables too. No score changes.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::predictor::ebm::{Axis, Bins, Term};

/// Members aligned together. A table grows by up to this factor.
const GROUP: usize = 25;

/// Every term of every member, with the index of that member.
pub(super) fn terms<'a>(members: &[&'a [Term]]) -> Vec<(usize, Cow<'a, Term>)> {
    let mut aligned = Vec::new();
    for (group_index, group) in members.chunks(GROUP).enumerate() {
        let mut common: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for (axis, cuts) in group.iter().copied().flatten().filter_map(main_cuts) {
            common.entry(axis.input).or_default().extend(cuts);
        }
        for cuts in common.values_mut() {
            cuts.sort_unstable_by(f64::total_cmp);
            cuts.dedup();
        }
        for (member, terms) in (group_index * GROUP..).zip(group) {
            let align = |term: &'a Term| match main_cuts(term) {
                Some((axis, cuts)) if *cuts != common[&axis.input] => {
                    Cow::Owned(refined(term, cuts, &common[&axis.input]))
                }
                _ => Cow::Borrowed(term),
            };
            aligned.extend(terms.iter().map(|term| (member, align(term))));
        }
    }
    aligned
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
