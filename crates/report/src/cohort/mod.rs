//! What exploring a cohort finds, as titled tables and charts. The page and the CLI show the same.

mod baseline;
mod blanks;
mod survival;
mod votes;

use riskglass_core::model::card::Flow;

use crate::Finding;
use crate::finding::{headings, p_value};
pub use baseline::baseline;
pub use blanks::blanks;
pub use survival::survival;
pub use votes::votes;

pub fn flow(flow: &Flow) -> Finding {
    let note = if flow.left_out.is_empty() {
        "No row was left out."
    } else {
        "A row is counted at the first step that leaves it out."
    };
    Finding::chart("Who is included", note, flow.clone())
}
