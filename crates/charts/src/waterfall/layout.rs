//! Where a waterfall's bars and labels go.

use riskglass_core::Scale;

use super::{Row, RowKind, Waterfall};
use crate::axis::Axis;
use crate::scene::{Align, Shape};
use crate::{Dimension, Font, Frame, Ink, Region, Scene};

/// In less room than this, each label stands above its bar.
const MIN_WIDTH_FOR_COLUMNS: f64 = 520.0;
const BAR_HEIGHT: f64 = 14.0;
const TICK_SPACING: f64 = 52.0;
const GAP: f64 = 8.0;

impl Waterfall {
    pub(super) fn lay_out(&self, frame: Frame) -> Scene {
        let layout = Layout::new(self, frame);
        let (axis, top) = (layout.axis, layout.top(0));
        let bottom = layout.top(self.rows.len());
        let mut scene = Scene::new(frame.width, bottom + 24.0);
        // Where labels stand above the bars, long lines would run through them.
        let spans: Vec<[f64; 2]> = if layout.stacked {
            (0..self.rows.len())
                .map(|row| layout.bar(row))
                .map(|[a, b]| [a - 2.0, b + 2.0])
                .collect()
        } else {
            vec![[top, bottom]]
        };
        for tick in axis.ticks(TICK_SPACING) {
            for &span in &spans {
                scene.rule(axis.position(tick), span, Ink::Grid);
            }
            let label =
                Dimension { percent: self.scale == Scale::Probability, ..Dimension::default() }
                    .tick(tick);
            scene.text(
                label,
                (axis.position(tick), bottom + 13.0),
                Font::SMALL,
                Align::Middle,
                Ink::Muted,
            );
        }
        if let Some(threshold) = self.threshold.filter(|&threshold| axis.contains(threshold)) {
            let x = axis.position(threshold);
            for &span in &spans {
                scene.dashed_rule(x, span, Ink::Muted);
            }
            scene.text(
                "threshold",
                (x.clamp(30.0, frame.width - 30.0), top - 9.0),
                Font::SMALL,
                Align::Middle,
                Ink::Muted,
            );
        }
        for (index, row) in self.rows.iter().enumerate() {
            scene.regions.push(Region {
                top: layout.top(index),
                bottom: layout.top(index + 1),
                detail: self.detail(row),
            });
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
            &mut waterfall.rows.iter().map(|row| row.to),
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
