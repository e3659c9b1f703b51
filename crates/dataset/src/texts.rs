//! A column of text cells, end to end in one string.

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Texts {
    text: String,
    /// Where each cell ends in `text`, which the limit on a file's size keeps under 4 GB.
    ends: Vec<u32>,
}

impl Texts {
    #[inline(always)]
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32);
    }

    /// Adds the first `length` bytes of `text` as a cell.
    #[inline(always)]
    pub fn push_start_of(&mut self, text: &str, length: usize) {
        /// A copy of a fixed size is one instruction, and any other is a call.
        const COPIED: usize = 16;
        let end = self.text.len() + length;
        match text.get(..COPIED) {
            Some(start) if length <= COPIED => {
                self.text.push_str(start);
                self.text.truncate(end);
            }
            _ => self.text.push_str(&text[..length]),
        }
        self.ends.push(end as u32);
    }

    #[inline(always)]
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        let mut start = 0;
        self.ends.iter().map(move |&end| {
            let range = std::mem::replace(&mut start, end) as usize..end as usize;
            self.text.get(range).unwrap_or_default()
        })
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> &str {
        let start = row.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        self.text.get(start as usize..self.ends[row] as usize).unwrap_or_default()
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// All of the cells, with nothing between them.
    pub fn joined(&self) -> &str {
        &self.text
    }
}

impl<T: AsRef<str>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(cells: I) -> Self {
        let mut texts = Self::default();
        for cell in cells {
            texts.push(cell.as_ref());
        }
        texts
    }
}

/// `01:07:00`, to the nearest second.
pub fn duration_text(seconds: f64) -> String {
    let sign = if seconds < 0.0 { "-" } else { "" };
    let seconds = seconds.abs().round() as u64;
    format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
