//! Goes on sampling an explanation that is not exact, for as long as the patient stays the same.

use leptos::prelude::*;
use riskglass_core::Explanation;
use riskglass_worker::Refine;

use super::Outcome;
use crate::session::session;

/// This many rounds leave a quarter of the first one's error.
const ROUNDS: usize = 16;

pub fn is_unfinished(explanation: &Explanation) -> bool {
    (1..ROUNDS).contains(&explanation.rounds)
}

/// Each round is a question of its own, so a keystroke waits for at most one.
pub fn keep_refining(result: Outcome) {
    let next = session().engine.watch(move || {
        let next = result.with(|asked, (_, so_far)| {
            is_unfinished(so_far).then(|| Refine { asked: asked.clone(), so_far: so_far.clone() })
        });
        next.flatten().filter(|_| !result.is_outdated())
    });
    Effect::new(move || {
        let Some((question, refined)) = next.with(|asked, it| (asked.clone(), it.clone())) else {
            return;
        };
        result.amend(|asked, (assessment, current)| {
            (*asked == question.asked && *current == question.so_far)
                .then_some((*assessment, refined))
        });
    });
}
