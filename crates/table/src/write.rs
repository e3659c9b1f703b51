//! Cells on their way to a spreadsheet.

use std::borrow::Cow;

use riskglass_core::number::Readings;

use crate::is_blank;

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
pub fn inert(cell: &str) -> Cow<'_, str> {
    let runs = cell.trim_start().starts_with(['=', '+', '-', '@'])
        && !is_blank(cell)
        && Readings::of(cell).is_none();
    if runs { format!("'{cell}").into() } else { cell.into() }
}
