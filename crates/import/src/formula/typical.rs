//! A formula's `typical` lines, and the invented patients that they describe.

use riskglass_core::math::random::{SliceRandom, seeded};
use riskglass_core::math::{descending, normal_quantile};
use riskglass_table::Table;

use super::tokens::{Token, Tokens};
use crate::ImportError;

const PATIENTS: usize = 2000;
/// A stated range holds 95% of patients, which is this many standard deviations each way.
const REACH: f64 = 1.96;
const FORMS: &str = "a value and the range of most patients, as in 62 (40 to 85), or levels and \
    their shares, as in no (70%), yes (30%)";

pub(super) struct Typical {
    pub name: String,
    spread: Spread,
}

enum Spread {
    /// The low end, the typical value, and the high end.
    Number([f64; 3]),
    /// With their shares.
    Levels(Vec<(String, f64)>),
}

impl Typical {
    /// Reads what follows the word `typical`.
    pub fn parse(mut tokens: Tokens) -> Result<Self, ImportError> {
        let name = tokens.word().ok_or_else(|| tokens.expected("a name"))?;
        tokens.expect("=")?;
        let is_range = (0..8).any(|ahead| tokens.peek(ahead) == Some(&Token::Word("to".into())));
        let spread = if is_range { number(&mut tokens) } else { levels(&mut tokens) };
        match spread.filter(|_| tokens.peek(0).is_none()).ok_or_else(|| tokens.expected(FORMS))? {
            Spread::Number([low, value, high])
                if !(low < high && (low..=high).contains(&value)) =>
            {
                Err(tokens.error(format!(
                    "the typical “{name}” must lie within its range, lowest end first"
                )))
            }
            // Published shares are rounded.
            Spread::Levels(levels)
                if (levels.iter().map(|level| level.1).sum::<f64>() - 1.0).abs() > 0.03 =>
            {
                Err(tokens.error(format!("the shares of “{name}” must add up to 100%")))
            }
            spread => Ok(Self { name, spread }),
        }
    }

    /// The value, or the most frequent level.
    pub fn value(&self) -> String {
        match &self.spread {
            Spread::Number([_, value, _]) => value.to_string(),
            Spread::Levels(levels) => levels
                [descending(&levels.iter().map(|level| level.1).collect::<Vec<_>>())[0]]
                .0
                .clone(),
        }
    }

    /// A cell for each patient. A number is normal on each side of its typical value, within its range.
    fn column(&self) -> Vec<String> {
        match self.spread {
            Spread::Number([low, value, high]) => {
                let cell = |rank: usize| {
                    let z = normal_quantile((rank as f64 + 0.5) / PATIENTS as f64) / REACH;
                    (value + z * if z < 0.0 { value - low } else { high - value })
                        .clamp(low, high)
                        .to_string()
                };
                (0..PATIENTS).map(cell).collect()
            }
            Spread::Levels(ref levels) => {
                let count = |share: f64| ((share * PATIENTS as f64).round() as usize).max(1);
                levels
                    .iter()
                    .flat_map(|(level, share)| vec![level.clone(); count(*share)])
                    .collect()
            }
        }
    }
}

fn number(tokens: &mut Tokens) -> Option<Spread> {
    let value = tokens.number()?;
    let low = tokens.skip("(").then(|| tokens.number())??;
    let high = tokens.word().and_then(|_| tokens.number())?;
    tokens.skip(")").then_some(Spread::Number([low, value, high]))
}

fn levels(tokens: &mut Tokens) -> Option<Spread> {
    let mut levels = Vec::new();
    while levels.is_empty() || tokens.skip(",") {
        let level = tokens.level()?;
        let percent = tokens.skip("(").then(|| tokens.number())??;
        (percent >= 0.0 && tokens.skip("%") && tokens.skip(")"))
            .then(|| levels.push((level, percent / 100.0)))?;
    }
    Some(Spread::Levels(levels))
}

/// Patients whose inputs are independent, since nothing says how they go together.
pub(super) fn table(typicals: &[Typical]) -> Table {
    let shuffled = |(stream, typical): (usize, &Typical)| {
        let mut cells = typical.column();
        cells.shuffle(&mut seeded(0, stream));
        cells
    };
    let columns: Vec<Vec<String>> = typicals.iter().enumerate().map(shuffled).collect();
    // Rounded shares leave the columns a little unequal. The shorter ones start again.
    let rows = columns.iter().map(Vec::len).max().unwrap_or(0);
    let names = typicals.iter().map(|typical| typical.name.clone()).collect();
    let row = |row: usize| columns.iter().map(|cells| cells[row % cells.len()].clone()).collect();
    Table::from_rows(names, (0..rows).map(row), Vec::new())
}
