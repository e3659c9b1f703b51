//! CSV and its relatives.

mod plain;

use std::borrow::Cow;
use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::{Reader, ReaderBuilder, StringRecord};
use encoding_rs::{Encoding, UTF_8};
use unicode_normalization::UnicodeNormalization;

use crate::grid::{self, GridRow, Header};
use crate::numbers::readings;
use crate::{SecondRow, Table, TableError};

pub(crate) const MAX_ROW_MB: usize = 1;
const SEPARATORS: [u8; 4] = *b",;\t|";
/// The detector is slow from the first byte that is not ASCII, so it gets two blocks from there.
const DETECTED_BLOCK: u64 = 1 << 16;

/// A text file's contents, in whatever encoding it was saved.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // Names must match a table's, which are composed.
    let text = decoded(bytes);
    if text.is_ascii() { text } else { text.nfc().collect() }
}

fn decoded(bytes: &[u8]) -> Cow<'_, str> {
    encoding(bytes).unwrap_or(UTF_8).decode(bytes).0
}

pub(crate) fn encoding(mut source: impl Read) -> io::Result<&'static Encoding> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let (mut block, mut telling_blocks) = (Vec::new(), 0);
    while telling_blocks < 2 {
        block.clear();
        let is_end = source.by_ref().take(DETECTED_BLOCK).read_to_end(&mut block)? == 0;
        telling_blocks += u8::from(detector.feed(&block, is_end)) + 2 * u8::from(is_end);
    }
    // A table has few accented letters to go by, so Western European is the default.
    Ok(detector.guess(Some(b"fr"), Utf8Detection::Allow))
}

pub(crate) fn read(bytes: &[u8], second_row: Option<SecondRow>) -> Result<Table, TableError> {
    let text = decoded(bytes);
    let dialect = Dialect::of(&text)?;
    grid::table(|| dialect.lines(&text, 1, true), Lines::push_plain, dialect.separator, second_row)
}

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    pub separator: u8,
    newline: char,
}

impl Dialect {
    /// With the separator that splits the most rows into the same number of cells.
    pub fn of(text: &str) -> Result<Self, TableError> {
        if text.contains('\0') {
            return Err(TableError::NotText);
        }
        let newline = if text.contains('\n') { '\n' } else { '\r' };
        let regularity = |dialect: &Self| {
            let preview = Header::preview(dialect.lines(text, 1, true));
            let widths: Vec<usize> = preview.map(|line| line.record.len()).collect();
            let agreeing =
                |width: usize| (widths.iter().filter(|&&other| other == width).count(), width);
            widths.iter().filter(|&&width| width > 1).map(|&width| agreeing(width)).max()
        };
        // Of equals the last wins, so a file with one column is comma-separated.
        let all = SEPARATORS.map(|separator| Self { separator, newline });
        let best = all.into_iter().rev().max_by_key(regularity).unwrap_or(all[0]);
        let spaces = Self { separator: b' ', newline };
        Ok(if regularity(&best).is_none() && spaces.splits_evenly(text) { spaces } else { best })
    }

    /// Whether every row has the same number of cells, among them a number, as R's `write.table`
    /// gives with spaces. The header may lack a name for the first.
    fn splits_evenly(self, text: &str) -> bool {
        /// Fewer could be one value and its unit.
        const MIN_CELLS: usize = 3;
        let preview: Vec<GridRow> = Header::preview(self.lines(text, 1, true)).collect();
        let [header, rows @ ..] = &preview[..] else { return false };
        let width = rows.first().map_or(0, |row| row.record.len());
        let has_number = |row: &GridRow| row.record.iter().any(|cell| readings(cell).is_some());
        width >= MIN_CELLS
            && (width - 1..=width).contains(&header.record.len())
            && rows.iter().all(|row| row.record.len() == width)
            && rows.iter().any(has_number)
    }

    /// `text` starts on line `number`. Unless it ends the file, its last row may be cut short, and
    /// is left unread.
    pub fn lines(self, text: &str, number: u64, ends_file: bool) -> Lines<'_> {
        let (text, mut builder) = (text.trim_end_matches(['\r', '\n']), ReaderBuilder::new());
        builder.delimiter(self.separator).has_headers(false).flexible(true);
        let (reader, record) = (builder.from_reader(Cursor::default()), StringRecord::new());
        Lines { text, dialect: self, ends_file, reader, record, offset: 0, number }
    }
}

pub(crate) struct Lines<'a> {
    text: &'a str,
    dialect: Dialect,
    ends_file: bool,
    /// It is shown the text only as far as a row may reach.
    reader: Reader<Cursor<&'a [u8]>>,
    record: StringRecord,
    /// Where the unread text starts, and on which line. The parser's own line count is off for CR
    /// and CRLF files, and after empty lines.
    pub offset: usize,
    pub number: u64,
}

impl Iterator for Lines<'_> {
    type Item = GridRow;

    fn next(&mut self) -> Option<GridRow> {
        let (newline, reach) = (self.dialect.newline, self.offset + (MAX_ROW_MB << 20));
        *self.reader.get_mut().get_mut() = &self.text.as_bytes()[..reach.min(self.text.len())];
        // The text is valid, so reading can fail only where the limit cuts a character.
        let is_found = self.reader.read_record(&mut self.record).unwrap_or(true);
        let end = self.reader.position().byte() as usize;
        let rest = self.text.get(self.offset..)?;
        let skipped = &rest[..rest.len() - rest.trim_start_matches(['\r', '\n']).len()];
        let number = self.number + skipped.matches(newline).count() as u64;
        if end >= reach {
            let flaw = Some(TableError::LongRow(number));
            return Some(GridRow { number, record: StringRecord::from(vec!["?"]), flaw });
        }
        let is_last = end == self.text.len();
        let raw =
            self.text.get(self.offset..end).filter(|_| is_found && (self.ends_file || !is_last))?;
        let has_break = |cell: &str| cell.trim_end().contains(newline);
        let is_unclosed = is_last
            && self.record.iter().next_back().is_some_and(has_break)
            && !raw.trim_end().ends_with('"');
        self.offset = end;
        self.number += raw.matches(newline).count() as u64;
        let flaw = is_unclosed.then_some(TableError::OpenQuote(number));
        Some(GridRow { number, record: self.record.clone(), flaw })
    }
}
