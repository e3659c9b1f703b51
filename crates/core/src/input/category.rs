//! An input that takes one of several levels, and the spellings in which a level is recognised.

use serde::{Deserialize, Serialize};

use super::refusal::Refusal;
use crate::text::Readings;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Category {
    pub levels: Vec<Level>,
    /// The level that stands for all those too rare to name.
    pub pooled: Option<usize>,
}

impl Category {
    /// Levels labelled by their names.
    pub fn named(names: impl IntoIterator<Item = String>) -> Self {
        Self {
            levels: names.into_iter().map(|name| Level { label: name.clone(), name }).collect(),
            pooled: None,
        }
    }

    /// What a row holds for each level.
    pub fn values(&self) -> Vec<f64> {
        (0..self.levels.len()).map(|level| level as f64).collect()
    }

    /// Finds a level by its exact name, or else by any spelling of its name or label.
    pub fn read(&self, text: &str) -> Result<usize, Refusal> {
        const MAX_LISTED: usize = 12;
        let find = |matches: &dyn Fn(&Level) -> bool| self.levels.iter().position(matches);
        let loosely = || {
            let key = level_key(text);
            find(&|level| level_key(&level.name) == key)
                .or_else(|| find(&|level| level_key(&level.label) == key))
        };
        find(&|level| level.name == text).or_else(loosely).ok_or_else(|| {
            let mut names: Vec<&str> = self.levels.iter().map(|level| &*level.name).collect();
            if names.len() > MAX_LISTED {
                names.splice(MAX_LISTED.., ["…"]);
            }
            Refusal::UnknownLevel { text: text.into(), expected: names.join(", ") }
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Level {
    /// As written in a table.
    pub name: String,
    pub label: String,
}

/// What all spellings of a level share: `Yes` and `YES`, `4` and `4.0`, `True` and `1`.
pub fn level_key(text: &str) -> String {
    // Longer codes would collide once rounded to an f64.
    const MAX_EXACT_DIGITS: usize = 15;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let mut text: String =
        if text.is_ascii() { text } else { text.chars().map(narrowed).collect() };
    if text.strip_suffix('.').is_some_and(|word| word.ends_with(char::is_alphabetic)) {
        text.pop();
    }
    match (text.as_str(), Readings::of(&text).and_then(Readings::unambiguous)) {
        ("true", _) => "1".into(),
        ("false", _) => "0".into(),
        (_, Some(number)) if text.len() <= MAX_EXACT_DIGITS => number.to_string(),
        _ => text,
    }
}

/// East Asian keyboards have a full-width form of each ASCII letter and digit.
fn narrowed(letter: char) -> char {
    const OFFSET: u32 = '！' as u32 - '!' as u32;
    if ('！'..='～').contains(&letter) {
        char::from((letter as u32 - OFFSET) as u8)
    } else {
        letter
    }
}

/// Whether `level` is one of `levels`, in any spelling that has the same [`level_key`].
pub fn is_listed(level: &str, levels: &[String]) -> bool {
    levels.iter().any(|other| level_key(other) == level_key(level))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_match_in_any_spelling_and_unknown_ones_are_named() {
        let level = |name: &str, label: &str| Level { name: name.into(), label: label.into() };
        let levels = vec![level("0", "No"), level("1", "Yes"), level("Lung Cancer", "Lung")];
        let category = Category { levels, pooled: None };
        for (text, index) in
            [("1.0", 1), ("False", 0), ("YES", 1), ("Ｙｅｓ.", 1), ("lung  cancer", 2)]
        {
            assert_eq!(category.read(text), Ok(index), "{text}");
        }
        assert!(category.read("Asthma").unwrap_err().to_string().contains("“Asthma”"));
    }
}
