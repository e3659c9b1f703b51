//! Stores the scores of an EBM's term without loss, in the smaller of two forms.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Scores that are multiples of this take about a byte each in a file, instead of nine.
pub const SCORE_STEP: f64 = 1.0 / 256.0;

#[derive(Serialize, Deserialize)]
enum Stored<'a> {
    /// Each score less the one before, in units of `SCORE_STEP`.
    Steps(Vec<i32>),
    Exact(Cow<'a, [f64]>),
}

pub fn serialize<S: Serializer>(scores: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    let mut previous = 0;
    let step = |&score: &f64| {
        let steps = i32::from((score / SCORE_STEP) as i16);
        (f64::from(steps) * SCORE_STEP == score)
            .then(|| steps - std::mem::replace(&mut previous, steps))
    };
    let steps: Option<Vec<i32>> = scores.iter().map(step).collect();
    steps.map_or(Stored::Exact(scores.into()), Stored::Steps).serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<[f64]>, D::Error> {
    let mut score = 0.0;
    let next = |step: i32| {
        score += f64::from(step) * SCORE_STEP;
        score
    };
    Ok(match Stored::deserialize(deserializer)? {
        Stored::Steps(steps) => steps.into_iter().map(next).collect(),
        Stored::Exact(scores) => scores.into(),
    })
}
