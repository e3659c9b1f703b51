//! A quick way through the rows that need no parser, which are nearly all of a large file.
//!
//! A plain row has a cell for each name, no separator or line break between quotation marks, and
//! no likeness to a note. Any other row is left to the `csv` crate.

use csv::Position;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use riskglass_dataset::limits::check_shape;

use super::{Lines, MAX_ROW_MB};
use crate::grid::{cleaned, is_clean};
use crate::records::Records;

/// Bytes that are searched at once.
const CHUNK: usize = 64;
/// A browser can put a function's optimised code to use only at its next call.
const ROWS_PER_CALL: usize = 500;

impl Lines<'_> {
    /// Adds some of the plain rows that come next. At least one row must have been read.
    #[inline(never)]
    pub fn push_plain(&mut self, records: &mut Records) {
        let mut ends = Vec::new();
        dispatch!(Level::new(), simd => for _ in 0..ROWS_PER_CALL {
            if self.push_row(simd, records, &mut ends).is_none() {
                break;
            }
        });
        let mut position = Position::new();
        position.set_byte(self.offset as u64);
        self.reader.seek(position).expect("a cursor can go anywhere");
    }

    /// `ends` is only room to work in.
    #[inline(always)]
    fn push_row<S: Simd>(
        &mut self,
        simd: S,
        records: &mut Records,
        ends: &mut Vec<usize>,
    ) -> Option<()> {
        let unread = &self.text[self.offset..];
        let breaks = unread.bytes().take_while(|byte| matches!(byte, b'\r' | b'\n'));
        let (mut skipped, mut number) = (0, self.number);
        for byte in breaks {
            skipped += 1;
            number += u64::from(char::from(byte) == self.dialect.newline);
        }
        let rest = &unread[skipped..];
        let quotes = find_ends(simd, rest.as_bytes(), self.dialect.separator, ends)?;
        let line = &rest[..*ends.last()?];

        // A note has nothing after its first cell.
        let has_more = line.bytes().skip(ends[0]).any(|byte| byte.is_ascii_alphanumeric());
        let is_plain = ends.len() == records.width()
            && (has_more || ends.len() == 1)
            && (quotes == 0 || quotes == 2 * cells(line, ends).filter_map(unquoted).count())
            && check_shape(records.lines.len() + 1, ends.len()).is_ok();
        is_plain.then_some(())?;

        if line.is_ascii() {
            let mut start = 0;
            for (texts, &end) in records.add_row(number).zip(&*ends) {
                let cell = &line[start..end];
                if is_clean(cell) {
                    texts.push_start_of(&rest[start..], cell.len());
                } else {
                    texts.push(content(cell));
                }
                start = end + 1;
            }
        } else {
            records.push(number, cells(line, ends).map(content), false);
        }
        (self.offset, self.number) = (self.offset + skipped + line.len(), number);
        Some(())
    }
}

/// Finds where each cell of the first line ends, and counts that line's quotation marks. `None` if
/// the line is too long, or ends within the last few bytes.
#[inline(always)]
fn find_ends<S: Simd>(
    simd: S,
    bytes: &[u8],
    separator: u8,
    ends: &mut Vec<usize>,
) -> Option<usize> {
    ends.clear();
    let mut quotes = 0;
    for (index, chunk) in
        bytes.as_chunks::<CHUNK>().0.iter().take((MAX_ROW_MB << 20) / CHUNK).enumerate()
    {
        let chunk = u8x64::from_slice(simd, chunk);
        let breaks = (chunk.simd_eq(b'\n') | chunk.simd_eq(b'\r')).to_bitmask();
        // The bits up to and including the first break, or all of them.
        let in_line = breaks ^ breaks.wrapping_sub(1);
        quotes += (chunk.simd_eq(b'"').to_bitmask() & in_line).count_ones() as usize;
        let mut marks = (chunk.simd_eq(separator).to_bitmask() | breaks) & in_line;
        ends.extend((0..marks.count_ones()).map(|_| {
            let end = index * CHUNK + marks.trailing_zeros() as usize;
            marks &= marks.wrapping_sub(1);
            end
        }));
        if breaks != 0 {
            return Some(quotes);
        }
    }
    None
}

fn cells<'a>(line: &'a str, ends: &[usize]) -> impl Iterator<Item = &'a str> {
    let mut start = 0;
    ends.iter().map(move |&end| &line[std::mem::replace(&mut start, end + 1)..end])
}

#[inline(always)]
fn unquoted(cell: &str) -> Option<&str> {
    cell.strip_circumfix('"', '"')
}

fn content(cell: &str) -> &str {
    cleaned(unquoted(cell).unwrap_or(cell))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::Dialect;
    use super::*;
    use crate::{SecondRow, Table, TableError, grid};

    fn contents(table: Result<Table, TableError>) -> Result<String, TableError> {
        let table = table?;
        let lines: Vec<u64> = (0..table.row_count()).map(|row| table.line(row)).collect();
        Ok(format!("{:?}", (table.to_rows(), lines, table.warnings())))
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]

        #[test]
        fn plain_rows_are_read_as_the_parser_reads_them(
            rows in "(((1\\.5|a long word of many letters|| 7 |\"b\"|\"\"|\"c,d\"|'=1|e\u{301}|x = y|\" f\"| \"g\"|h\"\"|\"i\"\"j\"|\"k\nl\"),){2}(2|m|| |\"n\")(\n|\n|\r\n|\n\n|\r)){20,40}([a,\"\n]{0,9})?",
        ) {
            let (text, dialect) = (format!("a,b,c\n{rows}"), Dialect { separator: b',', newline: '\n' });
            let lines = || dialect.lines(&text, 1, true);
            let quick = grid::table(lines, Lines::push_plain, b',', Some(SecondRow::Data));
            let parsed = grid::table(lines, |_, _| {}, b',', Some(SecondRow::Data));
            prop_assert_eq!(contents(quick), contents(parsed));
        }
    }
}
