//! A text table that is too large to hold, as a series of tables.
//!
//! The file is read twice. The first time finds any faulty row, and what must be known of whole
//! columns, so that each cell is then read as it would be in one table.

use std::io::{Read, Seek};

use encoding_rs::{Decoder, Encoding};

use crate::delimited::{Dialect, Lines, encoding};
use crate::grid::Header;
use crate::records::{Records, Survey};
use crate::{SecondRow, Table, TableError};

/// Yields the parts in order.
pub struct TableParts<R> {
    source: R,
    encoding: &'static Encoding,
    /// In bytes. The parts are of one size, so that the last has rows to judge a summary by.
    size: u64,
    second_row: Option<SecondRow>,
    layout: Option<(Dialect, Header)>,
    surveys: Vec<Survey>,
    /// Up to the last that has a value.
    count: usize,
    rows: usize,
    place: Place,
}

/// How far one reading of the file has come.
struct Place {
    decoder: Decoder,
    /// What has been decoded and not yet read, and the line on which it starts.
    text: String,
    line: u64,
    parts: usize,
    is_end: bool,
}

impl Place {
    fn start(encoding: &'static Encoding) -> Self {
        let decoder = encoding.new_decoder();
        Self { decoder, text: String::new(), line: 1, parts: 0, is_end: false }
    }
}

impl<R: Read + Seek> TableParts<R> {
    /// A part is at most `size` bytes of the file. The first must hold the header.
    pub fn new(
        mut source: R,
        size: u64,
        second_row: Option<SecondRow>,
    ) -> Result<Self, TableError> {
        let length = source.seek(std::io::SeekFrom::End(0))? + 1;
        source.rewind()?;
        let encoding = encoding(&mut source)?;
        source.rewind()?;
        let mut parts = Self {
            source,
            encoding,
            size: length.div_ceil(length.div_ceil(size)),
            second_row,
            layout: None,
            surveys: Vec::new(),
            count: 0,
            rows: 0,
            place: Place::start(encoding),
        };
        while !parts.place.is_end {
            let records = parts.read()?.0;
            parts.surveys.resize(records.width(), Survey::default());
            for (field, survey) in parts.surveys.iter_mut().enumerate() {
                *survey = survey.and(records.survey(field));
            }
            let rows = records.rows_with_values().count();
            parts.rows += rows;
            if rows > 0 {
                parts.count = parts.place.parts;
            }
        }
        parts.source.rewind()?;
        parts.place = Place::start(parts.encoding);
        if parts.rows == 0 { Err(TableError::NoRows) } else { Ok(parts) }
    }

    /// The rows that have a value, in all parts.
    pub fn row_count(&self) -> usize {
        self.rows
    }

    fn read(&mut self) -> Result<(Records, &(Dialect, Header)), TableError> {
        let (place, mut bytes) = (&mut self.place, Vec::with_capacity(self.size as usize));
        let length = self.source.by_ref().take(self.size).read_to_end(&mut bytes)?;
        place.is_end = (length as u64) < self.size;
        let most = place.decoder.max_utf8_buffer_length(length).unwrap_or_default();
        place.text.reserve_exact(most);
        let _ = place.decoder.decode_to_string(&bytes, &mut place.text, place.is_end);
        drop(bytes);

        let layout = match &mut self.layout {
            Some(layout) => layout,
            unknown => {
                let dialect = Dialect::of(&place.text)?;
                unknown.insert((
                    dialect,
                    Header::find(dialect.lines(&place.text, 1, place.is_end), self.second_row)?,
                ))
            }
        };
        let mut lines = layout.0.lines(&place.text, place.line, place.is_end);
        let mut records = layout.1.records(&mut lines, Lines::push_plain, place.is_end)?;
        let offset = lines.offset;
        place.line = lines.number;
        place.text.drain(..offset);
        place.parts += 1;
        (records.starts_file, records.ends_file) = (place.parts == 1, place.parts == self.count);
        Ok((records, layout))
    }
}

impl<R: Read + Seek> Iterator for TableParts<R> {
    type Item = Result<Table, TableError>;

    fn next(&mut self) -> Option<Self::Item> {
        let surveys =
            (self.place.parts < self.count && !self.place.is_end).then(|| self.surveys.clone())?;
        Some(self.read().map(|(mut records, (dialect, header))| {
            records.set_surveys(&surveys);
            header.table(records, dialect.separator)
        }))
    }
}
