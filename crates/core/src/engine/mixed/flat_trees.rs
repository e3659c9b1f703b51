//! Trees laid out flat: to be scored with no branch to mispredict, and cut into [`super::path_terms`].

use super::path_terms::{Path, RowSet};
use crate::predictor::Scale;
use crate::predictor::trees::{Node, Trees};

/// Trees that are descended together, so that the processor waits for their nodes at once.
const INTERLEAVED_TREES: usize = 8;
/// A leaf's slot holds NaN, which goes left, and a leaf is its own left child.
const LEAF: u16 = 0;
/// The slot of a [`Node::Split`]. No row has it.
const SPLIT: u16 = u16::MAX;

pub(super) struct FlatTrees {
    pub scale: Scale,
    intercept: f64,
    roots: Vec<usize>,
    nodes: Vec<Flat>,
    splits: Vec<Node>,
}

#[derive(Clone, Copy, Default)]
struct Flat {
    /// A cut, a leaf's value, or an index into the splits.
    number: f64,
    /// The right child follows the left.
    left: u32,
    slot: u16,
    input: u16,
}

/// A row, with each input in two slots: one where a blank goes left, and one where it goes right.
struct Slots<'a> {
    row: &'a [f64],
    values: Vec<f64>,
}

impl<'a> Slots<'a> {
    fn new(row: &'a [f64]) -> Self {
        let mut values = Vec::with_capacity(1 + 2 * row.len());
        values.push(f64::NAN);
        values.extend(row.iter().flat_map(|&x| [x, if x.is_nan() { f64::INFINITY } else { x }]));
        Self { row, values }
    }
}

impl FlatTrees {
    pub fn new(trees: &Trees) -> Self {
        let (mut roots, mut nodes, mut splits) = (Vec::new(), Vec::new(), Vec::new());
        for tree in &trees.trees {
            roots.push(nodes.len());
            let mut open = vec![nodes.len()];
            nodes.push(Flat::default());
            for node in tree {
                let Some(at) = open.pop() else { break };
                let (number, slot, input) = match *node {
                    Node::Leaf(value) => (value, LEAF, 0),
                    Node::Cut(input, cut, blank) => {
                        (cut, 1 + 2 * input as u16 + u16::from(blank), input)
                    }
                    Node::Split(input, _) => {
                        splits.push(node.clone());
                        ((splits.len() - 1) as f64, SPLIT, input)
                    }
                };
                let left = if slot == LEAF { at } else { nodes.len() };
                nodes[at] = Flat { number, left: left as u32, slot, input: input as u16 };
                if slot != LEAF {
                    nodes.extend([Flat::default(); 2]);
                    open.extend([left + 1, left]);
                }
            }
        }
        Self { scale: trees.scale, intercept: trees.intercept, roots, nodes, splits }
    }

    /// The sum for each row. A few trees at a time take every row, and so stay in the cache.
    pub fn sums(&self, rows: &[&[f64]]) -> Vec<f64> {
        let rows: Vec<Slots> = rows.iter().map(|row| Slots::new(row)).collect();
        let mut sums = vec![self.intercept; rows.len()];
        for roots in self.roots.chunks(INTERLEAVED_TREES) {
            let starts: [usize; INTERLEAVED_TREES] =
                std::array::from_fn(|i| roots[i.min(roots.len() - 1)]);
            for (sum, slots) in sums.iter_mut().zip(&rows) {
                let leaves = self.descend(starts, slots);
                leaves[..roots.len()].iter().for_each(|&leaf| *sum += self.nodes[leaf].number);
            }
        }
        sums
    }

    #[inline]
    fn descend(
        &self,
        mut places: [usize; INTERLEAVED_TREES],
        slots: &Slots,
    ) -> [usize; INTERLEAVED_TREES] {
        loop {
            let mut slots_read = LEAF;
            for at in &mut places {
                let node = &self.nodes[*at];
                slots_read |= node.slot;
                *at = node.left as usize + usize::from(self.goes_right(node, slots));
            }
            if slots_read == LEAF {
                return places;
            }
        }
    }

    #[inline(always)]
    fn goes_right(&self, node: &Flat, slots: &Slots) -> bool {
        match slots.values.get(usize::from(node.slot)) {
            Some(&value) => value >= node.number,
            None => self.splits[node.number as usize].goes_right(slots.row),
        }
    }

    /// For each node, the rows that would go right there.
    pub fn turns(&self, rows: &[Vec<f64>]) -> Vec<RowSet> {
        let rows: Vec<Slots> = rows.iter().map(|row| Slots::new(row)).collect();
        let at = |node: &Flat| match node.slot {
            LEAF => 0,
            _ => {
                rows.iter().rfold(0, |set, row| set << 1 | RowSet::from(self.goes_right(node, row)))
            }
        };
        self.nodes.iter().map(at).collect()
    }

    /// Visits the path terms against the `rows` whose [`Self::turns`] are given.
    pub fn path_terms(
        &self,
        patient: &[f64],
        turns: &[RowSet],
        rows: RowSet,
        mut visit: impl FnMut(RowSet, &Path, f64),
    ) {
        visit(rows, &Path::default(), self.intercept);
        let mut walk = Walk {
            flat_trees: self,
            turns,
            patient: Slots::new(patient),
            is_present: vec![None; patient.len()],
            path: Path::default(),
            visit,
        };
        self.roots.iter().for_each(|&root| walk.from(root, rows));
    }
}

/// Interventional TreeSHAP's walk (Lundberg et al., Nature Machine Intelligence 2020), except that
/// background rows go together for as long as they agree.
struct Walk<'a, F> {
    flat_trees: &'a FlatTrees,
    turns: &'a [RowSet],
    patient: Slots<'a>,
    /// By input, what `path` says of it.
    is_present: Vec<Option<bool>>,
    path: Path,
    visit: F,
}

impl<F: FnMut(RowSet, &Path, f64)> Walk<'_, F> {
    fn from(&mut self, mut at: usize, mut rows: RowSet) {
        while rows != 0 {
            let node = &self.flat_trees.nodes[at];
            if node.slot == LEAF {
                return (self.visit)(rows, &self.path, node.number);
            }
            let (input, right) =
                (usize::from(node.input), self.flat_trees.goes_right(node, &self.patient));
            let [own, other] = [right, !right].map(|side| node.left as usize + usize::from(side));
            let diverging = rows & (self.turns[at] ^ RowSet::from(right).wrapping_neg());
            at = own;
            if diverging == 0 || self.is_present[input] == Some(true) {
                continue;
            }
            rows ^= diverging;
            if self.is_present[input].is_some() {
                self.from(other, diverging);
                continue;
            }
            self.is_present[input] = Some(true);
            self.path.present.push(input);
            self.from(own, diverging);
            self.path.present.pop();
            self.is_present[input] = Some(false);
            self.path.absent.push(input);
            self.from(other, diverging);
            self.path.absent.pop();
            self.is_present[input] = None;
        }
    }
}
