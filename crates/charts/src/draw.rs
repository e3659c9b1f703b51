//! Draws a scene on a plotters backend.
//!
//! Backends take whole numbers and know nothing of pixel ratios, so they are given coordinates in
//! fractions of a device pixel, and the host scales their output down by [`SUBPIXELS`].

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use plotters_backend::DrawingErrorKind;
use plotters_svg::SVGBackend;

use crate::scene::{Align, Point, Shape};
use crate::{Palette, Scene};

/// Backend units per device pixel.
pub const SUBPIXELS: f64 = 8.0;
pub const FONT_FAMILY: &str = "system-ui, sans-serif";

impl Scene {
    pub fn draw<B: DrawingBackend>(
        &self,
        backend: &mut B,
        palette: Palette,
        pixel_ratio: f64,
    ) -> Result<(), DrawingErrorKind<B::ErrorType>> {
        self.draw_with_text_scale(backend, palette, pixel_ratio, 1.0)
    }

    pub fn to_svg(&self, palette: Palette) -> String {
        self.to_svg_sized(palette, |pixels| pixels.to_string())
    }

    /// `length` writes the picture's width or height, with its unit.
    pub fn to_svg_sized(&self, palette: Palette, length: fn(f64) -> String) -> String {
        // The SVG backend divides every font size by this.
        const TEXT_SCALE: f64 = 1.24;
        let [width, height] = [self.width, self.height].map(f64::ceil);
        let size = ((width * SUBPIXELS) as u32, (height * SUBPIXELS) as u32);
        let mut svg = String::new();
        let drawn = self.draw_with_text_scale(
            &mut SVGBackend::with_string(&mut svg, size),
            palette,
            1.0,
            TEXT_SCALE,
        );
        drawn.expect("writing to a string cannot fail");
        svg.replacen(
            &format!(r#"width="{}" height="{}""#, size.0, size.1),
            &format!(r#"width="{}" height="{}""#, length(width), length(height)),
            1,
        )
    }

    fn draw_with_text_scale<B: DrawingBackend>(
        &self,
        backend: &mut B,
        palette: Palette,
        pixel_ratio: f64,
        text_scale: f64,
    ) -> Result<(), DrawingErrorKind<B::ErrorType>> {
        let units = |length: f64| (length * pixel_ratio * SUBPIXELS).round();
        let place = |&(x, y): &Point| (units(x) as i32, units(y) as i32);
        let snap = |a: f64, b: f64| {
            let start = (a.min(b) * pixel_ratio).round();
            let end = (a.max(b) * pixel_ratio).round().max(start + 1.0);
            [start, end].map(|pixel| (pixel * SUBPIXELS) as i32)
        };
        for mark in &self.marks {
            let colour = palette.colour(mark.ink).mix(mark.opacity);
            match &mark.shape {
                Shape::Rect(a, b) => {
                    let ([left, right], [top, bottom]) = (snap(a.0, b.0), snap(a.1, b.1));
                    backend.draw_rect((left, top), (right, bottom), &colour.filled(), true)
                }
                Shape::Polygon(points) => {
                    backend.fill_polygon(points.iter().map(place), &colour.filled())
                }
                Shape::Path { points, width } => backend.draw_path(
                    points.iter().map(place),
                    &colour.stroke_width(units(*width) as u32),
                ),
                Shape::Disc { centre, radius } => backend.draw_circle(
                    place(centre),
                    units(*radius) as u32,
                    &colour.filled(),
                    true,
                ),
                Shape::Text { text, at, font, align } => {
                    let weight = if font.bold { FontStyle::Bold } else { FontStyle::Normal };
                    let anchor = match align {
                        Align::Start => HPos::Left,
                        Align::Middle => HPos::Center,
                        Align::End => HPos::Right,
                    };
                    let style = FontDesc::new(
                        FontFamily::Name(FONT_FAMILY),
                        units(font.size) * text_scale,
                        weight,
                    )
                    .color(&colour);
                    backend.draw_text(text, &style.pos(Pos::new(anchor, VPos::Center)), place(at))
                }
            }?;
        }
        backend.present()
    }
}
