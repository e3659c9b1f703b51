//! Numbers that are written with their unit, as `45%` or `5 mg`.

/// The parts of a unit, as [`unit_key`] spells them. Any other suffix may be a level's, as in `2b`.
const PARTS: [&str; 56] = [
    "%", "kg", "g", "mg", "ug", "mcg", "ng", "pg", "lb", "oz", "l", "dl", "ml", "ul", "fl", "mol",
    "mmol", "umol", "nmol", "pmol", "meq", "iu", "u", "unit", "mmhg", "cmh2o", "kpa", "m", "cm",
    "mm", "m2", "m²", "mm3", "mm³", "1.73m2", "1.73m²", "bpm", "°c", "°f", "year", "yr", "y",
    "month", "week", "wk", "day", "d", "hour", "hr", "h", "minute", "min", "sec", "s", "ms",
    "kcal",
];

/// The text before a unit, and the unit. `None` unless the text ends in one.
pub fn split_unit(text: &str) -> Option<(&str, &str)> {
    let start = text.find(|letter: char| letter.is_alphabetic() || "%°/".contains(letter))?;
    let (number, unit) = (text[..start].trim_end(), text[start..].trim_end());
    (!number.is_empty() && is_unit(unit)).then_some((number, unit))
}

pub fn is_unit(text: &str) -> bool {
    unit_key(text).trim_prefix('/').split('/').all(|part| PARTS.contains(&part))
}

/// What all spellings of a unit share: `µmol/L` and `umol/l`, `Days` and `day`.
pub fn unit_key(unit: &str) -> String {
    let plain = unit.to_lowercase().replace(['µ', 'μ'], "u").replace(char::is_whitespace, "");
    let singular = plain.strip_suffix('s').filter(|stem| stem.len() > 1);
    singular.unwrap_or(&plain).into()
}
