//! Seeded random numbers. Each job has its own stream, so no result depends on scheduling.

pub use rand::RngExt;
use rand::SeedableRng;
pub use rand::seq::SliceRandom;

use super::normal_quantile;

pub type Rng = rand_chacha::ChaCha8Rng;

/// The independent generator number `stream` of `seed`.
pub fn seeded(seed: u64, stream: usize) -> Rng {
    let mut rng = Rng::seed_from_u64(seed);
    rng.set_stream(stream as u64);
    rng
}

pub fn normal(rng: &mut Rng) -> f64 {
    normal_quantile(rng.sample(rand::distr::Open01))
}

/// The rows without and with the event, each in random order: the start of a stratified split.
pub fn shuffled_classes(events: &[bool], rng: &mut Rng) -> [Vec<usize>; 2] {
    [false, true].map(|class| {
        let mut rows: Vec<usize> = (0..events.len()).filter(|&row| events[row] == class).collect();
        rows.shuffle(rng);
        rows
    })
}

/// Marks `share` of each class as held out: at least one row of it, and never the last.
pub fn hold_out(events: &[bool], share: f64, rng: &mut Rng) -> Vec<bool> {
    let mut held = vec![false; events.len()];
    for rows in shuffled_classes(events, rng) {
        let count = ((rows.len() as f64 * share).round() as usize).max(1);
        for &row in &rows[..count.min(rows.len().saturating_sub(1))] {
            held[row] = true;
        }
    }
    held
}
