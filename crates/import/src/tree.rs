//! What the readers of trees share: safe traversal, and tests restated exactly on `f64` values.

use riskglass_core::BLANK;
use riskglass_core::math::sorted;
use riskglass_core::predictor::ebm::Bins;
use riskglass_core::predictor::feature::{Transform, transformed};
use riskglass_core::predictor::trees::Node;

use crate::ImportError;

/// Tests are exact for values up to this size, well short of where an `f32` overflows.
const REACH: f64 = 1e30;

/// A node, and its left and right children if it has any.
pub(crate) type Linked = (Node, Option<[usize; 2]>);

/// Lists tree `number`, of `count` nodes with the root first. `node` gives `None` for one that is
/// incomplete, or that tests a column beyond `columns`.
pub(crate) fn flatten(
    number: usize,
    count: usize,
    columns: usize,
    node: impl Fn(usize) -> Option<Linked>,
) -> Result<Vec<Node>, ImportError> {
    let malformed = |at: usize, what: &str| {
        ImportError::Malformed(format!("in tree {number}, node {at} {what}"))
    };
    let (mut nodes, mut open, mut seen) = (Vec::new(), vec![0], vec![false; count]);
    while let Some(at) = open.pop() {
        let seen = seen.get_mut(at).ok_or_else(|| malformed(at, "is out of range"))?;
        if std::mem::replace(seen, true) {
            return Err(malformed(at, "is reached twice, as in a cycle"));
        }
        let (own, children) =
            node(at).ok_or_else(|| malformed(at, "is incomplete, or has an index out of range"))?;
        if own.input().is_some_and(|column| column >= columns) {
            return Err(malformed(at, "tests a column that is out of range"));
        }
        nodes.push(own);
        open.extend(children.into_iter().flat_map(|[left, right]| [right, left]));
    }
    Ok(nodes)
}

/// The simplest node for a rule that can change only at `cuts`, each of which starts a stretch.
pub(crate) fn test(input: usize, cuts: Vec<f64>, goes_right: impl Fn(f64) -> bool) -> Node {
    let (mut kept, mut sides) = (Vec::new(), vec![goes_right(-REACH)]);
    for cut in sorted(cuts).into_iter().filter(|cut| cut.abs() < REACH) {
        if sides.last() != Some(&goes_right(cut)) {
            kept.push(cut);
            sides.push(goes_right(cut));
        }
    }
    if let ([cut], false) = (&kept[..], sides[0]) {
        return Node::Cut(input, *cut, goes_right(BLANK));
    }
    sides.push(goes_right(BLANK));
    Node::Split(input, Box::new((Bins::Cuts(kept), sides)))
}

/// A node that sends some whole `codes` to one side, and all other values to the other.
pub(crate) fn membership(input: usize, codes: &[f64], go_right: bool, blank_right: bool) -> Node {
    let codes = sorted(codes.iter().copied());
    let cuts = codes.iter().flat_map(|&code| [code, code + 1.0]).collect();
    test(input, cuts, |x| {
        if x.is_nan() {
            blank_right
        } else {
            codes.binary_search_by(|code| code.total_cmp(&x)).is_ok() == go_right
        }
    })
}

/// Every value at which the result of `transforms` can cross one of `cuts`.
///
/// Between its own cuts, each transform that precedes a tree is monotone. So bisection finds the
/// very float at which a comparison changes, with every rounding on the way accounted for.
pub(crate) fn cuts_before(transforms: &[Transform], cuts: &[f64]) -> Vec<f64> {
    if transforms.is_empty() {
        return cuts.to_vec();
    }
    let mut starts = vec![-REACH];
    for done in 0..=transforms.len() {
        let targets = match transforms.get(done) {
            None => cuts,
            Some(Transform::Lookup(bins, _)) => bins.cuts(),
            Some(Transform::Replace(old, _)) => &[*old, old.next_up()],
            Some(_) => continue,
        };
        let ends = starts[1..].iter().map(|next| next.next_down()).chain([REACH]);
        let crossings = starts.iter().zip(ends).flat_map(|(&start, end)| {
            targets.iter().filter_map(move |&target| {
                first_change(start, end, |x| transformed(&transforms[..done], x) >= target)
            })
        });
        starts = sorted(crossings.chain(starts.iter().copied()));
    }
    starts
}

/// The first float from `low` to `high` at which a monotone test differs from what it is at `low`.
pub(crate) fn first_change(low: f64, high: f64, test: impl Fn(f64) -> bool) -> Option<f64> {
    // Turns a float's bits into an integer that sorts as the float does, and back.
    let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let float = |rank: i64| f64::from_bits(flip(rank) as u64);
    let at_low = test(low);
    if test(high) == at_low {
        return None;
    }
    let [mut same, mut changed] = [low, high].map(|end| flip(end.to_bits() as i64));
    while same.abs_diff(changed) > 1 {
        let middle = same.midpoint(changed);
        *(if test(float(middle)) == at_low { &mut same } else { &mut changed }) = middle;
    }
    Some(float(changed))
}
