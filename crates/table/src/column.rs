//! A column as numbers or as levels, for training.

use std::collections::HashMap;

use riskglass_core::BLANK;
use riskglass_core::input::level_key;

use crate::numbers::{NumberReader, is_limit, readings};
use crate::{Table, TableError, is_blank};

pub enum Column {
    /// Blanks are [`BLANK`].
    Numbers(Vec<f64>),
    Levels(Levels),
}

pub struct Levels {
    /// Each level in its most frequent spelling: numbers ascending, then words alphabetically.
    pub names: Vec<String>,
    /// Each row's index into `names`.
    pub codes: Vec<Option<usize>>,
}

impl Table {
    /// A column in which most values are numbers is a number column, so that a stray typo is an
    /// error at its cell and not a new category.
    pub fn column(&self, column: usize) -> Result<Column, TableError> {
        let (mut numbers, mut words) = (0, 0);
        for cell in self.cells(column).filter(|cell| !is_blank(cell)) {
            match readings(cell) {
                // Limits say nothing either way: `<40` may be a band of ages.
                Some(_) => numbers += usize::from(!is_limit(cell)),
                None => words += 1,
            }
        }
        Ok(if numbers > words {
            Column::Numbers(self.numbers(column)?)
        } else {
            Column::Levels(self.levels(column))
        })
    }

    pub fn numbers(&self, column: usize) -> Result<Vec<f64>, TableError> {
        let reader = NumberReader::new(self, column);
        let read = |(row, cell)| match is_blank(cell) {
            true => Ok(BLANK),
            false => reader.read(cell).map_err(|refusal| self.error_at(row, column, refusal)),
        };
        self.cells(column).enumerate().map(read).collect()
    }

    pub fn levels(&self, column: usize) -> Levels {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        self.cells(column)
            .filter(|cell| !is_blank(cell))
            .for_each(|cell| *counts.entry(cell).or_default() += 1);
        let mut spellings: Vec<(f64, String, usize, &str)> = (counts.into_iter())
            .map(|(spelling, count)| (level_key(spelling), count, spelling))
            .map(|(key, count, spelling)| (key.parse().unwrap_or(f64::MAX), key, count, spelling))
            .collect();
        spellings.sort_by(|a, b| {
            a.0.total_cmp(&b.0).then_with(|| (&a.1, b.2, a.3).cmp(&(&b.1, a.2, b.3)))
        });

        let (mut names, mut code_of) = (Vec::new(), HashMap::new());
        for level in spellings.chunk_by(|a, b| a.1 == b.1) {
            code_of.extend(level.iter().map(|&(.., spelling)| (spelling, names.len())));
            names.push(level[0].3.to_owned());
        }
        Levels { names, codes: self.cells(column).map(|cell| code_of.get(cell).copied()).collect() }
    }
}
