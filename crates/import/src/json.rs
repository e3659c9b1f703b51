//! JSON as Python's libraries write it.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::ImportError;

/// Stands for infinity, which JSON lacks. As an `f32`, it is infinite again.
pub(crate) const HUGE: f64 = 1e39;

/// Also takes the bare words `NaN`, as null, and `Infinity`, which XGBoost can write.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, ImportError> {
    let parsed = serde_json::from_str(text).or_else(|_| serde_json::from_str(&standard(text)));
    parsed.map_err(|error| {
        if error.is_eof() { ImportError::Truncated } else { ImportError::malformed(error) }
    })
}

fn standard(text: &str) -> String {
    let (mut standard, mut in_string) = (String::new(), false);
    for part in text.split_inclusive('"') {
        if in_string {
            standard += part
        } else {
            standard += &part.replace("NaN", "null").replace("Infinity", &HUGE.to_string())
        }
        let backslashes = part.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
        in_string ^= backslashes % 2 == 0;
    }
    standard
}

pub(crate) fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}
