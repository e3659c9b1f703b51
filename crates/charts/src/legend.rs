//! A key above a chart. Its samples differ in form as well as in colour.

use crate::scene::{Align, Point, Shape};
use crate::{Font, Frame, Ink, Scene};

const SAMPLE_WIDTH: f64 = 27.0;
const LINE_HEIGHT: f64 = 19.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sample {
    Line,
    Dashes(&'static [f64], f64),
    Disc,
    Ring,
    Patch(f64),
}

/// Draws the entries from `top` down, wrapping as needed. Returns where they end.
pub(crate) fn draw(
    scene: &mut Scene,
    frame: Frame,
    top: f64,
    entries: &[(&str, Sample, Ink)],
) -> f64 {
    let (mut x, mut bottom) = (f64::MAX, top);
    for &(name, sample, ink) in entries.iter().filter(|(name, ..)| !name.is_empty()) {
        let name = frame.fit(name, Font::SMALL, frame.width - SAMPLE_WIDTH);
        let width = SAMPLE_WIDTH + frame.text_width(&name, Font::SMALL);
        if x + width > frame.width {
            (x, bottom) = (0.0, bottom + LINE_HEIGHT);
        }
        let y = bottom - LINE_HEIGHT / 2.0;
        let ends: Vec<Point> = vec![(x, y), (x + 22.0, y)];
        match sample {
            Sample::Line => scene.add(Shape::Path { points: ends, width: 2.0 }, ink),
            Sample::Dashes(pattern, width) => scene.dashes(&ends, pattern, width, ink),
            Sample::Disc => scene.add(Shape::Disc { centre: (x + 15.0, y), radius: 3.5 }, ink),
            Sample::Ring => scene.ring((x + 15.0, y), 3.5, ink),
            Sample::Patch(opacity) => {
                scene.tint(Shape::Rect((x + 6.0, y - 5.0), (x + 22.0, y + 5.0)), ink, opacity)
            }
        }
        scene.text(name, (x + SAMPLE_WIDTH, y), Font::SMALL, Align::Start, Ink::Muted);
        x += width + 14.0;
    }
    bottom
}
