//! The waterfall from the background's average to one patient's output.

use riskglass_core::math::descending;
use riskglass_core::number::significant;
use riskglass_core::{Explanation, Input, Scale};

use crate::axis::Axis;
use crate::scene::{Align, Shape};
use crate::{Font, Frame, Ink, Scene};

/// Entered inputs beyond this many share one bar.
const MAX_BARS: usize = 16;
/// In less room than this, each label stands above its bar.
const MIN_WIDTH_FOR_COLUMNS: f64 = 520.0;
const BAR_HEIGHT: f64 = 14.0;
const TICK_SPACING: f64 = 52.0;
const GAP: f64 = 8.0;

/// The same rows serve the chart and its table.
#[derive(Clone, Debug, PartialEq)]
pub struct Waterfall {
    pub scale: Scale,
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

impl Waterfall {
    pub fn new(inputs: &[Input], patient: &[f64], explanation: &Explanation, scale: Scale) -> Self {
        let Explanation { base, output, values, standard_errors } = explanation;
        let by_size = descending(&values.iter().map(|value| value.abs()).collect::<Vec<_>>());
        let (blanks, mut entered): (Vec<usize>, Vec<usize>) =
            by_size.into_iter().partition(|&input| patient[input].is_nan());
        let others =
            entered.split_off(if entered.len() > MAX_BARS { MAX_BARS - 1 } else { entered.len() });

        let total = |label: &str, detail: &str, level: f64| Row {
            label: label.into(),
            detail: detail.into(),
            kind: RowKind::Total,
            from: level,
            to: level,
            standard_error: None,
        };
        let mut rows = vec![total("Average patient", "", *base)];
        let mut bar = |label: String, detail: String, kind: RowKind, members: &[usize]| {
            let from = rows[rows.len() - 1].to;
            let to = from + members.iter().map(|&input| values[input]).sum::<f64>();
            let standard_error = standard_errors
                .as_ref()
                .filter(|_| members.len() == 1)
                .map(|errors| errors[members[0]]);
            rows.extend((!members.is_empty()).then_some(Row {
                label,
                detail,
                kind,
                from,
                to,
                standard_error,
            }));
        };
        for input in entered {
            bar(
                inputs[input].label.clone(),
                inputs[input].show(patient[input]),
                RowKind::Entered,
                &[input],
            );
        }
        bar(format!("{} other inputs", others.len()), String::new(), RowKind::Entered, &others);
        bar(
            format!("{} not entered", blanks.len()),
            "typical values".into(),
            RowKind::Blanks,
            &blanks,
        );
        rows.push(total(
            "This patient",
            if blanks.is_empty() { "" } else { "with typical values" },
            *output,
        ));
        Self { scale, rows }
    }

    /// A level as text: `41.2%`, or `−0.36` in log-odds.
    pub fn level(&self, value: f64) -> String {
        match self.scale {
            Scale::Probability => format!("{:.1}%", 100.0 * value.abs()),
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
        let error = row.standard_error.map(|error| format!(" ± {}", size(error)));
        format!("{sign}{change}{}", error.unwrap_or_default())
    }

    /// `threshold` is on the waterfall's scale. It is marked if it lies within the axis.
    pub fn scene(&self, frame: Frame, threshold: f64) -> Scene {
        let layout = Layout::new(self, frame);
        let (axis, top) = (layout.axis, layout.top(0));
        let bottom = layout.top(self.rows.len());
        let mut scene = Scene::new(frame.width, bottom + 24.0);
        // Where labels stand above the bars, long lines would run through them.
        let spans: Vec<[f64; 2]> = match layout.stacked {
            true => (0..self.rows.len())
                .map(|row| layout.bar(row))
                .map(|[a, b]| [a - 2.0, b + 2.0])
                .collect(),
            false => vec![[top, bottom]],
        };
        for tick in axis.ticks(TICK_SPACING) {
            spans.iter().for_each(|&span| scene.rule(axis.position(tick), span, Ink::Grid));
            let label = match self.scale {
                Scale::Probability => format!("{}%", significant(100.0 * tick, 4)),
                Scale::LogOdds => significant(tick, 4).replace('-', "−"),
            };
            scene.text(
                label,
                (axis.position(tick), bottom + 13.0),
                Font::SMALL,
                Align::Middle,
                Ink::Muted,
            );
        }
        if axis.contains(threshold) {
            let x = axis.position(threshold);
            spans.iter().for_each(|&span| scene.dashed_rule(x, span, Ink::Muted));
            scene.text(
                "threshold",
                (x.clamp(30.0, frame.width - 30.0), top - 9.0),
                Font::SMALL,
                Align::Middle,
                Ink::Muted,
            );
        }
        for (index, row) in self.rows.iter().enumerate() {
            self.draw_bar(&mut scene, &layout, index);
            self.draw_labels(&mut scene, frame, &layout, row, layout.text_height(index));
        }
        scene
    }

    fn draw_bar(&self, scene: &mut Scene, layout: &Layout, index: usize) {
        let row = &self.rows[index];
        let [top, bottom] = layout.bar(index);
        let [from, to] = [row.from, row.to].map(|value| layout.axis.position(value));
        let middle = top.midpoint(bottom);
        if index + 1 < self.rows.len() && !layout.stacked {
            scene.rule(to, [middle, layout.bar(index + 1)[0] + 2.0], Ink::Muted);
        }
        let (corner, opposite) = ((from.min(to), top), (from.max(to), bottom));
        match row.kind {
            RowKind::Total => {
                scene.add(Shape::Disc { centre: (to, middle), radius: 6.0 }, Ink::Text)
            }
            RowKind::Blanks => scene.hatch(corner, opposite, Ink::Muted),
            RowKind::Entered if (to - from).abs() < 2.0 => {
                scene.add(Shape::Rect(corner, opposite), row.ink())
            }
            RowKind::Entered => {
                let neck = to - (to - from).clamp(-5.0, 5.0);
                let arrow =
                    vec![(from, top), (neck, top), (to, middle), (neck, bottom), (from, bottom)];
                scene.add(Shape::Polygon(arrow), row.ink());
            }
        }
    }

    fn draw_labels(&self, scene: &mut Scene, frame: Frame, layout: &Layout, row: &Row, y: f64) {
        let label = frame.fit(&row.label, row.font(), layout.label_room);
        let indent = frame.text_width(&label, row.font()) + GAP;
        scene.text(label, (0.0, y), row.font(), Align::Start, Ink::Text);
        scene.text(
            frame.fit(&row.detail, Font::BODY, layout.label_room - indent),
            (indent, y),
            Font::BODY,
            Align::Start,
            Ink::Muted,
        );
        scene.text(self.figure(row), (frame.width, y), Font::STRONG, Align::End, row.ink());
    }

    fn figure(&self, row: &Row) -> String {
        if row.kind == RowKind::Total { self.level(row.to) } else { self.change(row) }
    }
}

impl Row {
    fn font(&self) -> Font {
        if self.kind == RowKind::Total { Font::STRONG } else { Font::BODY }
    }

    fn ink(&self) -> Ink {
        match self.kind {
            RowKind::Total => Ink::Text,
            RowKind::Entered if self.to > self.from => Ink::Raises,
            RowKind::Entered if self.to < self.from => Ink::Lowers,
            _ => Ink::Muted,
        }
    }
}

struct Layout {
    stacked: bool,
    label_room: f64,
    axis: Axis,
}

impl Layout {
    fn new(waterfall: &Waterfall, frame: Frame) -> Self {
        let widest =
            |width: &dyn Fn(&Row) -> f64| waterfall.rows.iter().map(width).fold(0.0, f64::max);
        let figures = widest(&|row| frame.text_width(&waterfall.figure(row), Font::STRONG))
            .max(48.0)
            + 2.0 * GAP;
        let stacked = frame.width < MIN_WIDTH_FOR_COLUMNS;
        // The room does not follow the labels, so that the bars keep their place as one types.
        let label_room =
            if stacked { frame.width - figures } else { (0.42 * frame.width).min(290.0) };
        let positions = if stacked {
            [16.0, frame.width - 18.0]
        } else {
            [label_room + 2.0 * GAP, frame.width - figures]
        };
        let min_span = if waterfall.scale == Scale::Probability { 0.01 } else { 0.1 };
        let axis = Axis::around(
            waterfall.rows.iter().map(|row| row.to),
            min_span,
            positions,
            TICK_SPACING,
        );
        Self { stacked, label_room, axis }
    }

    fn top(&self, row: usize) -> f64 {
        18.0 + row as f64 * if self.stacked { 42.0 } else { 27.0 }
    }

    fn text_height(&self, row: usize) -> f64 {
        self.top(row) + if self.stacked { 12.0 } else { 14.0 }
    }

    fn bar(&self, row: usize) -> [f64; 2] {
        let top = self.top(row) + if self.stacked { 23.0 } else { 6.0 };
        [top, top + BAR_HEIGHT]
    }
}

#[cfg(test)]
mod tests {
    use riskglass_core::BLANK;

    use super::*;

    fn waterfall(patient: &[f64], values: &[f64]) -> Waterfall {
        let inputs: Vec<Input> = (0..values.len())
            .map(|i| Input::number(&format!("a very long name for input {i}")))
            .collect();
        let output = 0.25 + values.iter().sum::<f64>();
        let explanation =
            Explanation { base: 0.25, output, values: values.into(), standard_errors: None };
        Waterfall::new(&inputs, patient, &explanation, Scale::Probability)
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
        assert_eq!(others.label, "25 other inputs");
        assert!((others.to - patient.to).abs() < 1e-12);
    }

    #[test]
    fn text_stays_inside_the_chart_at_any_width() {
        let measure = |text: &str, font: Font| 0.6 * font.size * text.chars().count() as f64;
        for width in [256.0, 519.0, 520.0, 900.0] {
            let scene =
                waterfall(&[1.0, 2.0], &[0.7, -0.2]).scene(Frame { width, measure: &measure }, 0.3);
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
