//! Numbers as people type them, with a decimal point or a decimal comma.

const POWERS_OF_TEN: [f64; 14] =
    [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13];

/// What a typed number means under each convention. At least one reading exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Readings {
    /// With a decimal point, commas grouping thousands.
    pub point: Option<f64>,
    /// With a decimal comma, points grouping thousands.
    pub comma: Option<f64>,
}

impl Readings {
    /// `None` if the text is not a finite number under either convention.
    pub fn of(text: &str) -> Option<Self> {
        Self::of_plain(text).or_else(|| Self::of_any(text))
    }

    /// Nearly every cell of a table is a few digits with at most one mark between them. Those fit
    /// in an `f64`, as does their power of ten, so one division rounds as a parser would.
    #[inline(always)]
    pub fn of_plain(text: &str) -> Option<Self> {
        const MAX_DIGITS: usize = 15;
        let (sign, bytes) = match text.as_bytes() {
            [b'-', rest @ ..] => (-1.0, rest),
            all => (1.0, all),
        };
        if bytes.len() > MAX_DIGITS || !bytes.last()?.is_ascii_digit() {
            return None;
        }
        let (digits, mark) = digits_and_mark(bytes)?;
        let whole = sign * digits as f64;
        let Some(at) = mark else { return Some(Self { point: Some(whole), comma: Some(whole) }) };
        let decimals = bytes.len() - at - 1;
        let decimal = Some(whole / POWERS_OF_TEN[decimals]);
        let grouped = (decimals == 3 && at <= 3 && bytes[0] != b'0').then_some(whole);
        let (point, comma) =
            if bytes[at] == b'.' { (decimal, grouped) } else { (grouped, decimal) };
        Some(Self { point, comma })
    }

    fn of_any(text: &str) -> Option<Self> {
        let text =
            Some(text.trim()).filter(|text| text.bytes().any(|byte| byte.is_ascii_digit()))?;
        // Some journals raise the decimal point.
        if text.contains('·') {
            return Some(Self {
                point: Some(read(&text.replace('·', "."), '.', ',')?),
                comma: None,
            });
        }
        let point = read(text, '.', ',');
        let comma = if text.contains(['.', ',']) { read(text, ',', '.') } else { point };
        (point.is_some() || comma.is_some()).then_some(Self { point, comma })
    }

    /// The value, unless the conventions disagree, as they do on `1,250`.
    #[inline]
    pub fn unambiguous(self) -> Option<f64> {
        match (self.point, self.comma) {
            (Some(point), Some(comma)) if point != comma => None,
            (point, comma) => point.or(comma),
        }
    }
}

/// The digits as one whole number, and the place of any mark, which is not the first byte.
#[inline(always)]
fn digits_and_mark(bytes: &[u8]) -> Option<(i64, Option<usize>)> {
    let (mut digits, mut at) = (0, 0);
    let mut read_digits = |at: &mut usize| {
        while let Some(digit) =
            bytes.get(*at).map(|byte| byte.wrapping_sub(b'0')).filter(|&digit| digit < 10)
        {
            (digits, *at) = (10 * digits + i64::from(digit), *at + 1);
        }
    };
    read_digits(&mut at);
    let mark = (at > 0 && matches!(bytes.get(at), Some(b'.' | b','))).then_some(at);
    if mark.is_some() {
        at += 1;
        read_digits(&mut at);
    }
    (at == bytes.len()).then_some((digits, mark))
}

fn read(text: &str, decimal: char, thousands: char) -> Option<f64> {
    let groups_digits = |c: char| c == thousands || c == '\'' || c == '’' || c.is_whitespace();
    let parse = |text: &str| text.parse().ok().filter(|value: &f64| value.is_finite());
    if decimal == '.'
        && let Some(value) = parse(text)
    {
        return Some(value);
    }
    let unsigned = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((unsigned, ""));
    if let Some((first, rest)) = whole.split_once(groups_digits) {
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
        let is_group = |group: &str| group.len() == 3 && group.bytes().all(|b| b.is_ascii_digit());
        if !leads || !rest.split(groups_digits).all(is_group) {
            return None;
        }
    }
    let mut plain = String::from(if text.starts_with(['-', '−']) { "-" } else { "+" });
    plain.extend(whole.chars().filter(|&c| !groups_digits(c)));
    if !fraction.is_empty() {
        plain.push('.');
        plain.push_str(fraction);
    }
    parse(&plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_decimal_mark_gives_the_same_value() {
        for (text, value) in [
            ("2.4", 2.4),
            (" 2,4 ", 2.4),
            (",5", 0.5),
            ("2,", 2.0),
            ("0,250", 0.25),
            ("−1,5", -1.5),
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("1,234,567", 1_234_567.0),
            ("1\u{a0}234", 1234.0),
            ("1,5e3", 1500.0),
            ("1·040", 1.04),
        ] {
            assert_eq!(Readings::of(text).and_then(Readings::unambiguous), Some(value), "{text}");
        }
    }

    #[test]
    fn three_digits_after_a_lone_mark_have_two_readings() {
        assert_eq!(
            Readings::of("1,250"),
            Some(Readings { point: Some(1250.0), comma: Some(1.25) })
        );
    }

    proptest::proptest! {
        #[test]
        fn plain_numbers_are_read_as_any_other(text in "-?[0-9]{1,5}([.,][0-9]{3}|[.,][0-9]{1,9})?") {
            proptest::prop_assert!(Readings::of_plain(&text).is_some());
            proptest::prop_assert_eq!(Readings::of_plain(&text), Readings::of_any(&text));
        }
    }

    #[test]
    fn text_and_infinities_are_not_numbers() {
        for text in
            ["", "-", ".", "abc", "1.2.3", "1,2,3", "1 2", "inf", "NaN", "1e999", "--1", "7o"]
        {
            assert_eq!(Readings::of(text), None, "{text}");
        }
    }
}
