//! The two doubts in the headline's range, each alone.

use leptos::prelude::*;
use riskglass_core::{Assessment, Range};

use super::Outcome;
use super::risk::assessed;
use crate::session::session;
use crate::ui::dynamic;
use crate::words;

/// Nothing for a model whose range covers the blanks only.
pub fn doubts(result: Outcome) -> AnyView {
    let threshold = session().threshold;
    dynamic(move || {
        let (Assessment { range, cohort_range, .. }, blanks) = assessed(result)?;
        let line = |name: &'static str, range: Range, text: String| {
            view! {
                <li>
                    <span>{name}</span>" "<strong>{text}</strong>
                    <span class="meter" aria-hidden="true">
                        <span style:margin-left=format!("{}%", 100.0 * range.low) style:width=format!("{}%", 100.0 * (range.high - range.low))></span>
                    </span>
                </li>
            }
        };
        let in_words = |range| words::range(range, threshold.get());
        let of_blanks = if blanks == 0 { "none".into() } else { in_words(range) };
        let lines = (
            line("Uncertainty from missing values", range, of_blanks),
            line("Uncertainty from the sample size", cohort_range?, in_words(cohort_range?)),
        );
        Some(
            view! { <ul class="doubts" aria-label="Where the range comes from">{lines}</ul> }
                .into_any(),
        )
    })
}
