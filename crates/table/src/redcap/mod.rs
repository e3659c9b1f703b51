//! REDCap's exports, raw or with labels: its `events` and repeating forms, and its data `dictionary`.

mod dictionary;
mod events;

use riskglass_core::input::is_listed;

use crate::Table;
pub use dictionary::is_dictionary;

const STATUS_LEVELS: [&str; 6] = ["0", "1", "2", "Incomplete", "Unverified", "Complete"];

impl Table {
    /// Whether a column only records that a REDCap form was filled in.
    pub fn is_form_status(&self, column: usize) -> bool {
        let name = &self.names[column];
        let is_raw_export = || {
            self.names.iter().any(|name| {
                name == "record_id" || name.starts_with("redcap_") || name.contains("___")
            })
        };
        let is_named_so =
            name.starts_with("Complete?") || (name.contains("_complete") && is_raw_export());
        is_named_so
            && self
                .levels(column)
                .names
                .iter()
                .all(|level| is_listed(level, &STATUS_LEVELS.map(String::from)))
    }
}

/// `History: Diabetes`, for the checkbox that a label export names `History (choice=Diabetes)`.
pub fn checkbox_label(name: &str) -> Option<String> {
    let (question, choice) = name.strip_suffix(')')?.split_once(" (choice=")?;
    Some(format!("{question}: {choice}"))
}
