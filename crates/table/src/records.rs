//! A file's cells, kept by column, since that is how most work goes through them.

use std::sync::OnceLock;

use unicode_normalization::UnicodeNormalization;

use crate::is_blank;
use crate::numbers::readings_with_unit;

pub(crate) struct Records {
    columns: Vec<Cells>,
    /// The line of the file on which each row starts.
    pub lines: Vec<u64>,
    /// Both are true unless the file is read in parts.
    pub starts_file: bool,
    pub ends_file: bool,
}

#[derive(Default)]
pub(crate) struct Cells {
    text: String,
    /// Where each cell ends in `text`, which the limit on a file's size keeps under 4 GB.
    ends: Vec<u32>,
    survey: OnceLock<Survey>,
}

/// What reading one cell can need to know of its whole column.
#[derive(Clone, Copy, Default)]
pub(crate) struct Survey {
    /// Whether some cell can only be read with a decimal point.
    pub points: bool,
    pub commas: bool,
    pub has_value: bool,
    /// Whether some cell is a result such as `+`, `+/-` or `2+`.
    pub has_plus: bool,
}

impl Survey {
    pub fn and(self, other: Self) -> Self {
        Self {
            points: self.points | other.points,
            commas: self.commas | other.commas,
            has_value: self.has_value | other.has_value,
            has_plus: self.has_plus | other.has_plus,
        }
    }
}

impl Cells {
    #[inline(always)]
    pub fn get(&self, row: usize) -> &str {
        let start = row.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        self.text.get(start as usize..self.ends[row] as usize).unwrap_or_default()
    }
}

impl Records {
    pub fn new(width: usize) -> Self {
        let columns = std::iter::repeat_with(Cells::default).take(width).collect();
        Self { columns, lines: Vec::new(), starts_file: true, ends_file: true }
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// `is_ascii` saves time where it is known.
    pub fn push<'a>(
        &mut self,
        line: u64,
        mut cells: impl Iterator<Item = &'a str>,
        is_ascii: bool,
    ) {
        for Cells { text, ends, .. } in &mut self.columns {
            match cells.next().unwrap_or_default() {
                cell if is_ascii || cell.is_ascii() => text.push_str(cell),
                // macOS can store “é” as two characters, which would make one level into two.
                cell => text.extend(cell.nfc()),
            }
            ends.push(text.len() as u32);
        }
        self.lines.push(line);
    }

    #[inline(always)]
    pub fn cell(&self, row: usize, field: usize) -> &str {
        self.columns[field].get(row)
    }

    pub fn column(&self, field: usize) -> &Cells {
        &self.columns[field]
    }

    /// Dashes under the header are a row of units that has none to give.
    pub fn has_value(&self, row: usize, field: usize) -> bool {
        match self.cell(row, field) {
            cell if row == 0 && self.starts_file => !is_blank(cell),
            cell => !cell.is_empty(),
        }
    }

    pub fn rows_with_values(&self) -> impl Iterator<Item = usize> {
        (0..self.lines.len())
            .filter(|&row| (0..self.width()).any(|field| self.has_value(row, field)))
    }

    pub fn survey(&self, field: usize) -> Survey {
        *self.columns[field].survey.get_or_init(|| {
            let mut rows = 0..self.lines.len();
            let mut survey = Survey::default();
            for both in rows.clone().filter_map(|row| readings_with_unit(self.cell(row, field))) {
                survey.points |= both.comma.is_none();
                survey.commas |= both.point.is_none();
            }
            survey.has_plus = rows.clone().any(|row| is_plus(self.cell(row, field)));
            Survey { has_value: rows.any(|row| self.has_value(row, field)), ..survey }
        })
    }

    /// For a part of a file, which takes those of the whole.
    pub fn set_surveys(&mut self, surveys: &[Survey]) {
        self.columns.iter_mut().zip(surveys).for_each(|(cells, &its)| cells.survey = its.into());
    }
}

fn is_plus(cell: &str) -> bool {
    cell.contains(['+', '±']) && cell.trim_matches(['+', '±', '/', '-']).len() <= 1
}
