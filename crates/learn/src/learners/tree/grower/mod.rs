//! Grows one tree on binned rows, from histograms.
//!
//! Each row has a gradient g and a weight h. A split gains Σ G² / (H + λ) over its sides, less the
//! node's own. With g = weight × outcome and λ = 0, that is half the fall in weighted Gini impurity
//! (Breiman et al., 1984). With the slope and curvature of a loss, it is the gain of Chen and
//! Guestrin (KDD 2016). A category's levels are split in the order of their values, which finds
//! the best subset.
//!
//! Unlike scikit-learn's trees, these cut only between bins, and make no split that gains nothing.

mod draw;
mod grow;
mod histogram;
mod split;
mod sums;

use crate::data::Sample;
use crate::data::bins::Column;
pub use draw::Draw;
pub use grow::{Grower, Growth, Tried};
pub use sums::Target;

/// The root is first.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree(pub Vec<Node>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node {
    Leaf(f32),
    /// A row goes to `left` if its bin's bit is set in `bins`, and otherwise to the node after that.
    Split {
        column: u32,
        bins: u64,
        left: u32,
        /// In a unit of the tree's own.
        gain: f32,
    },
}

impl Tree {
    /// Gives each leaf the value that `revalue` makes of its present one and of the rows in it.
    pub fn revalue(
        &mut self,
        columns: &[&Column],
        row_count: usize,
        mut revalue: impl FnMut(f32, &[u32]) -> f32,
    ) {
        let (mut rows, mut spare): (Vec<u32>, _) = ((0..row_count as u32).collect(), Vec::new());
        let mut open = vec![(0, &mut rows[..])];
        while let Some((node, rows)) = open.pop() {
            match &mut self.0[node] {
                Node::Leaf(value) => *value = revalue(*value, rows),
                &mut Node::Split { column, bins: left_bins, left, .. } => {
                    let bins = &columns[column as usize].bins;
                    let goes_left = |row: u32| left_bins >> bins[row as usize] & 1 == 1;
                    let middle = partition(rows, &mut spare, goes_left);
                    let (lower, upper) = rows.split_at_mut(middle);
                    open.extend([(left as usize + 1, upper), (left as usize, lower)]);
                }
            }
        }
    }
}

/// What a tree is given to learn risks by Gini impurity.
pub fn outcomes(sample: Sample) -> Vec<Target> {
    let target = |&row: &usize| {
        let weight = sample.weight(row);
        Target { row: row as u32, gradient: f64::from(sample.events[row]) * weight, weight }
    };
    sample.rows.iter().map(target).collect()
}

/// Moves the items that go left to the front, and counts them. Each side keeps its order, so rows
/// are still read from memory in order. It has no branch for a processor to mispredict.
fn partition<T: Copy + Default>(
    items: &mut [T],
    spare: &mut Vec<T>,
    goes_left: impl Fn(T) -> bool,
) -> usize {
    spare.resize(items.len().max(spare.len()), T::default());
    let (spare, mut left) = (&mut spare[..items.len()], 0);
    for index in 0..items.len() {
        let item = items[index];
        (items[left], spare[index - left]) = (item, item);
        left += usize::from(goes_left(item));
    }
    let right = &mut items[left..];
    right.copy_from_slice(&spare[..right.len()]);
    left
}
