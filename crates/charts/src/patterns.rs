//! Which columns are blank together: a column of cells for each pattern, under its number of rows.

use crate::scene::{Align, Shape};
use crate::{Drawing, Font, Frame, Ink, Scene, Table};

const ROW_HEIGHT: f64 = 18.0;
const MAX_DRAWN_NAMES: usize = 30;
const MIN_CELL_WIDTH: f64 = 34.0;

pub struct Patterns {
    pub names: Vec<String>,
    /// Whether each name is blank, and the rows that are so.
    pub patterns: Vec<(Vec<bool>, usize)>,
}

impl Drawing for Patterns {
    fn scene(&self, frame: Frame) -> Scene {
        let names = &self.names[..self.names.len().min(MAX_DRAWN_NAMES)];
        let room = names
            .iter()
            .map(|name| frame.text_width(name, Font::SMALL))
            .fold(40.0, f64::max)
            .min(0.36 * frame.width);
        let (mut scene, left) =
            (Scene::new(frame.width, (1 + names.len()) as f64 * ROW_HEIGHT), room + 8.0);
        let shown = self.patterns.len().min(((frame.width - left) / MIN_CELL_WIDTH) as usize);
        let width = ((frame.width - left) / shown as f64).min(2.0 * MIN_CELL_WIDTH);
        for (row, name) in ["Rows"].into_iter().chain(names.iter().map(String::as_str)).enumerate()
        {
            scene.text(
                frame.fit(name, Font::SMALL, room),
                (room, (row as f64 + 0.5) * ROW_HEIGHT),
                Font::SMALL,
                Align::End,
                Ink::Muted,
            );
        }
        for (column, (blanks, rows)) in self.patterns[..shown].iter().enumerate() {
            let x = left + column as f64 * width;
            scene.text(
                rows.to_string(),
                (x + width / 2.0, ROW_HEIGHT / 2.0),
                Font::SMALL,
                Align::Middle,
                Ink::Text,
            );
            for (row, &is_blank) in (1..).zip(&blanks[..names.len()]) {
                let y = f64::from(row) * ROW_HEIGHT;
                scene.add(
                    Shape::Rect((x, y), (x + width - 2.0, y + ROW_HEIGHT - 2.0)),
                    if is_blank { Ink::Accent } else { Ink::Grid },
                );
            }
        }
        scene
    }

    fn table(&self) -> Table {
        let row = |(number, (blanks, rows)): (usize, &(Vec<bool>, usize))| {
            let names: Vec<&str> = self
                .names
                .iter()
                .zip(blanks)
                .filter(|(_, is_blank)| **is_blank)
                .map(|(name, _)| name.as_str())
                .collect();
            vec![
                number.to_string(),
                rows.to_string(),
                if names.is_empty() { "none".into() } else { names.join(", ") },
            ]
        };
        Table::new(&["Pattern", "Rows", "Blank"], (1..).zip(&self.patterns).map(row).collect())
    }
}
