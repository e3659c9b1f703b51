//! The waterfall from the background's average to one patient's output.

mod layout;

use riskglass_core::Scale;
use riskglass_core::math::by_magnitude;

use crate::{Drawing, Frame, Scene, Table};

/// As many bars as a page has room for.
pub const MAX_BARS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Waterfall {
    pub scale: Scale,
    /// On that scale. It is marked if it lies within the axis.
    pub threshold: Option<f64>,
    /// The average, each contribution, then the patient.
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub label: String,
    /// The value that was entered, or a word on what the row stands for.
    pub detail: String,
    pub kind: RowKind,
    pub from: f64,
    pub to: f64,
    /// Of a single input's sampled contribution.
    pub standard_error: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowKind {
    /// A level and not a change: `from` equals `to`.
    Total,
    Entered,
    Blanks,
}

/// One contribution.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Part {
    pub label: String,
    /// The value that was entered.
    pub detail: String,
    pub size: f64,
    pub standard_error: Option<f64>,
    /// Whether it rests on a typical value, and not an entered one.
    pub is_blank: bool,
}

impl Waterfall {
    /// `names` are those of the starting level and of the final one. The smallest parts share a
    /// bar, so that those entered take at most `max_bars`.
    pub fn new(scale: Scale, names: [&str; 2], base: f64, parts: &[Part], max_bars: usize) -> Self {
        let by_size = by_magnitude(&parts.iter().map(|part| part.size).collect::<Vec<_>>());
        let (blanks, mut entered): (Vec<&Part>, Vec<&Part>) =
            by_size.into_iter().map(|index| &parts[index]).partition(|part| part.is_blank);
        let others =
            entered.split_off(if entered.len() > max_bars { max_bars - 1 } else { entered.len() });

        let mut level = base;
        let mut row = |label: &str, detail: &str, kind: RowKind, parts: &[&Part]| {
            let from = level;
            level += parts.iter().map(|part| part.size).sum::<f64>();
            let standard_error = if let [only] = parts { only.standard_error } else { None };
            Row {
                label: label.into(),
                detail: detail.into(),
                kind,
                from,
                to: level,
                standard_error,
            }
        };
        let mut rows = vec![row(names[0], "", RowKind::Total, &[])];
        rows.extend(
            entered.iter().map(|&part| row(&part.label, &part.detail, RowKind::Entered, &[part])),
        );
        if !others.is_empty() {
            rows.push(row(&format!("{} others", others.len()), "", RowKind::Entered, &others));
        }
        if !blanks.is_empty() {
            rows.push(row(
                &format!("{} not entered", blanks.len()),
                "typical values",
                RowKind::Blanks,
                &blanks,
            ));
        }
        rows.push(row(
            names[1],
            if blanks.is_empty() { "" } else { "with typical values" },
            RowKind::Total,
            &[],
        ));
        Self { scale, threshold: None, rows }
    }

    /// A level as text: `41.2%`, or `−0.36` in log-odds.
    pub fn level(&self, value: f64) -> String {
        match self.scale {
            Scale::Probability => {
                format!("{:.1}%", 100.0 * value).replace("-0.0", "0.0").replace('-', "−")
            }
            Scale::LogOdds => format!("{value:.2}").replace('-', "−"),
        }
    }

    /// A row's change as text, with its sign: `+12.3` percentage points, or `+0.52` in log-odds.
    pub fn change(&self, row: &Row) -> String {
        let size = |value: f64| self.level(value.abs()).replace('%', "");
        let (change, is_up) = (size(row.to - row.from), row.to > row.from);
        let sign = if change == size(0.0) {
            ""
        } else if is_up {
            "+"
        } else {
            "−"
        };
        let error = row.standard_error.map(|error| match self.scale {
            Scale::Probability => format!(" ± {:.2}", 100.0 * error),
            Scale::LogOdds => format!(" ± {error:.3}"),
        });
        format!("{sign}{change}{}", error.unwrap_or_default())
    }

    /// Every row's label and figure, in one line.
    pub fn describe(&self) -> String {
        self.rows
            .iter()
            .map(|row| format!("{} {}", row.label, self.figure(row)))
            .collect::<Vec<_>>()
            .join("; ")
    }

    fn figure(&self, row: &Row) -> String {
        if row.kind == RowKind::Total { self.level(row.to) } else { self.change(row) }
    }

    fn detail(&self, row: &Row) -> String {
        let name = if row.detail.is_empty() {
            row.label.clone()
        } else {
            format!("{}, {}", row.label, row.detail)
        };
        let unit = if self.scale == Scale::Probability { "points" } else { "in log-odds" };
        match row.kind {
            RowKind::Total => format!("{name}: {}", self.level(row.to)),
            _ => format!(
                "{name}: {} {unit}, from {} to {}",
                self.change(row),
                self.level(row.from),
                self.level(row.to)
            ),
        }
    }
}

impl Drawing for Waterfall {
    fn scene(&self, frame: Frame) -> Scene {
        self.lay_out(frame)
    }

    fn table(&self) -> Table {
        let row = |row: &Row| {
            let change = if row.kind == RowKind::Total { String::new() } else { self.change(row) };
            vec![row.label.clone(), row.detail.clone(), change, self.level(row.to)]
        };
        Table::new(&["Input", "Value", "Change", "Total"], self.rows.iter().map(row).collect())
    }
}

#[cfg(test)]
mod tests {
    use riskglass_core::BLANK;

    use super::*;
    use crate::scene::Shape;
    use crate::{Font, Palette};

    fn waterfall(patient: &[f64], values: &[f64]) -> Waterfall {
        let part = |(value, &size): (&f64, &f64)| Part {
            label: "a very long <b>name</b> for an input".into(),
            size,
            is_blank: value.is_nan(),
            ..Part::default()
        };
        let parts: Vec<Part> = patient.iter().zip(values).map(part).collect();
        Waterfall::new(Scale::Probability, ["Average", "Patient"], 0.25, &parts, MAX_BARS)
    }

    #[test]
    fn a_label_stays_text_in_an_svg() {
        let svg = waterfall(&[1.0], &[0.1])
            .scene(Frame { width: 600.0, measure: &|_, _| 1.0 })
            .to_svg(Palette::default());
        assert!(
            svg.starts_with(r#"<svg width="600" "#)
                && svg.contains("&lt;b&gt;name")
                && !svg.contains("<b>")
        );
    }

    #[test]
    fn bars_run_from_largest_to_smallest_with_the_blanks_as_one() {
        let waterfall = waterfall(&[1.0, BLANK, 2.0, BLANK], &[0.05, 0.01, -0.1, 0.02]);
        let figures: Vec<String> = waterfall.rows.iter().map(|row| waterfall.figure(row)).collect();
        assert_eq!(figures, ["25.0%", "−10.0", "+5.0", "+3.0", "23.0%"]);
        assert_eq!(waterfall.rows[3].label, "2 not entered");
    }

    #[test]
    fn a_wide_model_still_adds_up() {
        let waterfall = waterfall(&[1.0; 40], &[0.01; 40]);
        let [.., others, patient] = &waterfall.rows[..] else { panic!("too few rows") };
        assert_eq!(others.label, "25 others");
        assert!((others.to - patient.to).abs() < 1e-12);
    }

    #[test]
    fn text_stays_inside_the_chart_at_any_width() {
        let measure = |text: &str, font: Font| 0.6 * font.size * text.chars().count() as f64;
        for width in [256.0, 519.0, 520.0, 900.0] {
            let scene =
                waterfall(&[1.0, 2.0], &[0.7, -0.2]).scene(Frame { width, measure: &measure });
            for mark in &scene.marks {
                let Shape::Text { text, at, font, align } = &mark.shape else { continue };
                let start = at.0 - measure(text, *font) * (*align as u8 as f64) / 2.0;
                assert!(
                    start >= -3.0 && start + measure(text, *font) <= width + 3.0,
                    "{text} at {width}"
                );
            }
        }
    }
}
