//! One hundred people: filled for the event, outlined for none, half filled where the blanks
//! leave it open, and grey for a competing event.

use riskglass_core::Range;

use crate::scene::{Point, Shape};
use crate::{Frame, Ink, Scene};

const COLUMNS: usize = 20;
const ROWS: usize = 5;
const MAX_PITCH: f64 = 15.0;
/// A person's body and the height that they take, in units of the distance between neighbours.
const BODY: [Point; 6] =
    [(-0.33, 1.1), (-0.33, 0.66), (-0.17, 0.52), (0.17, 0.52), (0.33, 0.66), (0.33, 1.1)];
const HEIGHT: f64 = 1.32;

/// The fewest and the most in 100 who have the event.
pub fn counts(range: Range) -> [usize; 2] {
    [range.low, range.high].map(|risk| (100.0 * risk).round() as usize)
}

/// Those in 100 who have a competing event first. With the most who have the event, they are at most 100.
pub fn competing_count(range: Range, competing: f64) -> usize {
    ((100.0 * competing).round() as usize).min(100 - counts(range)[1])
}

/// With no range, the people are all alike and faint. `competing` counts people.
pub fn scene(frame: Frame, range: Option<Range>, competing: usize) -> Scene {
    let pitch = (frame.width / COLUMNS as f64).min(MAX_PITCH);
    let left = (frame.width - pitch * COLUMNS as f64) / 2.0;
    let mut scene = Scene::new(frame.width, (ROWS as f64 * HEIGHT * pitch).ceil());
    for person in 0..COLUMNS * ROWS {
        // They fill column by column, so that the filled part reads as a length.
        let origin = (
            left + ((person / ROWS) as f64 + 0.5) * pitch,
            (person % ROWS) as f64 * HEIGHT * pitch + 1.0,
        );
        let place = |(x, y): Point| (origin.0 + x * pitch, origin.1 + y * pitch);
        let (ink, filled_corners) = match range.map(counts) {
            None => (Ink::Grid, 0),
            Some([low, _]) if person < low => (Ink::Accent, BODY.len()),
            Some([_, high]) if person < high => (Ink::Accent, 3),
            Some(_) if person + competing >= COLUMNS * ROWS => (Ink::Faint, BODY.len()),
            Some(_) => (Ink::Faint, 0),
        };
        scene.dot(place((0.0, 0.22)), 0.22 * pitch, filled_corners == BODY.len(), ink);
        scene.add(
            Shape::Path {
                points: BODY.iter().chain(&BODY[..2]).copied().map(place).collect(),
                width: 1.0,
            },
            ink,
        );
        if filled_corners > 0 {
            let down_the_middle = [(0.0, BODY[2].1), (0.0, BODY[0].1)]
                .into_iter()
                .filter(|_| filled_corners < BODY.len());
            scene.add(
                Shape::Polygon(
                    BODY[..filled_corners]
                        .iter()
                        .copied()
                        .chain(down_the_middle)
                        .map(place)
                        .collect(),
                ),
                ink,
            );
        }
    }
    scene
}
