//! A REDCap data dictionary, which gives an export its labels, choices and ranges.

use riskglass_core::text::{Readings, is_unit};

use crate::{Table, TableError, decode, name_key};

/// Each column's name in the downloaded file, and in the API's.
const NAME: [&str; 2] = ["Variable / Field Name", "field_name"];
const TYPE: [&str; 2] = ["Field Type", "field_type"];
const LABEL: [&str; 2] = ["Field Label", "field_label"];
const CHOICES: [&str; 2] =
    ["Choices, Calculations, OR Slider Labels", "select_choices_or_calculations"];
const NOTE: [&str; 2] = ["Field Note", "field_note"];
const MIN: [&str; 2] = ["Text Validation Min", "text_validation_min"];
const MAX: [&str; 2] = ["Text Validation Max", "text_validation_max"];

/// Needs only the start of a file.
pub fn is_dictionary(start: &[u8]) -> bool {
    let key = name_key(&decode(start));
    NAME.iter().any(|name| key.starts_with(&name_key(name))) && key.contains("formname")
}

impl Table {
    /// The columns of a raw export are found by their fields' names, and a label export's by their labels.
    pub fn apply_dictionary(&mut self, dictionary: &Self) -> Result<(), TableError> {
        let find = |names: [&'static str; 2]| {
            names
                .iter()
                .find_map(|name| dictionary.find(name).ok())
                .ok_or(TableError::NotDictionary(names[0]))
        };
        let [name, kind, label, choices] = [find(NAME)?, find(TYPE)?, find(LABEL)?, find(CHOICES)?];
        let [note, min, max] = [NOTE, MIN, MAX].map(|names| find(names).ok());
        let mut described = 0;
        for row in 0..dictionary.row_count() {
            let cell = |column: usize| dictionary.cell(row, column);
            let limit = |column: Option<usize>| {
                Readings::of(cell(column?)).and_then(|both| both.point.or(both.comma))
            };
            let (label, choices) = (without_markup(cell(label)), choices_of(cell(choices)));
            if cell(kind) == "checkbox" {
                for [code, choice] in choices {
                    // REDCap writes a minus sign or a point in a code as an underscore.
                    if let Ok(column) =
                        self.find(&format!("{}___{}", cell(name), code.replace(['-', '.'], "_")))
                    {
                        self.info_mut(column).label = format!("{label}: {choice}");
                        described += 1;
                    }
                }
                continue;
            }
            let raw = self.names.iter().position(|own| own == cell(name));
            let Some(column) = raw.or_else(|| self.find_only(&label).ok()) else { continue };
            described += 1;
            let info = self.info_mut(column);
            info.label = label;
            info.possible =
                limit(min).zip(limit(max)).map(<[f64; 2]>::from).filter(|[low, high]| low < high);
            if let Some(unit) = note.map(cell).filter(|note| is_unit(note)) {
                info.unit = unit.into();
            }
            if raw.is_some() && ["radio", "dropdown"].contains(&cell(kind)) {
                self.label_cells(column, choices);
            }
        }
        self.warnings.push(format!(
            "the dictionary describes {described} of the {} columns",
            self.names.len()
        ));
        Ok(())
    }
}

/// Reads `1, Male | 2, Female`.
fn choices_of(text: &str) -> Vec<[String; 2]> {
    let pairs = text.split('|').filter_map(|choice| choice.split_once(','));
    pairs.map(|(code, label)| [code.trim().into(), without_markup(label)]).collect()
}

/// REDCap's editor wraps labels in HTML tags. A `<` that starts no tag, as in `< 5`, stays.
fn without_markup(label: &str) -> String {
    let mut parts = label.split('<');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part
            .split_once('>')
            .filter(|_| part.starts_with(|first: char| first == '/' || first.is_ascii_alphabetic()))
        {
            Some((_, rest)) => text += rest,
            None => text += &format!("<{part}"),
        }
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
