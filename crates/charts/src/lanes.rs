//! The layout of charts that give each labelled item a lane along one shared axis.

use crate::axis::Axis;
use crate::scene::Align;
use crate::{Dimension, Font, Frame, Ink, Scene};

const SPACING: f64 = 38.0;

pub(crate) struct Lanes {
    pub axis: Axis,
    pub top: f64,
    pub bottom: f64,
    height: f64,
}

impl Lanes {
    /// Draws the labels, the grid and the axis, and sets the scene's height. `margin` is kept free
    /// on the right.
    pub fn draw(
        scene: &mut Scene,
        frame: Frame,
        labels: &[&str],
        (dimension, values): (&Dimension, &mut dyn Iterator<Item = f64>),
        [top, height, margin]: [f64; 3],
    ) -> Self {
        let widest =
            labels.iter().map(|label| frame.text_width(label, Font::SMALL)).fold(0.0, f64::max);
        let room = widest.min(0.42 * frame.width);
        let axis = dimension.axis(values, [room + 14.0, frame.width - margin.max(17.0)], SPACING);
        let lanes = Self { axis, top, bottom: top + labels.len() as f64 * height, height };
        for tick in axis.ticks(SPACING) {
            scene.rule(
                axis.position(tick),
                [top, lanes.bottom],
                if tick == 0.0 { Ink::Muted } else { Ink::Grid },
            );
        }
        for (lane, label) in labels.iter().enumerate() {
            scene.text(
                frame.fit(label, Font::SMALL, room),
                (0.0, lanes.middle(lane)),
                Font::SMALL,
                Align::Start,
                Ink::Text,
            );
        }
        scene.height = dimension.draw_labels(scene, frame, axis, SPACING, lanes.bottom);
        lanes
    }

    pub fn middle(&self, lane: usize) -> f64 {
        self.top + (lane as f64 + 0.5) * self.height
    }
}
