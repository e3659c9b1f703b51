//! A value for each of several named items, as a bar or a dot, with an optional interval.

use riskglass_core::Range;

use crate::lanes::Lanes;
use crate::legend::{self, Sample};
use crate::scene::{Align, Shape};
use crate::{Dimension, Drawing, Font, Frame, Ink, Scene, Table};

const LANE_HEIGHT: f64 = 23.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bars {
    pub x: Dimension,
    /// Dots, and an axis that need not reach zero.
    pub as_dots: bool,
    pub items: Vec<Item>,
    /// What the items, their intervals, their references and their notes are.
    pub item_name: String,
    pub interval_name: String,
    pub reference_name: String,
    pub note_name: String,
    /// A named value, marked by an upright line.
    pub marker: Option<(String, f64)>,
    /// How many of the last items sum up the others. They stand apart, as diamonds.
    pub summaries: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Item {
    pub label: String,
    pub value: f64,
    pub interval: Option<Range>,
    /// A value to compare with, drawn as a ring.
    pub reference: Option<f64>,
    /// Written at the end of the lane.
    pub note: String,
}

impl Drawing for Bars {
    fn scene(&self, frame: Frame) -> Scene {
        let mut scene = Scene::new(frame.width, 0.0);
        let has_intervals = self.items.iter().any(|item| item.interval.is_some());
        let key = [
            (if has_intervals { &*self.interval_name } else { "" }, Sample::Line, Ink::Muted),
            (&*self.reference_name, Sample::Ring, Ink::Text),
        ];
        let top = legend::draw(&mut scene, frame, 0.0, &key)
            + if self.marker.is_some() || !self.note_name.is_empty() { 20.0 } else { 4.0 };

        let reach = |item: &Item| {
            [
                Some(item.value),
                item.reference,
                item.interval.map(|range| range.low),
                item.interval.map(|range| range.high),
            ]
        };
        let always = [(!self.as_dots).then_some(0.0), self.marker.as_ref().map(|marker| marker.1)];
        let mut values = self.items.iter().flat_map(reach).chain(always).flatten();
        let labels: Vec<&str> = self.items.iter().map(|item| item.label.as_str()).collect();
        let margin = self
            .items
            .iter()
            .map(|item| frame.text_width(&item.note, Font::SMALL) + 12.0)
            .fold(0.0, f64::max);
        let lanes = Lanes::draw(
            &mut scene,
            frame,
            &labels,
            (&self.x, &mut values),
            [top, LANE_HEIGHT, margin],
        );
        scene.text(&*self.note_name, (frame.width, top - 8.0), Font::SMALL, Align::End, Ink::Muted);
        if let Some((name, value)) = &self.marker {
            scene.marker(frame, name, lanes.axis.within(*value), [lanes.top, lanes.bottom]);
        }

        for (lane, item) in self.items.iter().enumerate() {
            let (y, at) = (lanes.middle(lane), |value| lanes.axis.within(value));
            scene.text(&*item.note, (frame.width, y), Font::SMALL, Align::End, Ink::Muted);
            let first_summary = self.items.len() - self.summaries;
            if lane == first_summary {
                let top = y - LANE_HEIGHT / 2.0;
                scene.add(Shape::Rect((0.0, top - 0.5), (frame.width, top + 0.5)), Ink::Faint);
            }
            if let Some(Range { low, high }) = item.interval.filter(|_| lane >= first_summary) {
                let middle = at(item.value);
                scene.add(
                    Shape::Polygon(vec![
                        (at(low), y),
                        (middle, y - 6.0),
                        (at(high), y),
                        (middle, y + 6.0),
                    ]),
                    Ink::Text,
                );
                continue;
            }
            if !self.as_dots {
                scene.tint(
                    Shape::Rect((at(0.0), y - 7.0), (at(item.value), y + 7.0)),
                    Ink::Accent,
                    if has_intervals { 0.7 } else { 1.0 },
                );
            }
            if let Some(range) = item.interval {
                scene.add(
                    Shape::Rect((at(range.low), y - 1.0), (at(range.high), y + 1.0)),
                    Ink::Muted,
                );
            }
            if let Some(reference) = item.reference {
                scene.ring((at(reference), y), 6.0, Ink::Text);
            }
            if self.as_dots && !item.value.is_nan() {
                scene.add(Shape::Disc { centre: (at(item.value), y), radius: 3.8 }, Ink::Accent);
            }
        }
        scene
    }

    fn table(&self) -> Table {
        let row = |item: &Item| {
            let reference = item.reference.map(|value| self.x.show(value)).unwrap_or_default();
            vec![
                item.label.clone(),
                self.x.show(item.value),
                self.x.show_range(item.interval),
                reference,
                item.note.clone(),
            ]
        };
        let headings = [
            &*self.item_name,
            &self.x.title,
            &self.interval_name,
            &self.reference_name,
            &self.note_name,
        ];
        let mut table = Table::new(&headings, self.items.iter().map(row).collect());
        for column in (2..headings.len()).rev() {
            if table.rows.iter().all(|row| row[column].is_empty()) {
                for row in table.rows.iter_mut().chain([&mut table.headings]) {
                    drop(row.remove(column));
                }
            }
        }
        table
    }
}
