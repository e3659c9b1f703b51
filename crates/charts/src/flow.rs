//! A flow chart: the rows that are left down one side, and those left out beside each step.

use riskglass_core::model::card::Flow;
use riskglass_core::text::{counted, grouped};

use crate::scene::{Align, Shape};
use crate::{Drawing, Font, Frame, Ink, Scene, Table};

const BOX: (f64, f64) = (124.0, 32.0);
const LINE_HEIGHT: f64 = 17.0;
/// From the stem to the words beside it.
const BRANCH: f64 = 26.0;

fn wrapped(frame: Frame, text: &str, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines
            .last_mut()
            .filter(|line| frame.text_width(&format!("{line} {word}"), Font::SMALL) <= room)
        {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(frame.fit(word, Font::SMALL, room)),
        }
    }
    lines
}

impl Drawing for Flow {
    fn scene(&self, frame: Frame) -> Scene {
        let (mut scene, stem, mut left) = (Scene::new(frame.width, 0.0), BOX.0 / 2.0, self.rows);
        let count = |scene: &mut Scene, rows: usize| {
            scene.tint(
                Shape::Rect((0.0, scene.height), (BOX.0, scene.height + BOX.1)),
                Ink::Accent,
                0.14,
            );
            scene.text(
                counted(rows, "row"),
                (stem, scene.height + BOX.1 / 2.0),
                Font::STRONG,
                Align::Middle,
                Ink::Text,
            );
            scene.height += BOX.1;
        };
        count(&mut scene, left);
        for (reason, rows) in &self.left_out {
            let lines = wrapped(
                frame,
                &format!("Left out: {} {reason}", counted(*rows, "row")),
                frame.width - stem - BRANCH - 6.0,
            );
            let (top, bottom) =
                (scene.height, scene.height + 30.0 + lines.len() as f64 * LINE_HEIGHT);
            scene.rule(stem, [top, bottom], Ink::Muted);
            scene.add(
                Shape::Polygon(vec![
                    (stem - 4.0, bottom - 7.0),
                    (stem + 4.0, bottom - 7.0),
                    (stem, bottom),
                ]),
                Ink::Muted,
            );
            scene.add(Shape::Rect((stem, top + 21.5), (stem + BRANCH, top + 22.5)), Ink::Muted);
            for (index, line) in lines.into_iter().enumerate() {
                scene.text(
                    line,
                    (stem + BRANCH + 6.0, top + 22.0 + index as f64 * LINE_HEIGHT),
                    Font::SMALL,
                    Align::Start,
                    Ink::Text,
                );
            }
            (scene.height, left) = (bottom, left.saturating_sub(*rows));
            count(&mut scene, left);
        }
        scene
    }

    fn table(&self) -> Table {
        let mut left = self.rows;
        let steps = self.left_out.iter().map(|(reason, rows)| {
            left = left.saturating_sub(*rows);
            vec![format!("Rows {reason}"), grouped(*rows), grouped(left)]
        });
        Table::new(
            &["Step", "Left out", "Remaining"],
            [vec!["The table".into(), String::new(), grouped(self.rows)]]
                .into_iter()
                .chain(steps)
                .collect(),
        )
    }
}
