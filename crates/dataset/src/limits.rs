//! How large a table may be, in any format. A file that is read in parts may have any number of rows.

use thiserror::Error;

/// Of a file that is read whole, and of what it holds once it is unpacked.
pub const MAX_FILE_MB: usize = 1000;
/// As in Excel.
const MAX_COLUMNS: usize = 16_384;
const MAX_ROWS: usize = 10_000_000;
const MAX_CELLS: usize = 100_000_000;

#[derive(Debug, Error, PartialEq)]
#[error("it has more than the limit of {limit} {what}: it reaches row {rows} and column {columns}")]
pub struct TooMany {
    pub limit: usize,
    pub what: &'static str,
    pub rows: usize,
    pub columns: usize,
}

pub fn check_shape(rows: usize, columns: usize) -> Result<(), TooMany> {
    let refuse = |limit, what| Err(TooMany { limit, what, rows, columns });
    if columns > MAX_COLUMNS {
        refuse(MAX_COLUMNS, "columns")
    } else if rows > MAX_ROWS {
        refuse(MAX_ROWS, "rows")
    } else if rows.saturating_mul(columns) > MAX_CELLS {
        refuse(MAX_CELLS, "cells, counting empty ones")
    } else {
        Ok(())
    }
}
