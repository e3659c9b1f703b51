//! A published model, typed in:
//!
//! ```text
//! lp = 0.045 * (age - 60) + 0.8 * ln(crea) + 0.6 * (ward = ICU)
//! risk = 1 - 0.91 ^ exp(lp)
//! typical age = 62 (40 to 85)
//! typical ward = medical (90%), ICU (10%)
//! ```

mod algebra;
mod expression;
mod notes;
mod statements;
mod tokens;
mod typical;

use riskglass_table::{Table, decode};

use crate::format::Format;
use crate::source::Source;
use crate::{Context, File, FileError, ImportError};
pub use notes::{FormulaNotes, InputNote, WorkedExample, formula_notes};
pub(crate) use statements::is_formula;
use statements::{Remark, Statements};
use tokens::Tokens;
use typical::Typical;

fn typicals(text: &str) -> Result<Vec<Typical>, ImportError> {
    let mut typicals: Vec<Typical> = Vec::new();
    for &Remark { line, rest, .. } in Statements::new(text)?.remarks("typical") {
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
    let statements = Statements::new(text)?;
    let (horizons, usual) = notes::horizons(&statements)?;
    let horizon =
        horizons.iter().position(|&time| usual.as_ref().is_some_and(|usual| usual.time == time));
    let (predictor, mut variables) =
        expression::parse(&statements.definitions, &horizons, horizon.unwrap_or(0), context)?;
    for typical in typicals(text)? {
        let name = context.variable(&typical.name)?.name;
        for variable in variables.iter_mut().filter(|variable| variable.name == name) {
            variable.typical = Some(typical.value());
        }
    }
    Ok(Source::new(variables, predictor))
}

/// Finds the first mistake in a formula's own text, whatever table it may be given.
pub fn check_formula(text: &str) -> Result<(), ImportError> {
    let table = Table::from_rows(Vec::new(), [], Vec::new());
    let (reserved, categories, codes) = Default::default();
    let context = Context {
        table: &table,
        reserved,
        order: &[],
        categories,
        codes,
        is_checked: false,
        all_trees: false,
    };
    read(text, &context)?;
    notes::notes(&Statements::new(text)?).map(drop)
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
