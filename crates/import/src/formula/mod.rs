//! A published logistic model, typed in:
//!
//! ```text
//! log-odds = -7.1 + 0.045 * age + 0.8 * ln(crea) + 0.6 * (ward = ICU)
//! typical age = 62 (40 to 85)
//! typical ward = medical (90%), ICU (10%)
//! ```

mod expression;
mod tokens;
mod typical;

use riskglass_core::Predictor;
use riskglass_table::{Table, decode};

use crate::format::Format;
use crate::source::Source;
use crate::{Context, File, FileError, ImportError};
use tokens::Tokens;
use typical::Typical;

/// What may stand before the `=`, without its spaces.
const HEADS: [&str; 4] = ["log-odds", "logodds", "logit", "logit(p)"];

/// The lines that say something, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// What follows the first word, if that is `typical`.
fn after_typical(line: &str) -> Option<&str> {
    line.split_once(char::is_whitespace)
        .filter(|(first, _)| first.eq_ignore_ascii_case("typical"))
        .map(|(_, rest)| rest)
}

fn formula_lines(text: &str) -> Option<Vec<(usize, &str)>> {
    let mut lines: Vec<_> = lines(text).filter(|(_, line)| after_typical(line).is_none()).collect();
    let (head, rest) = lines.first()?.1.split_once('=')?;
    lines[0].1 = rest;
    HEADS.contains(&head.to_lowercase().replace(' ', "").as_str()).then_some(lines)
}

pub(crate) fn is_formula(text: &str) -> bool {
    formula_lines(text).is_some()
}

fn typicals(text: &str) -> Result<Vec<Typical>, ImportError> {
    let mut typicals: Vec<Typical> = Vec::new();
    for (line, rest) in
        lines(text).filter_map(|(number, line)| Some((number, after_typical(line)?)))
    {
        let typical = Typical::parse(Tokens::new([(line, rest)])?)?;
        if typicals.iter().any(|known| known.name.eq_ignore_ascii_case(&typical.name)) {
            return Err(ImportError::Formula {
                line,
                problem: format!("“{}” already has a typical value", typical.name),
            });
        }
        typicals.push(typical);
    }
    Ok(typicals)
}

pub(crate) fn read(text: &str, context: &Context) -> Result<Source, ImportError> {
    let lines = formula_lines(text).ok_or(ImportError::UnknownFormat)?;
    let (linear, mut variables) = expression::parse(Tokens::new(lines)?, context)?;
    for typical in typicals(text)? {
        let name = context.variable(&typical.name)?.name;
        for variable in variables.iter_mut().filter(|variable| variable.name == name) {
            variable.typical = Some(typical.value());
        }
    }
    Ok(Source::new(variables, Predictor::Linear(linear)))
}

/// Invented patients, to stand in for a table, from the typical values that formulas state.
pub fn typical_table(files: &[File]) -> Result<Table, FileError> {
    let mut all: Vec<Typical> = Vec::new();
    for &(name, bytes) in files {
        let mut own = match Format::of(bytes) {
            Some(Format::Formula) => typicals(&decode(bytes)),
            Some(Format::Pickle) => Err(ImportError::Pickle),
            Some(_) => Err(ImportError::NeedsTable),
            None => Err(ImportError::UnknownFormat),
        }
        .map_err(|error| error.in_file(name))?;
        own.retain(|typical| {
            all.iter().all(|known| !known.name.eq_ignore_ascii_case(&typical.name))
        });
        all.extend(own);
    }
    let table = if all.is_empty() {
        Err(ImportError::NeedsTypicalValues(Vec::new()))
    } else {
        Ok(typical::table(&all))
    };
    table.map_err(|error| error.in_file(files.first().map_or("", |file| file.0)))
}
