//! A formula file's lines, gathered into statements.

use crate::ImportError;

/// What may stand for the log-odds before the `=`, without its spaces.
const LOG_ODDS: [&str; 4] = ["log-odds", "logodds", "logit", "logit(p)"];
pub(super) const RESULTS: [&str; 2] = ["risk", "log-odds"];
/// A line that starts with one of these and a space describes an input or a worked example.
const KEYWORDS: [&str; 6] = ["typical", "label", "unit", "possible", "missing", "example"];
/// These describe the model, and name no value.
const SETTINGS: [&str; 2] = ["title", "horizon"];

#[derive(Default)]
pub(super) struct Statements<'a> {
    pub definitions: Vec<Definition<'a>>,
    pub remarks: Vec<Remark<'a>>,
}

/// `name = …`, or `name at 5 years = …`.
pub(super) struct Definition<'a> {
    /// In lower case.
    pub name: String,
    pub at: Option<Moment>,
    /// What follows the `=`, with each line's number.
    pub lines: Vec<(usize, &'a str)>,
}

pub(super) struct Remark<'a> {
    pub line: usize,
    pub keyword: &'static str,
    pub rest: &'a str,
}

/// `5 years`. The unit may be empty.
#[derive(Clone, PartialEq)]
pub(super) struct Moment {
    pub time: f64,
    pub unit: String,
}

impl Moment {
    pub fn read(text: &str) -> Option<Self> {
        let text = text.split('#').next()?.trim();
        let (time, unit) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let time = time.parse().ok().filter(|&time: &f64| time > 0.0 && time.is_finite())?;
        let unit = unit.trim();
        let needs_plural = time == 1.0 && !unit.is_empty() && !unit.ends_with('s');
        Some(Self { time, unit: if needs_plural { format!("{unit}s") } else { unit.into() } })
    }
}

impl<'a> Statements<'a> {
    pub fn new(text: &'a str) -> Result<Self, ImportError> {
        let (mut all, mut open_brackets) = (Self::default(), 0);
        for (line, text) in (1..).zip(text.lines().map(str::trim)) {
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            if let Some((keyword, rest)) = remark(text) {
                all.remarks.push(Remark { line, keyword, rest });
                continue;
            }
            let rest = match (head(text).filter(|_| open_brackets <= 0), all.definitions.last_mut())
            {
                (Some((name, at, rest)), _) => {
                    all.definitions.push(Definition { name, at, lines: vec![(line, rest)] });
                    open_brackets = 0;
                    rest
                }
                (None, Some(last)) => {
                    last.lines.push((line, text));
                    text
                }
                (None, None) => {
                    return Err(ImportError::Formula {
                        line,
                        problem: "expected a name and “=”, as in “risk = …”".into(),
                    });
                }
            };
            // What is in quotation marks or a comment opens no bracket.
            let code: String = rest.split(['"', '“', '”']).step_by(2).collect();
            let code = code.split('#').next().unwrap_or_default();
            open_brackets += code.matches(['(', '[']).count() as isize
                - code.matches([')', ']']).count() as isize;
        }
        Ok(all)
    }

    pub fn remarks(&self, keyword: &str) -> impl Iterator<Item = &Remark<'a>> {
        self.remarks.iter().filter(move |remark| remark.keyword == keyword)
    }
}

/// Whether the start of a file is meant as a formula. A table's header can hold an `=` too.
pub(crate) fn is_formula(text: &str) -> bool {
    let mut lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let is_result =
        |line: &str| head(line).is_some_and(|(name, ..)| RESULTS.contains(&name.as_str()));
    let Some(first) = lines.next() else { return false };
    let is_spaced = first.contains(" = ") && (head(first).is_some() || remark(first).is_some());
    is_spaced || is_result(first) || (first.contains('=') && lines.any(is_result))
}

fn remark(line: &str) -> Option<(&'static str, &str)> {
    let (before, after) = line.split_once('=')?;
    if let Some(setting) =
        SETTINGS.into_iter().find(|setting| before.trim().eq_ignore_ascii_case(setting))
    {
        return Some((setting, after.trim()));
    }
    let (first, rest) = line.split_once(char::is_whitespace)?;
    let keyword = KEYWORDS.into_iter().find(|keyword| first.eq_ignore_ascii_case(keyword))?;
    rest.trim_start()
        .starts_with(|next: char| !"=*/^+-<>".contains(next))
        .then_some((keyword, rest.trim()))
}

/// The name and any time before a line's `=`, and what follows it.
fn head(line: &str) -> Option<(String, Option<Moment>, &str)> {
    let (head, rest) = line.split_once('=').filter(|(_, rest)| !rest.starts_with('='))?;
    let head = head.trim().to_lowercase();
    let (name, at) = match head.split_once(" at ") {
        Some((name, at)) => (name.trim(), Some(Moment::read(at)?)),
        None => (&*head, None),
    };
    if LOG_ODDS.contains(&name.replace(' ', "").as_str()) {
        return Some((RESULTS[1].into(), at, rest));
    }
    let is_name = name.starts_with(char::is_alphabetic)
        && name.chars().all(|letter| letter.is_alphanumeric() || "_.".contains(letter));
    is_name.then(|| (name.into(), at, rest))
}
