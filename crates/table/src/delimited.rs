//! CSV and its relatives.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::{ReaderBuilder, StringRecord};
use unicode_normalization::UnicodeNormalization;

use crate::grid::{self, Line};
use crate::{Table, TableError};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// A text file's contents, in whatever encoding it was saved.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    // macOS can store “é” as two characters, which would make one level into two.
    if text.is_ascii() { text } else { text.nfc().collect() }
}

pub(crate) fn read(bytes: &[u8]) -> Result<Table, TableError> {
    let text = decode(bytes);
    if text.contains('\0') {
        return Err(TableError::NotText);
    }
    let separator = separator(&text);
    grid::table(|| lines(&text, separator), separator)
}

fn lines(text: &str, separator: u8) -> impl Iterator<Item = Line> {
    let mut builder = ReaderBuilder::new();
    let mut reader =
        builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // The parser's own line count is off for CR and CRLF files and after empty lines.
    let newline = if text.contains('\n') { '\n' } else { '\r' };
    let (mut number, mut record) = (1, StringRecord::new());
    let next = move || {
        let start = reader.position().byte() as usize;
        // Reading valid text from memory with any number of fields cannot fail.
        reader.read_record(&mut record).ok().filter(|&found| found)?;
        let raw = text.get(start..reader.position().byte() as usize)?;
        let content = raw.trim_start_matches(['\r', '\n']);
        let skipped = raw[..raw.len() - content.len()].matches(newline).count() as u64;
        let unclosed = start + raw.len() == text.len()
            && record.iter().next_back().is_some_and(|cell| cell.trim_end().contains(newline))
            && !raw.trim_end().ends_with('"');
        let line = Line { number: number + skipped, record: record.clone(), unclosed };
        number += raw.matches(newline).count() as u64;
        Some(line)
    };
    std::iter::from_fn(next)
}

/// The separator that splits the most rows into the same number of cells.
fn separator(text: &str) -> u8 {
    let regularity = |&separator: &u8| {
        let widths: Vec<usize> =
            grid::preview(lines(text, separator)).iter().map(|line| line.record.len()).collect();
        let agreeing =
            |width: usize| (widths.iter().filter(|&&other| other == width).count(), width);
        widths.iter().filter(|&&width| width > 1).map(|&width| agreeing(width)).max()
    };
    // Of equals the last wins, so a file with one column is comma-separated.
    SEPARATORS.into_iter().rev().max_by_key(regularity).unwrap_or(b',')
}
