//! What a file says of a column beside its cells: its label, its unit and the meaning of its codes.

use std::sync::Arc;

use foldhash::HashMap;
use riskglass_core::input::level_key;
use riskglass_dataset::{Dataset, Texts, Values};
use unicode_normalization::UnicodeNormalization;

use crate::records::{Cells, Records};
use crate::{Table, TableError};

/// Any part may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColumnInfo {
    pub label: String,
    pub unit: String,
    pub possible: Option<[f64; 2]>,
    /// The codes that were declared to mean missing.
    pub missing: Vec<String>,
    /// Each code and its label, where the cells have been given the labels.
    pub codes: Vec<[String; 2]>,
}

impl Table {
    pub fn from_dataset(Dataset { columns, mut warnings }: Dataset) -> Result<Self, TableError> {
        let rows = columns.first().ok_or(TableError::Empty)?.values.count();
        if rows == 0 {
            return Err(TableError::NoRows);
        }
        let (mut names, mut infos, mut cells) = (Vec::new(), Vec::new(), Vec::new());
        for column in columns {
            let mut info = ColumnInfo {
                label: column.label,
                missing: column.missing,
                ..ColumnInfo::default()
            };
            let mut own = match column.values {
                Values::Numbers(numbers) => Cells::of_numbers(numbers),
                Values::Texts(texts) if texts.joined().is_ascii() => Cells::of_texts(texts),
                Values::Texts(texts) => Cells::of_texts(
                    (0..rows).map(|row| texts.get(row).nfc().collect::<String>()).collect(),
                ),
            };
            if let Some(texts) =
                labelled(&column.name, &own, rows, &column.value_labels, &mut warnings)
            {
                (own, info.codes) = (Cells::of_texts(texts), column.value_labels);
            }
            names.push(column.name.nfc().collect());
            infos.push(info);
            cells.push(own);
        }
        let table = Self::of_records(
            names,
            Records::of_columns(cells, (1..=rows as u64).collect()),
            warnings,
        );
        Ok(Self { infos: infos.into(), ..table })
    }

    pub fn info(&self, column: usize) -> &ColumnInfo {
        &self.infos[column]
    }

    pub(crate) fn info_mut(&mut self, column: usize) -> &mut ColumnInfo {
        &mut Arc::make_mut(&mut self.infos)[column]
    }

    /// Gives a column's cells their labels, if that makes it a category.
    pub(crate) fn label_cells(&mut self, column: usize, codes: Vec<[String; 2]>) {
        let (name, mut warnings) = (&self.names[column], Vec::new());
        let texts =
            labelled(name, self.stored(column), self.records.lines.len(), &codes, &mut warnings);
        self.warnings.extend(warnings);
        if let Some(texts) = texts {
            self.columns[column] = self.store(texts);
            self.info_mut(column).codes = codes;
        }
    }

    /// Puts a column's codes back in the place of their labels.
    pub fn use_codes(&mut self, column: usize) {
        if !self.info(column).codes.is_empty() {
            let codes = std::mem::take(&mut self.info_mut(column).codes);
            self.edit_cells(column, |_, cell| {
                Some(codes.iter().find(|[_, label]| label == cell)?[0].clone())
            });
        }
    }

    /// `level` as the column's cells have it: its label if it is one of the column's codes.
    pub fn as_labelled(&self, column: usize, level: &str) -> String {
        let (codes, key) = (&self.info(column).codes, level_key(level));
        let find = |part: usize| codes.iter().find(|pair| level_key(&pair[part]) == key);
        find(1).or(find(0)).map_or(level, |[_, label]| label).into()
    }
}

/// The cells with each code replaced by its label. `None` for a measurement or a scale, of whose
/// values no more than half have one.
fn labelled(
    name: &str,
    cells: &Cells,
    rows: usize,
    labels: &[[String; 2]],
    warnings: &mut Vec<String>,
) -> Option<Texts> {
    if labels.is_empty() {
        return None;
    }
    let by_key: HashMap<String, &str> =
        labels.iter().map(|[code, label]| (level_key(code), &**label)).collect();
    let mut by_cell: HashMap<&str, Option<&str>> = HashMap::default();
    let label = |row: usize| match cells.get(row) {
        "" => "",
        cell => by_cell
            .entry(cell)
            .or_insert_with(|| {
                by_key.get(&level_key(cell)).copied().filter(|label| !label.is_empty())
            })
            .unwrap_or(cell),
    };
    let texts = (0..rows).map(label).collect();
    let mut found: Vec<String> = by_cell
        .iter()
        .filter_map(|(cell, label)| Some(format!("{cell} is “{}”", (*label)?)))
        .collect();
    if 2 * found.len() > by_cell.len() {
        return Some(texts);
    }
    if !found.is_empty() {
        found.sort();
        warnings.push(format!(
            "most values of “{name}” have no label, so it is read without these: {}",
            found.join(", ")
        ));
    }
    None
}
