//! A sum of terms or leaves, as a function of the coalition S against a background row.
//!
//! It is a sum of path terms, each worth a value when S holds all of some `present` inputs and none of
//! some `absent` ones. With p and a of those, a path term's Shapley values are known: each present
//! input gets (p - 1)! a! / (p + a)! of the value, and each absent one loses p! (a - 1)! / (p + a)!.

use std::sync::LazyLock;

use crate::engine::coalitions::Coalitions;
use crate::predictor::trees::MAX_DEPTH;

/// A set of background rows, a bit each.
pub(super) type RowSet = u64;

/// Neither list is longer than [`MAX_DEPTH`].
#[derive(Default)]
pub(super) struct Path {
    pub present: Vec<usize>,
    pub absent: Vec<usize>,
}

/// The positions of a word's ones.
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        position
    })
}

/// A function that adds a path term's Shapley values to `totals`.
pub(super) fn sharing(totals: &mut [f64]) -> impl FnMut(&Path, f64) {
    const SIZES: usize = MAX_DEPTH + 1;
    /// (p - 1)! a! / (p + a)!, by a and then p.
    static SHARES: LazyLock<Vec<f64>> = LazyLock::new(|| {
        let mut shares = vec![0.0; SIZES * SIZES];
        for at in (0..shares.len()).filter(|at| at % SIZES > 0) {
            let (a, p) = ((at / SIZES) as f64, (at % SIZES) as f64);
            shares[at] = if at < SIZES { 1.0 / p } else { shares[at - SIZES] * a / (p + a) };
        }
        shares
    });
    let shares = &SHARES[..];
    move |Path { present, absent }, value| {
        let gain = value * shares[absent.len() * SIZES + present.len()];
        let loss = value * shares[present.len() * SIZES + absent.len()];
        present.iter().for_each(|&input| totals[input] += gain);
        absent.iter().for_each(|&input| totals[input] -= loss);
    }
}

/// Visits the path terms of a term that can tell `patient` from `row` only by the `differing` inputs.
/// `row` is changed along the way, and put back.
pub(super) fn of_term(
    score: &dyn Fn(&[f64]) -> f64,
    differing: &[usize],
    (patient, row): (&[f64], &mut [f64]),
    path: &mut Path,
    visit: &mut dyn FnMut(&Path, f64),
) {
    let Some((&input, rest)) = differing.split_first() else { return visit(path, score(row)) };
    let own = std::mem::replace(&mut row[input], patient[input]);
    path.present.push(input);
    of_term(score, rest, (patient, row), path, visit);
    path.present.pop();
    row[input] = own;
    path.absent.push(input);
    of_term(score, rest, (patient, row), path, visit);
    path.absent.pop();
}

/// Path terms kept for later.
pub(super) struct PathTerms {
    path_terms: Vec<PathTerm>,
    /// Each path term's present inputs, then its absent ones.
    inputs: Vec<u16>,
    /// For each input, the rows against which some path term depends on it.
    pub matters: Vec<RowSet>,
}

struct PathTerm {
    rows: RowSet,
    value: f64,
    start: usize,
    counts: [u16; 2],
}

impl PathTerms {
    pub fn new(input_count: usize) -> Self {
        Self { path_terms: Vec::new(), inputs: Vec::new(), matters: vec![0; input_count] }
    }

    pub fn push(&mut self, rows: RowSet, Path { present, absent }: &Path, value: f64) {
        let counts = [present.len() as u16, absent.len() as u16];
        self.path_terms.push(PathTerm { rows, value, start: self.inputs.len(), counts });
        for &input in present.iter().chain(absent) {
            self.inputs.push(input as u16);
            self.matters[input] |= rows;
        }
    }

    fn against(&self, row: usize) -> impl Iterator<Item = (&[u16], &[u16], f64)> {
        self.path_terms.iter().filter(move |term| term.rows >> row & 1 == 1).map(|term| {
            let (present, rest) = self.inputs[term.start..].split_at(term.counts[0].into());
            (present, &rest[..term.counts[1].into()], term.value)
        })
    }

    /// The sum for every coalition of `players`, by bit mask. The path terms are multiplied out into
    /// Möbius coefficients, and a coalition's sum is that of its subsets' coefficients.
    pub fn sum_all(&self, row: usize, players: &[usize]) -> Vec<f64> {
        let mut bits = vec![0_usize; self.matters.len()];
        players.iter().enumerate().for_each(|(bit, &input)| bits[input] = 1 << bit);
        let mask = |inputs: &[u16]| inputs.iter().map(|&i| bits[usize::from(i)]).sum::<usize>();
        let mut sums = vec![0.0; 1 << players.len()];
        for (present, absent, mut value) in self.against(row) {
            // In Gray-code order, each subset of the absent has the opposite sign to the last.
            let mut subset = mask(present);
            sums[subset] += value;
            for step in 1..1_usize << absent.len() {
                subset ^= bits[usize::from(absent[step.trailing_zeros() as usize])];
                value = -value;
                sums[subset] += value;
            }
        }
        for half in (0..players.len()).map(|bit| 1 << bit) {
            for pair in sums.chunks_exact_mut(2 * half) {
                let (without, with) = pair.split_at_mut(half);
                with.iter_mut().zip(without).for_each(|(with, without)| *with += *without);
            }
        }
        sums
    }

    /// The sum for each of `coalitions`, which are tested 64 at a time.
    pub fn sum_some(&self, row: usize, coalitions: &Coalitions) -> Vec<f64> {
        let words = coalitions.count().div_ceil(64);
        let (mut sums, mut counted) = (vec![[0.0; 64]; words], vec![0; words]);
        for (present, absent, value) in self.against(row) {
            counted.fill(u64::MAX);
            for (inputs, flip) in [(present, 0), (absent, u64::MAX)] {
                for holding in inputs.iter().map(|&input| coalitions.holding(input.into())) {
                    counted.iter_mut().zip(holding).for_each(|(word, held)| *word &= held ^ flip);
                }
            }
            for (sums, &word) in sums.iter_mut().zip(&counted) {
                ones(word).for_each(|coalition| sums[coalition] += value);
            }
        }
        sums.as_flattened()[..coalitions.count()].to_vec()
    }
}
