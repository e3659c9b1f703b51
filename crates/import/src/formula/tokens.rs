//! A formula's text as words, numbers and symbols, in the spellings that papers use.

use crate::ImportError;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Number(f64),
    /// A name or a level, bare or in quotation marks.
    Word(String),
    Symbol(&'static str),
}

/// Each spelling and what it stands for, longer spellings first.
const SYMBOLS: [(&str, &str); 25] = [
    (">=", ">="),
    ("<=", "<="),
    ("!=", "!="),
    ("==", "="),
    ("**", "^"),
    ("≥", ">="),
    ("≤", "<="),
    ("≠", "!="),
    ("−", "-"),
    ("–", "-"),
    ("×", "*"),
    ("·", "*"),
    ("[", "("),
    ("]", ")"),
    ("+", "+"),
    ("-", "-"),
    ("*", "*"),
    ("/", "/"),
    ("^", "^"),
    ("(", "("),
    (")", ")"),
    (",", ","),
    ("=", "="),
    (">", ">"),
    ("<", "<"),
];

/// Tokens with their line numbers, and a place among them.
pub(super) struct Tokens {
    all: Vec<(usize, Token)>,
    next: usize,
    /// The line to blame if there are no tokens.
    first_line: usize,
}

impl Tokens {
    pub fn new<'a>(lines: impl IntoIterator<Item = (usize, &'a str)>) -> Result<Self, ImportError> {
        let mut all = Vec::new();
        for (line, text) in lines {
            let mut rest = text.trim_start();
            while !rest.is_empty() && !rest.starts_with('#') {
                let (token, after) =
                    split(rest).map_err(|problem| ImportError::Formula { line, problem })?;
                all.push((line, token));
                rest = after.trim_start();
            }
        }
        Ok(Self { all, next: 0, first_line: 1 })
    }

    pub fn starting_at(self, first_line: usize) -> Self {
        Self { first_line, ..self }
    }

    /// The token that lies `ahead` of the next.
    pub fn peek(&self, ahead: usize) -> Option<&Token> {
        self.all.get(self.next + ahead).map(|(_, token)| token)
    }

    /// Whether the next token is on the line of the last.
    pub fn continues_line(&self) -> bool {
        matches!(self.all[self.next.saturating_sub(1)..], [(last, _), (next, _), ..] if last == next)
    }

    /// Takes the next token if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&Token) -> Option<T>) -> Option<T> {
        self.peek(0).and_then(read).inspect(|_| self.next += 1)
    }

    pub fn skip(&mut self, symbol: &'static str) -> bool {
        self.take(|token| (*token == Token::Symbol(symbol)).then_some(())).is_some()
    }

    pub fn word(&mut self) -> Option<String> {
        self.take(|token| if let Token::Word(word) = token { Some(word.clone()) } else { None })
    }

    /// A number, which may be a percentage.
    pub fn share(&mut self) -> Option<f64> {
        self.number().map(|number| if self.skip("%") { number / 100.0 } else { number })
    }

    /// With its sign.
    pub fn number(&mut self) -> Option<f64> {
        let is_negative = matches!(self.peek(1), Some(Token::Number(_))) && self.skip("-");
        let size =
            self.take(|token| if let Token::Number(size) = token { Some(*size) } else { None })?;
        Some(if is_negative { -size } else { size })
    }

    /// A word or a number. An `OR` here is an operating room.
    pub fn level(&mut self) -> Option<String> {
        let conjunction = self.take(|token| {
            if let Token::Symbol(word @ ("and" | "or")) = token {
                Some(word.to_uppercase())
            } else {
                None
            }
        });
        conjunction
            .or_else(|| self.word())
            .or_else(|| self.number().map(|number| number.to_string()))
    }

    pub fn expect(&mut self, symbol: &'static str) -> Result<(), ImportError> {
        if self.skip(symbol) { Ok(()) } else { Err(self.expected(&format!("“{symbol}”"))) }
    }

    pub fn expected(&self, what: &str) -> ImportError {
        const QUOTE: &str = " (a name or level with spaces or punctuation goes in quotation marks)";
        let found = match self.peek(0) {
            None => "nothing".into(),
            Some(Token::Number(number)) => number.to_string(),
            Some(Token::Word(word)) => format!("“{word}”{QUOTE}"),
            Some(Token::Symbol(",")) => "“,” (write decimals with a point)".into(),
            Some(Token::Symbol(symbol)) => format!("“{symbol}”"),
        };
        self.error_at(self.next, format!("expected {what}, and found {found}"))
    }

    /// At the token that was taken last.
    pub fn error(&self, problem: impl Into<String>) -> ImportError {
        self.error_at(self.next.saturating_sub(1), problem.into())
    }

    fn error_at(&self, place: usize, problem: String) -> ImportError {
        let line =
            self.all.get(place).or(self.all.last()).map_or(self.first_line, |(line, _)| *line);
        ImportError::Formula { line, problem }
    }
}

/// The first token, and what follows it.
fn split(text: &str) -> Result<(Token, &str), String> {
    let run =
        |belongs: fn(char) -> bool| text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()));
    if let Some((spelling, symbol)) =
        SYMBOLS.iter().find(|(spelling, _)| text.starts_with(spelling))
    {
        return Ok((Token::Symbol(symbol), &text[spelling.len()..]));
    }
    if let Some(rest) = text.strip_prefix('%') {
        return Ok((Token::Symbol("%"), rest));
    }
    for (open, close) in [('"', '"'), ('“', '”'), ('\'', '\''), ('‘', '’')] {
        if let Some(rest) = text.strip_prefix(open) {
            let (word, rest) = rest.split_once(close).ok_or("a quotation mark is never closed")?;
            return Ok((Token::Word(word.trim().into()), rest));
        }
    }
    if text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        // Some journals raise the decimal point.
        let (whole, rest) = run(|c| c.is_ascii_digit());
        if let Some(fraction) =
            rest.strip_prefix('·').filter(|it| it.starts_with(|c: char| c.is_ascii_digit()))
        {
            let lowered = format!("{whole}.{fraction}");
            let (token, after) = split(&lowered)?;
            return Ok((token, &text[text.len() - after.len()..]));
        }
        let (digits, _) = run(|c| c.is_ascii_digit() || ".eE+-".contains(c));
        let longest = (1..=digits.len().min(64))
            .rev()
            .find_map(|end| Some((digits[..end].parse::<f64>().ok()?, &text[end..])));
        return match longest {
            Some((number, rest))
                if number.is_finite()
                    && !rest.starts_with(|c: char| c == '.' || c.is_ascii_digit())
                    && !rest
                        .strip_prefix('·')
                        .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit())) =>
            {
                Ok((Token::Number(number), rest))
            }
            _ => Err(format!("“{digits}” is not a number")),
        };
    }
    // A superscript is a digit to Unicode, and would vanish into the name.
    match run(|c| c.is_alphabetic() || c.is_ascii_digit() || "_.".contains(c)) {
        ("", _) => Err(format!(
            "“{}” has no meaning here; powers are written x^2, and a name with such signs goes in quotation marks",
            text.chars().next().unwrap_or(' ')
        )),
        (word, rest) => {
            let conjunction = ["and", "or"].into_iter().find(|it| word.eq_ignore_ascii_case(it));
            Ok((conjunction.map_or_else(|| Token::Word(word.into()), Token::Symbol), rest))
        }
    }
}
