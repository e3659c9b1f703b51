//! CSV and its relatives: finds the separator and the header, and sets aside what is empty.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::{ReaderBuilder, StringRecord};
use riskglass_core::number::Readings;
use unicode_normalization::UnicodeNormalization;

use crate::{Records, Table, TableError};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Rows looked at to find the separator and the header.
const PREVIEW: usize = 50;
/// How ZIP archives, and so XLSX and ODS, and legacy Excel files begin.
const WORKBOOK_SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"\xD0\xCF\x11\xE0"];

/// A text file's contents, in whatever encoding it was saved.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    // macOS can store “é” as two characters, which would make one level into two.
    if text.is_ascii() { text } else { text.nfc().collect() }
}

impl Table {
    pub fn read(bytes: &[u8]) -> Result<Self, TableError> {
        if WORKBOOK_SIGNATURES.iter().any(|signature| bytes.starts_with(signature)) {
            return Err(TableError::Workbook);
        }
        let text = decode(bytes);
        if text.contains('\0') {
            return Err(TableError::NotText);
        }
        let separator = separator(&text);
        let preview: Vec<Line> = preview(&text, separator);
        let header = &preview[header_index(&preview).ok_or(TableError::Empty)?];
        if header.cells().all(|cell| cell.is_empty() || Readings::of(cell).is_some()) {
            return Err(TableError::NoHeader(header.number));
        }
        let records = records(
            header,
            lines(&text, separator).skip_while(|line| line.number <= header.number),
        )?;

        let has_values =
            |field| (0..records.lines.len()).any(|row| !records.cell(row, field).is_empty());
        let name = |(field, name): (usize, &str)| match name {
            "" => has_values(field).then(|| (field, format!("column {}", field + 1))),
            name => Some((field, name.to_owned())),
        };
        let rows = (0..records.lines.len())
            .filter(|&row| (0..records.width).any(|field| !records.cell(row, field).is_empty()))
            .collect();
        let (fields, names) = header.cells().enumerate().filter_map(name).unzip();
        Ok(Self { names, records, rows, fields, separator })
    }
}

struct Line {
    number: u64,
    record: StringRecord,
    /// Whether it runs to the end of the file inside quotation marks.
    unclosed: bool,
}

impl Line {
    fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(|cell| {
            // A space after the separator hides quotation marks from the parser.
            let padded_quote =
                cell.starts_with(' ').then(|| cell.trim().strip_prefix('"')?.strip_suffix('"'));
            padded_quote.flatten().unwrap_or(cell).trim()
        })
    }

    fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that holds something.
    fn extent(&self) -> usize {
        self.cells()
            .enumerate()
            .filter(|(_, cell)| !cell.is_empty())
            .last()
            .map_or(0, |(field, _)| field + 1)
    }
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

/// The first lines that hold something.
fn preview(text: &str, separator: u8) -> Vec<Line> {
    lines(text, separator).filter(|line| line.filled() > 0).take(PREVIEW).collect()
}

/// The separator that splits the most rows into the same number of cells.
fn separator(text: &str) -> u8 {
    let regularity = |&separator: &u8| {
        let widths: Vec<usize> =
            preview(text, separator).iter().map(|line| line.record.len()).collect();
        let agreeing =
            |width: usize| (widths.iter().filter(|&&other| other == width).count(), width);
        widths.iter().filter(|&&width| width > 1).map(|&width| agreeing(width)).max()
    };
    // Of equals the last wins, so a file with one column is comma-separated.
    SEPARATORS.into_iter().rev().max_by_key(regularity).unwrap_or(b',')
}

/// Passes over titles, notes and `sep=` lines: they are much shorter than the table's rows, or
/// shorter than a row of names that follows.
fn header_index(preview: &[Line]) -> Option<usize> {
    let widest = preview.iter().map(Line::filled).max()?;
    let is_words = |line: &Line| line.cells().all(|cell| Readings::of(cell).is_none());
    let is_title = |index: usize| {
        let (line, next) = (&preview[index], preview.get(index + 1));
        2 * line.filled() <= widest && line.extent() < widest
            || next.is_some_and(|next| next.extent() > line.extent() && is_words(next))
    };
    (0..preview.len()).find(|&index| !is_title(index))
}

fn records(header: &Line, lines: impl Iterator<Item = Line>) -> Result<Records, TableError> {
    let (named, width) = (header.extent(), header.record.len());
    let mut records = Records { width, ..Records::default() };
    for line in lines {
        let found = line.record.len();
        if line.unclosed {
            return Err(TableError::OpenQuote(line.number));
        }
        if found < named && line.filled() == 0 {
            continue;
        }
        if found < named || (found > width && line.extent() > width) {
            return Err(TableError::Ragged { line: line.number, found, expected: named });
        }
        for cell in line.cells().chain(std::iter::repeat("")).take(width) {
            records.text.push_str(cell);
            records.ends.push(records.text.len());
        }
        records.lines.push(line.number);
    }
    if records.lines.is_empty() { Err(TableError::NoRows) } else { Ok(records) }
}
