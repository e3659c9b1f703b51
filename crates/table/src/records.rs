//! A file's cells, kept by column, since that is how most work goes through them.

use std::sync::OnceLock;

use riskglass_core::BLANK;
use riskglass_core::text::Readings;
use riskglass_dataset::Texts;
use unicode_normalization::UnicodeNormalization;

use crate::is_blank;
use crate::numbers::{readings_with_unit, write_number};

pub(crate) struct Records {
    columns: Vec<Cells>,
    /// The line of the file on which each row starts.
    pub lines: Vec<u64>,
    /// The lines of the notes under the table, which are not among the rows.
    pub notes: Vec<u64>,
    /// Both are true unless the file is read in parts.
    pub starts_file: bool,
    pub ends_file: bool,
}

#[derive(Default)]
pub(crate) struct Cells {
    texts: Texts,
    /// For a file that stores numbers as such. They are written as text only if that is asked for.
    stored_numbers: Option<(Vec<f64>, OnceLock<Texts>)>,
    survey: OnceLock<Survey>,
    parsed: OnceLock<Option<Parsed>>,
}

/// A column of text in which every cell is a blank or a number with nothing around it.
pub(crate) struct Parsed {
    /// By row. Where a cell has two readings, as `1,250` does, its mark is taken to be decimal.
    pub numbers: Vec<f64>,
    /// Whether that was done with a point, and with a comma.
    pub assumes_decimal: [bool; 2],
    marks: Survey,
}

impl Parsed {
    #[inline(never)]
    fn of(texts: &Texts, rows: usize) -> Option<Self> {
        let (mut numbers, mut assumes_decimal) = (Vec::with_capacity(rows), [false; 2]);
        let mut marks = Survey::default();
        for cell in texts.cells().take(rows) {
            let both = match Readings::of_plain(cell) {
                Some(both) => both,
                None if is_blank(cell) => Readings { point: Some(BLANK), comma: Some(BLANK) },
                None => Readings::of(cell).filter(|_| !is_plus(cell))?,
            };

            numbers.push(match (both.point, both.comma) {
                (Some(point), Some(comma)) => {
                    assumes_decimal[0] |= point.abs() < comma.abs();
                    assumes_decimal[1] |= comma.abs() < point.abs();
                    if point.abs() < comma.abs() { point } else { comma }
                }
                (point, comma) => {
                    marks.points |= point.is_some();
                    marks.commas |= comma.is_some();
                    point.or(comma)?
                }
            });
        }
        Some(Self { numbers, assumes_decimal, marks })
    }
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
    pub fn of_texts(texts: Texts) -> Self {
        Self { texts, ..Self::default() }
    }

    /// A number that is not finite is a blank.
    pub fn of_numbers(mut numbers: Vec<f64>) -> Self {
        for number in &mut numbers {
            if !number.is_finite() {
                *number = BLANK;
            }
        }
        Self { stored_numbers: Some((numbers, OnceLock::new())), ..Self::default() }
    }

    pub fn numbers(&self) -> Option<&[f64]> {
        self.stored_numbers.as_ref().map(|(numbers, _)| &numbers[..])
    }

    #[inline(always)]
    pub fn texts(&self) -> &Texts {
        match &self.stored_numbers {
            None => &self.texts,
            Some((numbers, texts)) => texts.get_or_init(|| written(numbers)),
        }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> &str {
        self.texts().get(row)
    }
}

fn written(numbers: &[f64]) -> Texts {
    let (mut texts, mut text) = (Texts::default(), String::new());
    for &number in numbers {
        text.clear();
        if !number.is_nan() {
            write_number(&mut text, number).ok();
        }
        texts.push(&text);
    }
    texts
}

impl Records {
    pub fn new(width: usize) -> Self {
        let columns = std::iter::repeat_with(Cells::default).take(width).collect();
        Self::of_columns(columns, Vec::new())
    }

    pub fn of_columns(columns: Vec<Cells>, lines: Vec<u64>) -> Self {
        Self { columns, lines, notes: Vec::new(), starts_file: true, ends_file: true }
    }

    /// Removes the rows at these ascending places.
    pub fn remove(&mut self, rows: &[usize]) {
        let is_kept = |row: &usize| rows.binary_search(row).is_err();
        let kept: Vec<usize> = (0..self.lines.len()).filter(is_kept).collect();
        if rows.first().is_some_and(|&first| first < kept.len()) {
            for cells in &mut self.columns {
                *cells = Cells::of_texts(kept.iter().map(|&row| cells.get(row)).collect());
            }
        }
        self.lines = kept.into_iter().map(|row| self.lines[row]).collect();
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
        for texts in self.add_row(line) {
            match cells.next().unwrap_or_default() {
                cell if is_ascii || cell.is_ascii() => texts.push(cell),
                // macOS can store “é” as two characters, which would make one level into two.
                cell => texts.push(&cell.nfc().collect::<String>()),
            }
        }
    }

    /// The caller must add a cell to each of the columns that this returns.
    #[inline(always)]
    pub fn add_row(&mut self, line: u64) -> impl Iterator<Item = &mut Texts> {
        self.lines.push(line);
        self.columns.iter_mut().map(|cells| &mut cells.texts)
    }

    #[inline]
    pub fn parsed(&self, field: usize) -> Option<&Parsed> {
        let cells = &self.columns[field];
        cells.parsed.get_or_init(|| Parsed::of(cells.texts(), self.lines.len())).as_ref()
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
            let has_value = rows.clone().any(|row| self.has_value(row, field));
            if let Some(parsed) = self.parsed(field) {
                return Survey { has_value, ..parsed.marks };
            }
            let mut survey = Survey { has_value, ..Survey::default() };
            for both in rows.clone().filter_map(|row| readings_with_unit(self.cell(row, field))) {
                survey.points |= both.comma.is_none();
                survey.commas |= both.point.is_none();
            }
            Survey { has_plus: rows.any(|row| is_plus(self.cell(row, field))), ..survey }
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
