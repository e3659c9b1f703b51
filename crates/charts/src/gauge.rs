//! The probability gauge: a needle at the risk, a band over its range, a tick at the threshold.

use std::f64::consts::PI;

use riskglass_core::Assessment;
use riskglass_core::text::percent_point;

use crate::scene::{Align, Point, Shape};
use crate::{Font, Frame, Ink, Scene};

const MAX_RADIUS: f64 = 136.0;
const THICKNESS: f64 = 20.0;
/// Room above and beside the arc for the threshold's label.
const MARGIN: Point = (46.0, 30.0);
const ARC_SEGMENTS: u32 = 90;

/// With no assessment, just the dial.
pub fn scene(frame: Frame, assessment: Option<Assessment>, threshold: f64) -> Scene {
    let radius = (frame.width / 2.0 - MARGIN.0).clamp(2.0 * THICKNESS, MAX_RADIUS);
    let (inner, centre) = (radius - THICKNESS, (frame.width / 2.0, MARGIN.1 + radius));
    let at = |share: f64, distance: f64| {
        (centre.0 - distance * libm::cos(PI * share), centre.1 - distance * libm::sin(PI * share))
    };
    let sector = |from: f64, to: f64| {
        let shares = (0..=ARC_SEGMENTS)
            .map(|step| from + (to - from) * f64::from(step) / f64::from(ARC_SEGMENTS));
        let outside = shares.clone().map(|share| at(share, radius));
        Shape::Polygon(outside.chain(shares.rev().map(|share| at(share, inner))).collect())
    };
    let spoke = |share: f64, [from, to]: [f64; 2], width: f64| Shape::Path {
        points: vec![at(share, from), at(share, to)],
        width,
    };

    let mut scene = Scene::new(frame.width, centre.1 + 24.0);
    scene.add(sector(0.0, 1.0), Ink::Grid);
    if let Some(Assessment { estimate, .. }) = assessment {
        scene.add(sector(estimate.low, estimate.high), Ink::Accent);
    }
    for tenth in 1..10 {
        scene.tint(
            spoke(f64::from(tenth) / 10.0, [inner - 9.0, inner - 4.0], 1.0),
            Ink::Muted,
            0.7,
        );
    }
    for (share, label) in [(0.0, "0%"), (1.0, "100%")] {
        let (x, y) = at(share, radius - THICKNESS / 2.0);
        scene.text(label, (x, y + 13.0), Font::SMALL, Align::Middle, Ink::Muted);
    }
    // The needle would strike the label through.
    if assessment.is_none_or(|assessment| (assessment.risk - 0.5).abs() > 0.07) {
        scene.text("50%", at(0.5, inner - 20.0), Font::SMALL, Align::Middle, Ink::Muted);
    }

    scene.add(spoke(threshold, [inner, radius], 5.0), Ink::Surface);
    scene.add(spoke(threshold, [inner - 2.0, radius + 7.0], 2.0), Ink::Text);
    let (x, y) = at(threshold, radius + 16.0);
    let mut label = format!("threshold {}%", percent_point(threshold));
    // The label hangs outwards from the tick: wholly to its left at 0%, centred at 50%.
    let overhang = (1.0 + (2.0 * libm::cos(PI * threshold)).clamp(-1.0, 1.0)) / 2.0;
    let start = |label: &str| x - overhang * frame.text_width(label, Font::SMALL);
    if start(&label) < 0.0 || start(&label) + frame.text_width(&label, Font::SMALL) > frame.width {
        label = format!("{}%", percent_point(threshold));
    }
    scene.text(&*label, (start(&label).max(0.0), y), Font::SMALL, Align::Start, Ink::Text);

    if let Some(Assessment { risk, .. }) = assessment {
        let tip = at(risk, radius - THICKNESS / 2.0);
        scene.add(Shape::Polygon(vec![at(risk - 0.5, 3.5), tip, at(risk + 0.5, 3.5)]), Ink::Text);
        scene.add(Shape::Disc { centre: tip, radius: 6.5 }, Ink::Surface);
        scene.add(Shape::Disc { centre: tip, radius: 4.5 }, Ink::Text);
        scene.add(Shape::Disc { centre, radius: 6.0 }, Ink::Text);
    }
    scene
}
