//! What a formula file says beside its arithmetic: its title and horizon, each input's label, unit
//! and range, and the paper's worked examples.

use riskglass_core::math::sorted;
use riskglass_table::decode;

use super::statements::{Moment, Remark, Statements};
use super::tokens::Tokens;
use crate::format::Format;
use crate::{File, FileError, ImportError};

#[derive(Default)]
pub struct FormulaNotes {
    pub title: String,
    /// The usual one, and its unit.
    pub horizon: Option<(f64, String)>,
    /// By the input's name.
    pub inputs: Vec<(String, InputNote)>,
    pub examples: Vec<WorkedExample>,
}

pub enum InputNote {
    Label(String),
    /// A level, and its label.
    LevelLabel(String, String),
    Unit(String),
    Possible([f64; 2]),
    Missing(Vec<String>),
}

pub struct WorkedExample {
    pub line: usize,
    /// By the input's name.
    pub values: Vec<(String, String)>,
    pub risk: f64,
    /// One unit in the last place that the risk is given to, since papers round along the way.
    pub tolerance: f64,
    pub at: Option<f64>,
}

/// One for each of `files`, which is empty unless that is a formula.
pub fn formula_notes(files: &[File]) -> Result<Vec<FormulaNotes>, FileError> {
    let of_file = |&(name, bytes): &File| match Format::of(bytes) {
        Some(Format::Formula) => Statements::new(&decode(bytes))
            .and_then(|all| notes(&all))
            .map_err(|error| error.in_file(name)),
        _ => Ok(FormulaNotes::default()),
    };
    files.iter().map(of_file).collect()
}

fn refuse(remark: &Remark, form: &str) -> ImportError {
    ImportError::Formula {
        line: remark.line,
        problem: format!("expected a line such as “{} {form}”", remark.keyword),
    }
}

/// The times at which values are defined, ascending, and the usual horizon, which is by default the latest.
pub(super) fn horizons(statements: &Statements) -> Result<(Vec<f64>, Option<Moment>), ImportError> {
    let mut moments: Vec<(usize, Moment)> = statements
        .definitions
        .iter()
        .filter_map(|it| Some((it.lines[0].0, it.at.clone()?)))
        .collect();
    let mut times = sorted(moments.iter().map(|(_, moment)| moment.time));
    times.dedup();
    let mut usual = times.last().copied();
    for remark in statements.remarks("horizon") {
        let stated = Moment::read(remark.rest).ok_or_else(|| refuse(remark, "= 5 years"))?;
        if !times.is_empty() && !times.contains(&stated.time) {
            return Err(ImportError::Formula {
                line: remark.line,
                problem: format!("nothing is defined at {}", stated.time),
            });
        }
        usual = Some(stated.time);
        moments.push((remark.line, stated));
    }
    moments.retain(|(_, moment)| !moment.unit.is_empty());
    let unit = moments.first().map_or_default(|(_, moment)| moment.unit.clone());
    match moments.iter().find(|(_, moment)| !moment.unit.eq_ignore_ascii_case(&unit)) {
        Some(&(line, _)) => Err(ImportError::Formula {
            line,
            problem: format!("every time must be in one unit, and the first is in {unit}"),
        }),
        None => Ok((times, usual.map(|time| Moment { time, unit }))),
    }
}

pub(super) fn notes(statements: &Statements) -> Result<FormulaNotes, ImportError> {
    let mut notes = FormulaNotes {
        horizon: horizons(statements)?.1.map(|it| (it.time, it.unit)),
        ..FormulaNotes::default()
    };
    for remark in &statements.remarks {
        let form = match remark.keyword {
            "title" => {
                notes.title = unquoted(remark.rest);
                continue;
            }
            "example" => {
                notes.examples.push(example(remark).ok_or_else(|| {
                    refuse(remark, "age = 70, sex = male gives 12.3% at 5 years")
                })?);
                continue;
            }
            "label" => "crea = Creatinine",
            "unit" => "crea = mg/dL",
            "possible" => "age = 18 to 110",
            "missing" => "crea = -99, 999",
            _ => continue,
        };
        notes.inputs.push(input_note(remark).ok_or_else(|| refuse(remark, form))?);
    }
    Ok(notes)
}

fn unquoted(text: &str) -> String {
    let text = text.trim();
    text.strip_circumfix('"', '"').or(text.strip_circumfix('“', '”')).unwrap_or(text).into()
}

fn input_note(&Remark { line, keyword, rest }: &Remark) -> Option<(String, InputNote)> {
    // A name in quotation marks can hold an `=` of its own.
    let sides = |(at, _)| Some((Tokens::new([(line, &rest[..at])]).ok()?, &rest[at + 1..]));
    let (mut head, text) = rest.match_indices('=').find_map(sides)?;
    let (name, level) = (head.word()?, head.level());
    let tokens = || Tokens::new([(line, text)]).ok();
    let note = match (keyword, level) {
        ("label", None) => InputNote::Label(unquoted(text)),
        ("label", Some(level)) => InputNote::LevelLabel(level, unquoted(text)),
        ("unit", None) => InputNote::Unit(unquoted(text)),
        ("possible", None) => {
            let mut tokens = tokens()?;
            let range = [tokens.number()?, tokens.word().and_then(|_| tokens.number())?];
            (range[0] < range[1] && tokens.peek(0).is_none())
                .then_some(InputNote::Possible(range))?
        }
        ("missing", None) => {
            let (mut tokens, mut codes) = (tokens()?, Vec::new());
            while codes.is_empty() || tokens.skip(",") {
                codes.push(tokens.level()?);
            }
            tokens.peek(0).is_none().then_some(InputNote::Missing(codes))?
        }
        _ => return None,
    };
    head.peek(0).is_none().then_some((name, note))
}

fn example(&Remark { line, rest, .. }: &Remark) -> Option<WorkedExample> {
    let (patient, result) = rest.rsplit_once(" gives ")?;
    let (mut tokens, mut values) = (Tokens::new([(line, patient)]).ok()?, Vec::new());
    while values.is_empty() || tokens.skip(",") {
        let name = tokens.word().filter(|_| tokens.skip("="))?;
        values.push((name, tokens.level()?));
    }
    let (risk, at) = match result.split_once(" at ") {
        Some((risk, at)) => (risk, Some(Moment::read(at)?.time)),
        None => (result.split('#').next()?, None),
    };
    let (digits, scale) =
        risk.trim().strip_suffix('%').map_or((risk.trim(), 1.0), |digits| (digits.trim(), 0.01));
    let places = digits.split_once('.').map_or(0, |(_, places)| places.len());
    let tolerance = scale * format!("1e-{places}").parse::<f64>().ok()?;
    tokens.peek(0).is_none().then_some(WorkedExample {
        line,
        values,
        risk: scale * digits.parse::<f64>().ok()?,
        tolerance,
        at,
    })
}
