//! One number against another: curves, steps and dots, each with optional intervals.

use riskglass_core::Range;

use crate::axis::Axis;
use crate::legend::{self, Sample};
use crate::scene::{Align, Point, Shape};
use crate::{Dimension, Drawing, Font, Frame, Ink, Scene, Table};

pub(crate) const X_SPACING: f64 = 48.0;
/// For lines that must be told apart, in grey too. No more than these can be.
pub const PENS: [(Ink, Style); 6] = [
    (Ink::Accent, Style::Line),
    (Ink::Raises, Style::Broken(&[8.0, 3.0])),
    (Ink::Text, Style::Broken(&[2.0, 3.0])),
    (Ink::Amber, Style::Broken(&[9.0, 3.0, 2.0, 3.0])),
    (Ink::Lowers, Style::Broken(&[2.0, 2.0, 2.0, 8.0])),
    (Ink::Faint, Style::Line),
];
const DASHES: &[f64] = &[6.0, 4.0];
const Y_SPACING: f64 = 28.0;
const BAND_OPACITY: f64 = 0.18;
const DENSITY_OPACITY: f64 = 0.3;
/// A smooth curve's table is thinned to about this many rows.
const MAX_CURVE_ROWS: usize = 25;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plot {
    pub x: Dimension,
    pub y: Dimension,
    pub series: Vec<Series>,
    /// What the intervals are.
    pub interval_name: String,
    /// Named values of x, each marked by an upright line.
    pub markers: Vec<(String, f64)>,
    /// Shares of patients in equal parts of the x axis, drawn along its foot.
    pub density: Vec<f64>,
    /// The height of the area within the axes, in pixels.
    pub height: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// A series with no name is left out of the legend.
    pub name: String,
    pub style: Style,
    pub ink: Ink,
    pub data: Vec<Datum>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Line,
    /// For a line of reference.
    Dashes,
    /// A line of dashes and gaps with these lengths.
    Broken(&'static [f64]),
    /// Each value holds from its x to the next.
    Steps,
    /// Steps, filled down to zero.
    Histogram,
    Dots,
    Rings,
    /// Small and faint, for thousands of points.
    Specks,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Datum {
    pub x: f64,
    pub y: f64,
    pub interval: Option<Range>,
}

impl Series {
    /// Points that are not finite are left out.
    pub fn new(name: &str, style: Style, ink: Ink, mut data: Vec<Datum>) -> Self {
        data.retain(|datum| datum.x.is_finite() && datum.y.is_finite());
        for datum in &mut data {
            datum.interval = datum.interval.filter(|range| range.low < range.high);
        }
        Self { name: name.into(), style, ink, data }
    }

    pub fn through(name: &str, style: Style, ink: Ink, points: &[(f64, f64)]) -> Self {
        Self::new(
            name,
            style,
            ink,
            points.iter().map(|&(x, y)| Datum { x, y, interval: None }).collect(),
        )
    }

    fn draw(&self, scene: &mut Scene, x: Axis, y: Axis) {
        let trace = |value: &dyn Fn(&Datum) -> f64| {
            let mut points: Vec<Point> = Vec::new();
            for (index, datum) in self.data.iter().enumerate() {
                points.push((x.within(datum.x), y.within(value(datum))));
                if matches!(self.style, Style::Steps | Style::Histogram) {
                    points.push((
                        x.within(self.data.get(index + 1).map_or(f64::MAX, |next| next.x)),
                        y.within(value(datum)),
                    ));
                }
            }
            points
        };
        let outline = |lower: Vec<Point>, upper: Vec<Point>| {
            Shape::Polygon(lower.into_iter().chain(upper.into_iter().rev()).collect())
        };
        let points = trace(&|datum| datum.y);
        if self.style == Style::Specks {
            let speck =
                |centre| scene.tint(Shape::Disc { centre, radius: 1.2 }, self.ink, DENSITY_OPACITY);
            return points.into_iter().for_each(speck);
        }
        let (lows, highs) = (
            trace(&|d| d.interval.map_or(d.y, |range| range.low)),
            trace(&|d| d.interval.map_or(d.y, |range| range.high)),
        );
        if matches!(self.style, Style::Dots | Style::Rings) {
            for ((centre, low), high) in points.into_iter().zip(lows).zip(highs) {
                scene.add(Shape::Path { points: vec![low, high], width: 1.5 }, self.ink);
                scene.dot(centre, 4.0, self.style == Style::Dots, self.ink);
            }
            return;
        }
        if lows != highs {
            scene.tint(outline(lows, highs), self.ink, BAND_OPACITY);
        }
        match self.style {
            Style::Dashes => scene.dashes(&points, DASHES, 1.5, self.ink),
            Style::Broken(pattern) => scene.dashes(&points, pattern, 2.0, self.ink),
            Style::Histogram => scene.tint(outline(trace(&|_| 0.0), points), self.ink, 0.45),
            _ => scene.add(Shape::Path { points, width: 2.0 }, self.ink),
        }
    }

    fn sample(&self) -> Sample {
        match self.style {
            Style::Line | Style::Steps => Sample::Line,
            Style::Dashes => Sample::Dashes(DASHES, 1.5),
            Style::Broken(pattern) => Sample::Dashes(pattern, 2.0),
            Style::Histogram => Sample::Patch(0.45),
            Style::Dots | Style::Specks => Sample::Disc,
            Style::Rings => Sample::Ring,
        }
    }
}

impl Plot {
    fn data(&self) -> impl Iterator<Item = &Datum> {
        self.series.iter().flat_map(|series| &series.data)
    }

    fn draw_legend(&self, scene: &mut Scene, frame: Frame) -> f64 {
        let mut entries: Vec<_> = self
            .series
            .iter()
            .map(|series| (series.name.as_str(), series.sample(), series.ink))
            .collect();
        let has_band = |series: &&Series| {
            !matches!(series.style, Style::Dots | Style::Rings)
                && series.data.iter().any(|datum| datum.interval.is_some())
        };
        entries.extend(
            self.series.iter().find(has_band).map(|series| {
                (self.interval_name.as_str(), Sample::Patch(BAND_OPACITY), series.ink)
            }),
        );
        legend::draw(scene, frame, 0.0, &entries)
    }

    /// The scene, and its x and y axes.
    pub(crate) fn lay_out(&self, frame: Frame) -> (Scene, Axis, Axis) {
        let mut scene = Scene::new(frame.width, 0.0);
        let title_height = self.draw_legend(&mut scene, frame) + 10.0;
        scene.text(
            frame.fit(&self.y.title, Font::SMALL, frame.width),
            (0.0, title_height),
            Font::SMALL,
            Align::Start,
            Ink::Text,
        );
        let top = title_height + if self.markers.is_empty() { 18.0 } else { 30.0 };
        let bottom = top + self.height;
        let foot = bottom + if self.density.is_empty() { 0.0 } else { 26.0 };

        let ys = self
            .data()
            .flat_map(|datum| {
                [datum.interval.map_or([datum.y; 2], |range| [range.low, range.high])]
            })
            .flatten();
        let y = self.y.axis(&mut ys.into_iter(), [bottom, top], Y_SPACING);
        let labels: Vec<(f64, String)> =
            y.ticks(Y_SPACING).map(|tick| (tick, self.y.tick(tick))).collect();
        let left = labels
            .iter()
            .map(|(_, label)| frame.text_width(label, Font::SMALL))
            .fold(0.0, f64::max)
            + 8.0;
        let x = self.x.axis(
            &mut self.data().map(|datum| datum.x),
            [left, frame.width - 17.0],
            X_SPACING,
        );
        for (tick, label) in labels {
            let (height, ink) =
                (y.position(tick), if tick == 0.0 { Ink::Muted } else { Ink::Grid });
            scene.add(Shape::Rect((left, height - 0.5), (x.positions[1], height + 0.5)), ink);
            scene.text(label, (left - 6.0, height), Font::SMALL, Align::End, Ink::Muted);
        }
        for tick in x.ticks(X_SPACING) {
            scene.rule(x.position(tick), [foot, foot + 4.0], Ink::Muted);
        }
        scene.height = self.x.draw_labels(&mut scene, frame, x, X_SPACING, foot + 2.0);

        let (tallest, width) = (
            self.density.iter().copied().fold(1e-9, f64::max),
            (x.positions[1] - left) / self.density.len() as f64,
        );
        for (bin, share) in self.density.iter().enumerate().filter(|(_, share)| **share > 0.0) {
            let start = left + bin as f64 * width;
            scene.tint(
                Shape::Rect((start, foot - 20.0 * share / tallest), (start + width - 1.0, foot)),
                Ink::Muted,
                DENSITY_OPACITY,
            );
        }
        for (name, value) in self.markers.iter().filter(|(_, value)| x.contains(*value)) {
            scene.marker(frame, name, x.position(*value), [top - 4.0, foot]);
        }
        for series in &self.series {
            series.draw(&mut scene, x, y);
        }
        (scene, x, y)
    }
}

impl Drawing for Plot {
    fn scene(&self, frame: Frame) -> Scene {
        self.lay_out(frame).0
    }

    fn table(&self) -> Table {
        let mut table =
            Table::new(&["Series", &self.x.title, &self.y.title, &self.interval_name], Vec::new());
        for series in &self.series {
            let is_curve = matches!(series.style, Style::Line | Style::Dashes | Style::Broken(_));
            let stride =
                if is_curve { series.data.len().div_ceil(MAX_CURVE_ROWS).max(1) } else { 1 };
            let from =
                if matches!(series.style, Style::Steps | Style::Histogram) { "from " } else { "" };
            let data: Vec<&Datum> = series.data.iter().step_by(stride).collect();
            let xs = self.x.show_apart(&data.iter().map(|datum| datum.x).collect::<Vec<_>>());
            for (datum, x) in data.into_iter().zip(xs) {
                let name = if series.name.is_empty() { &self.y.title } else { &series.name };
                table.rows.push(vec![
                    name.clone(),
                    format!("{from}{x}"),
                    self.y.show(datum.y),
                    self.y.show_range(datum.interval),
                ]);
            }
        }
        table.rows.extend(self.markers.iter().map(|(name, value)| {
            vec![name.clone(), self.x.show(*value), String::new(), String::new()]
        }));
        if let Some(Range { low, high }) = self.x.range {
            for (bin, share) in self.density.iter().enumerate() {
                let start =
                    self.x.show(low + (high - low) * bin as f64 / self.density.len() as f64);
                table.rows.push(vec![
                    "Patients".into(),
                    format!("from {start}"),
                    format!("{:.0}%", 100.0 * share),
                    String::new(),
                ]);
            }
        }
        if self.data().all(|datum| datum.interval.is_none()) {
            for row in table.rows.iter_mut().chain([&mut table.headings]) {
                row.truncate(3);
            }
        }
        table
    }
}
