//! From trees on bins to `core`'s trees on values.

use riskglass_core::predictor::ebm::Bins;
use riskglass_core::predictor::trees::{self, MAX_NODES};

use super::grower::{Node, Tree};
use crate::data::bins::{Binned, Binning};
use crate::error::Failure;

/// Gives each leaf the `value` of its own. Stops asking for trees once no model could hold them.
pub(super) fn export(
    grown: impl Iterator<Item = Tree>,
    binned: &Binned,
    value: impl Fn(f64) -> f64,
) -> Result<Vec<Vec<trees::Node>>, Failure> {
    let mut count = 0;
    let export = |Tree(nodes)| {
        count += nodes.len();
        if count > MAX_NODES {
            return Err(Failure::TooMany { what: "tree nodes", count, limit: MAX_NODES });
        }
        let (mut listed, mut open) = (Vec::with_capacity(nodes.len()), vec![0]);
        while let Some(node) = open.pop() {
            listed.push(match nodes[node as usize] {
                Node::Leaf(own) => trees::Node::Leaf(value(own.into())),
                Node::Split { column, bins, left, .. } => {
                    open.extend([left + 1, left]);
                    test(column as usize, &binned.binnings[column as usize], bins)
                }
            });
        }
        Ok(listed)
    };
    grown.map(export).collect()
}

/// Blanks are filled before they reach it, so their route is of no account.
fn test(input: usize, binning: &Binning, left: u64) -> trees::Node {
    match binning {
        Binning::Cuts(cuts) => trees::Node::Cut(input, cuts[left.ilog2() as usize], false),
        Binning::Levels(bins) => {
            let goes_right = bins.iter().map(|bin| left >> bin & 1 == 0).chain([false]).collect();
            trees::Node::Split(input, Box::new((Bins::Levels(bins.len()), goes_right)))
        }
    }
}
