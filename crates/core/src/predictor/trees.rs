//! A sum of decision trees: boosted trees, a random forest, or a single tree.

use serde::{Deserialize, Serialize};

use super::ebm::Bins;
use super::log_odds::{Scale, is_log_odds, to_log_odds};
use crate::input::Input;

pub const MAX_DEPTH: usize = 256;
pub const MAX_NODES: usize = 10_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trees {
    /// Only a description: a forest's leaves are already divided by the number of trees.
    pub is_forest: bool,
    /// What the intercept and the leaves add up to.
    pub scale: Scale,
    pub intercept: f64,
    /// Each lists a node, then all of its left branch, then all of its right. With no indexes to
    /// follow, there can be no cycle.
    pub trees: Vec<Vec<Node>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Node {
    Leaf(f64),
    /// An input, a value from which it goes right, and whether a blank goes right.
    Cut(usize, f64, bool),
    /// Any other test of an input: whether each of its bins goes right, and last a blank.
    Split(usize, Box<(Bins, Vec<bool>)>),
}

impl Node {
    pub fn input(&self) -> Option<usize> {
        match *self {
            Self::Leaf(_) => None,
            Self::Cut(input, ..) | Self::Split(input, _) => Some(input),
        }
    }

    pub fn goes_right(&self, row: &[f64]) -> bool {
        self.input().is_some_and(|input| self.sends_right(row[input]))
    }

    /// Whether this value of the node's input goes right.
    pub fn sends_right(&self, value: f64) -> bool {
        match *self {
            Self::Leaf(_) => false,
            Self::Cut(_, cut, blank) => value >= cut || (blank && value.is_nan()),
            Self::Split(_, ref test) => test.1[test.0.bin(value)],
        }
    }

    /// The values at which a number changes side.
    pub fn cuts(&self) -> &[f64] {
        match self {
            Self::Leaf(_) => &[],
            Self::Cut(_, cut, _) => std::slice::from_ref(cut),
            Self::Split(_, test) => test.0.cuts(),
        }
    }

    fn fits(&self, inputs: &[Input]) -> bool {
        match *self {
            Self::Leaf(value) => is_log_odds(value),
            Self::Cut(input, cut, _) => input < inputs.len() && cut.is_finite(),
            Self::Split(input, ref test) => {
                inputs.get(input).is_some_and(|input| test.0.fits(input))
                    && test.1.len() == test.0.count() + 1
            }
        }
    }
}

impl Trees {
    /// The definition of the model. [`crate::engine::Ensemble`] gives the same much sooner.
    pub fn log_odds(&self, row: &[f64]) -> f64 {
        let leaf = |tree: &Vec<Node>| {
            // Branches that are yet to be passed over.
            let mut skipped = 0;
            for node in tree {
                match (node, skipped) {
                    (Node::Leaf(value), 0) => return *value,
                    (Node::Leaf(_), _) => skipped -= 1,
                    _ => skipped += usize::from(skipped > 0 || node.goes_right(row)),
                }
            }
            0.0
        };
        to_log_odds(self.intercept + self.trees.iter().map(leaf).sum::<f64>(), self.scale)
    }

    pub(crate) fn check(&self, inputs: &[Input]) -> Result<(), String> {
        /// What rounding may add to a sum of risks.
        const SLACK: f64 = 1e-4;
        if self.trees.iter().map(Vec::len).sum::<usize>() > MAX_NODES {
            return Err(format!("it has more than {MAX_NODES} nodes"));
        }
        let (mut lowest, mut highest) = (self.intercept, self.intercept);
        for (number, tree) in (1..).zip(&self.trees) {
            if !(is_whole(tree) && tree.iter().all(|node| node.fits(inputs))) {
                return Err(format!("tree {number} is malformed, or over {MAX_DEPTH} deep"));
            }
            let leaves = tree.iter().filter_map(|node| match node {
                Node::Leaf(value) => Some(*value),
                _ => None,
            });
            lowest += leaves.clone().fold(f64::MAX, f64::min);
            highest += leaves.fold(f64::MIN, f64::max);
        }
        match self.scale {
            _ if !is_log_odds(self.intercept) => Err("the intercept is out of range".into()),
            Scale::Probability if lowest < -SLACK || highest > 1.0 + SLACK => {
                Err("its trees do not add up to a probability".into())
            }
            _ => Ok(()),
        }
    }
}

/// Whether the nodes make exactly one tree, of at most [`MAX_DEPTH`].
fn is_whole(tree: &[Node]) -> bool {
    // The depth of each branch that is still to come.
    let mut open = vec![0];
    let fills_a_branch = |node: &Node| match open.pop() {
        Some(depth) if node.input().is_some() => {
            open.extend([depth + 1; 2]);
            depth < MAX_DEPTH
        }
        leaf => leaf.is_some(),
    };
    tree.iter().all(fills_a_branch) && open.is_empty()
}
