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

    /// `text` in lines that fit.
    fn wrap(&self, text: &str, font: Font) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace() {
            match lines
                .last_mut()
                .filter(|line| self.text_width(&format!("{line} {word}"), font) <= self.width)
            {
                Some(line) => *line += &format!(" {word}"),
                None => lines.push(self.fit(word, font, self.width)),
            }
        }
        lines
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
    pub regions: Vec<Region>,
    pub(crate) marks: Vec<Mark>,
}

/// A strip across a chart, with more to say about it when it is pointed at.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub top: f64,
    pub bottom: f64,
    pub detail: String,
}

impl Scene {
    /// What [`Self::framed`] adds on each side.
    pub const SIDE_MARGIN: f64 = 12.0;

    pub(crate) fn new(width: f64, height: f64) -> Self {
        Self { width, height, ..Self::default() }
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
        // XML cannot hold control characters.
        let text = text.into().replace(char::is_control, " ");
        self.add(Shape::Text { text, at, font, align }, ink);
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

    /// A dashed upright line, with its name above it.
    pub(crate) fn marker(&mut self, frame: Frame, name: &str, x: f64, span: [f64; 2]) {
        let name = frame.fit(name, Font::SMALL, frame.width);
        let half = frame.text_width(&name, Font::SMALL) / 2.0;
        self.dashed_rule(x, span, Ink::Muted);
        self.text(
            name,
            (x.min(frame.width - half).max(half), span[0] - 8.0),
            Font::SMALL,
            Align::Middle,
            Ink::Muted,
        );
    }

    /// `pattern` has the lengths of a dash, a gap, and any more of them in turn.
    pub(crate) fn dashes(&mut self, points: &[Point], pattern: &[f64], width: f64, ink: Ink) {
        let mut lengths = pattern.iter().copied().cycle();
        let mut next_length = || lengths.next().unwrap_or(f64::INFINITY);
        let (mut dash, mut is_drawing, mut left) =
            (Vec::from_iter(points.first().copied()), true, next_length());
        for pair in points.windows(2) {
            let (mut from, to) = (pair[0], pair[1]);
            let mut length = libm::hypot(to.0 - from.0, to.1 - from.1);
            while length > left {
                from = (
                    from.0 + (to.0 - from.0) * left / length,
                    from.1 + (to.1 - from.1) * left / length,
                );
                length -= left;
                dash.push(from);
                let finished = std::mem::replace(&mut dash, vec![from]);
                if is_drawing {
                    self.add(Shape::Path { points: finished, width }, ink);
                }
                (is_drawing, left) = (!is_drawing, next_length());
            }
            left -= length;
            dash.push(to);
        }
        if is_drawing {
            self.add(Shape::Path { points: dash, width }, ink);
        }
    }

    pub(crate) fn ring(&mut self, centre: Point, radius: f64, ink: Ink) {
        self.dot(centre, radius, false, ink);
    }

    pub(crate) fn dot(&mut self, centre: Point, radius: f64, filled: bool, ink: Ink) {
        self.add(Shape::Disc { centre, radius }, ink);
        if !filled {
            self.add(Shape::Disc { centre, radius: radius - 1.1 }, Ink::Surface);
        }
    }

    /// The scene as a picture that stands alone: on its own background, under a title and above a note.
    pub fn framed(self, frame: Frame, title: &str, note: &str) -> Self {
        const MARGIN: Point = (Scene::SIDE_MARGIN, 40.0);
        const LINE_HEIGHT: f64 = 16.0;
        let (lines, foot) = (frame.wrap(note, Font::SMALL), MARGIN.1 + self.height + 6.0);
        let mut picture =
            Self::new(self.width + 2.0 * MARGIN.0, foot + LINE_HEIGHT * lines.len() as f64 + 10.0);
        picture.add(Shape::Rect((0.0, 0.0), (picture.width, picture.height)), Ink::Surface);
        picture.text(
            frame.fit(title, Font::STRONG, self.width),
            (MARGIN.0, 22.0),
            Font::STRONG,
            Align::Start,
            Ink::Text,
        );
        for (index, line) in lines.into_iter().enumerate() {
            picture.text(
                line,
                (MARGIN.0, foot + LINE_HEIGHT * (index as f64 + 0.5)),
                Font::SMALL,
                Align::Start,
                Ink::Muted,
            );
        }
        for mut mark in self.marks {
            let points = match &mut mark.shape {
                Shape::Rect(corner, opposite) => vec![corner, opposite],
                Shape::Polygon(points) | Shape::Path { points, .. } => points.iter_mut().collect(),
                Shape::Disc { centre: point, .. } | Shape::Text { at: point, .. } => vec![point],
            };
            for point in points {
                *point = (point.0 + MARGIN.0, point.1 + MARGIN.1);
            }
            picture.marks.push(mark);
        }
        picture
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
