//! A nomogram: a ruler of points, one for each input, and then the total against the risk.

use riskglass_core::math::round_step;
use riskglass_core::printed::{Nomogram, Ruler};

use crate::scene::{Align, Shape};
use crate::{Drawing, Font, Frame, Ink, Scene, Table};

const ROW_HEIGHT: f64 = 44.0;
/// Room for half of a mark's label at each end.
const MARGIN: f64 = 22.0;
const LABEL_GAP: f64 = 5.0;
/// In a narrower frame, each name stands above its ruler.
const WIDE: f64 = 520.0;
const NAME_HEIGHT: f64 = 16.0;

fn evenly(name: &str, end: f64, marks: f64) -> Ruler {
    let step = round_step(end / marks);
    let marks = (0..=(end / step + 1e-9) as usize).map(|mark| mark as f64 * step);
    Ruler { name: name.into(), marks: marks.map(|points| (points.to_string(), points)).collect() }
}

impl Drawing for Nomogram {
    fn scene(&self, frame: Frame) -> Scene {
        let (points, total) =
            (evenly("Points", 100.0, 10.0), evenly("Total points", self.total, frame.width / 60.0));
        let own = self.inputs.iter().map(|ruler| (ruler, 100.0, Ink::Accent));
        let last = [(&total, self.total, Ink::Text), (&self.risk, self.total, Ink::Text)];
        let rulers: Vec<_> =
            [(&points, 100.0, Ink::Text)].into_iter().chain(own).chain(last).collect();

        let is_wide = frame.width >= WIDE;
        let widest = rulers
            .iter()
            .map(|(ruler, ..)| frame.text_width(&ruler.name, Font::SMALL))
            .fold(0.0, f64::max);
        let name_width = if is_wide { widest.min(0.3 * frame.width) } else { frame.width };
        let left = if is_wide { name_width + MARGIN + LABEL_GAP } else { MARGIN };
        let mut scene = Scene::new(frame.width, 0.0);
        for (ruler, end, ink) in rulers {
            let above = if is_wide { 0.0 } else { NAME_HEIGHT };
            let y = scene.height + above + ROW_HEIGHT / 2.0;
            let name_at = (0.0, if is_wide { y } else { scene.height + NAME_HEIGHT / 2.0 });
            scene.text(
                frame.fit(&ruler.name, Font::SMALL, name_width),
                name_at,
                Font::SMALL,
                Align::Start,
                Ink::Text,
            );
            let marks: Vec<(&str, f64)> = ruler
                .marks
                .iter()
                .map(|(name, points)| {
                    (&**name, left + points / end * (frame.width - MARGIN - left))
                })
                .collect();
            draw_ruler(&mut scene, frame, &marks, y, ink);
            scene.height += above + ROW_HEIGHT;
        }
        scene
    }

    fn table(&self) -> Table {
        let rows = self.inputs.iter().chain([&self.risk]).flat_map(|ruler| {
            ruler.marks.iter().map(|(value, points)| {
                vec![ruler.name.clone(), value.clone(), format!("{points:.0}")]
            })
        });
        Table::new(&["Ruler", "Value", "Points"], rows.collect())
    }
}

/// Values that run to the right are marked above the line, and those that run back are marked below,
/// so that a curve that turns can be read. A label that fits on neither side is left out with its mark.
fn draw_ruler(scene: &mut Scene, frame: Frame, marks: &[(&str, f64)], y: f64, ink: Ink) {
    let (low, high) =
        marks.iter().fold((f64::MAX, f64::MIN), |(low, high), &(_, x)| (low.min(x), high.max(x)));
    if marks.is_empty() {
        return;
    }
    scene.add(Shape::Rect((low, y - 0.5), (high, y + 0.5)), ink);
    let are_values = marks.iter().all(|(name, _)| name.trim_suffix('%').parse::<f64>().is_ok());
    let mut taken: [Vec<(f64, f64)>; 2] = Default::default();
    // The ends come first, so that they always have their labels.
    let mut order: Vec<usize> = (0..marks.len()).collect();
    order.sort_by_key(|&index| marks[index].1 != low && marks[index].1 != high);
    for index in order {
        let (name, x) = marks[index];
        let name = frame.fit(name, Font::SMALL, frame.width / 3.0);
        let half = (frame.text_width(&name, Font::SMALL) + LABEL_GAP) / 2.0;
        let centre = x.min(frame.width - half).max(half);
        let neighbour = index.max(1).min(marks.len() - 1);
        let runs_back = marks[neighbour].1 < marks[neighbour.saturating_sub(1)].1;
        let is_free = |side: &usize| {
            taken[*side].iter().all(|&(from, to)| centre + half <= from || centre - half >= to)
        };
        let sides = if are_values { &[usize::from(runs_back)][..] } else { &[0, 1] };
        let Some(side) = sides.iter().copied().find(is_free) else { continue };
        taken[side].push((centre - half, centre + half));
        let outwards = if side == 0 { -1.0 } else { 1.0 };
        scene.rule(x, [y.min(y + 4.0 * outwards), y.max(y + 4.0 * outwards)], ink);
        scene.text(name, (centre, y + 12.0 * outwards), Font::SMALL, Align::Middle, Ink::Muted);
    }
}
