//! Decides which nodes to split, in what order, and on which columns.

use std::ops::Range;

use riskglass_core::math::random::{Rng, RngExt};

use super::histogram::{Histogram, Layout};
use super::split::{Parent, Split};
use super::sums::{self, Case, Sums, Target};
use super::{Node, Tree, partition};
use crate::data::bins::Column;

#[derive(Clone, Copy, Debug)]
pub struct Growth {
    pub max_depth: usize,
    /// With a limit, the leaf that gains most is split first.
    pub max_leaves: Option<usize>,
    /// The least weight of a node that is split.
    pub min_split: f64,
    /// The least weight on either side of a split.
    pub min_weight: f64,
    /// The fewest rows on either side, as estimated from its share of the node's weight.
    pub min_rows: usize,
    pub lambda: f64,
    pub tried: Tried,
}

/// The columns that may be split.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tried {
    /// The first wins a tie.
    All,
    /// This many, drawn for each tree.
    PerTree(usize),
    /// This many, drawn for each node, and as many again for as long as none can be split.
    PerNode(usize),
}

impl Growth {
    /// Limited by depth alone.
    pub fn new(max_depth: usize, tried: Tried) -> Self {
        let (max_leaves, min_split, min_weight, lambda) = (None, 0.0, 0.0, 0.0);
        Self { max_depth, max_leaves, min_split, min_weight, min_rows: 0, lambda, tried }
    }

    /// The least weight that counts as this many patients: any that is over one fewer. So a row of
    /// any weight can be a leaf of one.
    pub fn weight_of(patients: usize) -> f64 {
        (patients as f64 - 1.0).next_up()
    }
}

/// Grows trees on the same columns, and keeps its memory from one to the next.
pub struct Grower<'a> {
    columns: &'a [&'a Column],
    growth: Growth,
    /// Every column, shuffled a little further whenever some are drawn.
    order: Vec<usize>,
    layout: Layout,
    spare_histograms: Vec<Histogram>,
    spare_cases: Vec<Case>,
    /// The present tree's, with each node's together.
    cases: Vec<Case>,
    /// A weight of 1, in the present tree's fixed point.
    unit: f64,
}

struct Leaf {
    node: usize,
    depth: usize,
    cases: Range<usize>,
    sums: Sums,
}

/// A leaf that can be split.
struct Bud {
    leaf: Leaf,
    split: Split,
    histogram: Histogram,
}

impl<'a> Grower<'a> {
    pub fn new(columns: &'a [&'a Column], mut growth: Growth) -> Self {
        if matches!(growth.tried, Tried::PerNode(count) if count >= columns.len()) {
            growth.tried = Tried::PerTree(columns.len());
        }
        let (order, mut layout): (Vec<usize>, _) =
            ((0..columns.len()).collect(), Layout::default());
        if growth.tried == Tried::All {
            layout.arrange(columns, &order);
            layout.pack(columns, &order);
        }
        let (spare_histograms, spare_cases, cases) = Default::default();
        Self { columns, growth, order, layout, spare_histograms, spare_cases, cases, unit: 1.0 }
    }

    /// Each target counts as often as `draws` says. A leaf's value is G / H.
    pub fn grow(&mut self, targets: &[Target], draws: &[u32], rng: &mut Rng) -> Tree {
        (self.cases, self.unit) = sums::cases(targets, draws);
        if let Tried::PerTree(count) = self.growth.tried {
            let drawn = self.draw_columns(0, count, rng);
            self.layout.pack(self.columns, &self.order[drawn]);
        }
        let sums = self.cases.iter().map(|case| case.sums).sum();
        let root = Leaf { node: 0, depth: 0, cases: 0..self.cases.len(), sums };
        let (mut nodes, mut buds) = (vec![Node::Leaf(sums.value())], Vec::new());
        let (parent, histogram) = (self.as_parent(&root), self.histogram(&root));
        buds.extend(self.bud(root, parent, histogram, rng));
        while let Some(Bud { leaf, split, mut histogram }) = self.next(&mut buds) {
            let Split { column, bins, gain, .. } = split;
            let mut children = self.divide(&leaf, split, nodes.len());
            nodes[leaf.node] =
                Node::Split { column: column as u32, bins, left: nodes.len() as u32, gain };
            nodes.extend(children.iter().map(|child| Node::Leaf(child.sums.value())));
            if self.growth.max_leaves == Some(nodes.len().div_ceil(2)) {
                self.spare_histograms.push(histogram);
                self.spare_histograms.extend(buds.into_iter().map(|bud| bud.histogram));
                break;
            }
            children.sort_by_key(|child| child.cases.len());
            let parents = children.each_ref().map(|child| self.as_parent(child));
            if parents.iter().all(Option::is_none) {
                self.spare_histograms.push(histogram);
                continue;
            }
            let [small, large] = children;
            let part = self.histogram(&small);
            if self.keeps_layout() && parents[1].is_some() {
                histogram.subtract(&self.layout, &part);
            }
            // The smaller child is taken first, so that few histograms wait.
            buds.extend(self.bud(large, parents[1], histogram, rng));
            buds.extend(self.bud(small, parents[0], part, rng));
        }
        Tree(nodes)
    }

    /// Whether all of a tree's nodes try the same columns. Then a node's histogram is its parent's
    /// less its sibling's.
    fn keeps_layout(&self) -> bool {
        !matches!(self.growth.tried, Tried::PerNode(_))
    }

    fn next(&self, buds: &mut Vec<Bud>) -> Option<Bud> {
        if self.growth.max_leaves.is_none() {
            return buds.pop();
        }
        let gain = |at: usize| buds[at].split.gain;
        let best = (0..buds.len()).max_by(|&a, &b| gain(a).total_cmp(&gain(b)))?;
        Some(buds.swap_remove(best))
    }

    /// Lays out up to `count` columns that are not among the first `start`. Returns their places.
    fn draw_columns(&mut self, start: usize, count: usize, rng: &mut Rng) -> Range<usize> {
        let drawn = start..self.order.len().min(start + count);
        for place in drawn.clone() {
            let other = rng.random_range(place as u32..self.order.len() as u32);
            self.order.swap(place, other as usize);
        }
        self.layout.arrange(self.columns, &self.order[drawn.clone()]);
        drawn
    }

    /// It is left to be filled, if the leaf is yet to draw its columns.
    fn histogram(&mut self, leaf: &Leaf) -> Histogram {
        let mut histogram = self.spare_histograms.pop().unwrap_or_default();
        if self.keeps_layout() {
            histogram.fill(
                &self.layout,
                self.columns,
                &self.order,
                &self.cases[leaf.cases.clone()],
            );
        }
        histogram
    }

    /// `None` for a leaf that is too deep or small to split, or whose cases all agree.
    fn as_parent(&self, leaf: &Leaf) -> Option<Parent> {
        let Growth { max_depth, min_split, min_weight, min_rows, lambda, .. } = self.growth;
        let (cases, weight) = (&self.cases[leaf.cases.clone()], f64::from(leaf.sums.weight()));
        let of_rows = (min_rows as f64 - 0.5) * weight / cases.len() as f64;
        let min_weight = (min_weight * self.unit).max(of_rows).max(1.0).ceil();
        let is_open = leaf.depth < max_depth
            && weight >= (min_split * self.unit).max(2.0 * min_weight)
            && !cases.iter().all(|case| case.sums.has_value_of(leaf.sums));
        // Beyond this, λ dwarfs every weight, and a score could overflow.
        let lambda = (lambda * self.unit).min(1e15) as f32;
        is_open.then_some(Parent { sums: leaf.sums, min_weight: min_weight as i32, lambda })
    }

    fn bud(
        &mut self,
        leaf: Leaf,
        parent: Option<Parent>,
        mut histogram: Histogram,
        rng: &mut Rng,
    ) -> Option<Bud> {
        let split = parent.and_then(|parent| match self.growth.tried {
            Tried::PerNode(count) => (0..self.order.len()).step_by(count).find_map(|start| {
                let drawn = self.draw_columns(start, count, rng);
                let (chosen, cases) = (&self.order[drawn], &self.cases[leaf.cases.clone()]);
                histogram.fill(&self.layout, self.columns, chosen, cases);
                parent.best_split(&histogram, &self.layout, self.columns, chosen)
            }),
            _ => parent.best_split(&histogram, &self.layout, self.columns, &self.order),
        });
        let Some(split) = split else {
            self.spare_histograms.push(histogram);
            return None;
        };
        Some(Bud { leaf, split, histogram })
    }

    /// The left child, which is to be node number `first`, and the right.
    fn divide(&mut self, leaf: &Leaf, split: Split, first: usize) -> [Leaf; 2] {
        let (Range { start, end }, bins) = (leaf.cases.clone(), &self.columns[split.column].bins);
        let goes_left = |case: Case| split.bins >> bins[case.row as usize] & 1 == 1;
        let depth = leaf.depth + 1;
        // The cases of the last level are not read again.
        let middle = if depth < self.growth.max_depth {
            start + partition(&mut self.cases[start..end], &mut self.spare_cases, goes_left)
        } else {
            start
        };
        [
            Leaf { node: first, depth, cases: start..middle, sums: split.left },
            Leaf { node: first + 1, depth, cases: middle..end, sums: leaf.sums - split.left },
        ]
    }
}
