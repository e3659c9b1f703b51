//! A chart as a list of marks, in CSS pixels from its top left corner.

use crate::Ink;

pub type Point = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    pub size: f64,
    pub bold: bool,
}

impl Font {
    pub(crate) const SMALL: Self = Self { size: 12.0, bold: false };
    pub(crate) const BODY: Self = Self { size: 14.0, bold: false };
    pub(crate) const STRONG: Self = Self { size: 14.0, bold: true };
}

/// The room that a chart has, and the host's measure of a text's width.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub width: f64,
    pub measure: &'a dyn Fn(&str, Font) -> f64,
}

impl Frame<'_> {
    pub(crate) fn text_width(&self, text: &str, font: Font) -> f64 {
        (self.measure)(text, font)
    }

    /// `text`, cut short with an ellipsis if it is wider than `room`.
    pub(crate) fn fit(&self, text: &str, font: Font, room: f64) -> String {
        if self.text_width(text, font) <= room {
            return text.into();
        }
        let shortened = |end: usize| format!("{}…", text[..end].trim_end());
        let ends: Vec<usize> = text.char_indices().map(|(end, _)| end).collect();
        let fitting = ends.partition_point(|&end| self.text_width(&shortened(end), font) <= room);
        fitting.checked_sub(1).map(|last| shortened(ends[last])).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Align {
    Start,
    Middle,
    End,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    /// Two opposite corners. Its edges are moved onto device pixels, and it is at least one wide.
    Rect(Point, Point),
    Polygon(Vec<Point>),
    Path {
        points: Vec<Point>,
        width: f64,
    },
    Disc {
        centre: Point,
        radius: f64,
    },
    /// `at` is halfway up the text.
    Text {
        text: String,
        at: Point,
        font: Font,
        align: Align,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mark {
    pub shape: Shape,
    pub ink: Ink,
    pub opacity: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub width: f64,
    pub height: f64,
    pub(crate) marks: Vec<Mark>,
}

impl Scene {
    pub(crate) fn new(width: f64, height: f64) -> Self {
        Self { width, height, marks: Vec::new() }
    }

    pub(crate) fn add(&mut self, shape: Shape, ink: Ink) {
        self.tint(shape, ink, 1.0);
    }

    pub(crate) fn tint(&mut self, shape: Shape, ink: Ink, opacity: f64) {
        self.marks.push(Mark { shape, ink, opacity });
    }

    pub(crate) fn text(
        &mut self,
        text: impl Into<String>,
        at: Point,
        font: Font,
        align: Align,
        ink: Ink,
    ) {
        self.add(Shape::Text { text: text.into(), at, font, align }, ink);
    }

    /// A vertical hairline.
    pub(crate) fn rule(&mut self, x: f64, [top, bottom]: [f64; 2], ink: Ink) {
        self.add(Shape::Rect((x - 0.5, top), (x + 0.5, bottom)), ink);
    }

    pub(crate) fn dashed_rule(&mut self, x: f64, [top, bottom]: [f64; 2], ink: Ink) {
        const PERIOD: f64 = 7.0;
        for dash in 0..((bottom - top) / PERIOD).ceil() as usize {
            let start = top + dash as f64 * PERIOD;
            self.rule(x, [start, (start + 4.0).min(bottom)], ink);
        }
    }

    /// An outlined rectangle filled with diagonal lines.
    pub(crate) fn hatch(&mut self, (left, top): Point, (right, bottom): Point, ink: Ink) {
        const SPACING: f64 = 5.0;
        let height = bottom - top;
        self.add(Shape::Rect((left, top), (right, bottom)), ink);
        if right - left > 2.0 {
            self.add(
                Shape::Rect((left + 1.0, top + 1.0), (right - 1.0, bottom - 1.0)),
                Ink::Surface,
            );
        }
        for line in 1..((right - left + height) / SPACING).ceil() as usize {
            let crosses_top = left + line as f64 * SPACING;
            let ends = [crosses_top.min(right), (crosses_top - height).max(left)];
            self.add(
                Shape::Path { points: ends.map(|x| (x, top + crosses_top - x)).into(), width: 1.0 },
                ink,
            );
        }
    }
}
