//! The SHAP summary: a dot for each patient's Shapley value, in a lane for each input.

use std::collections::BTreeMap;

use riskglass_core::math::{descending, mean, quantile, sorted};
use riskglass_core::{Explanation, Input, Kind};

use crate::lanes::Lanes;
use crate::legend::{self, Sample};
use crate::scene::Shape;
use crate::{Dimension, Drawing, Frame, Ink, Scene, Table};

const MAX_LANES: usize = 20;
const LANE_HEIGHT: f64 = 30.0;
const RADIUS: f64 = 2.7;

#[derive(Clone, Debug, PartialEq)]
pub struct Swarm {
    x: Dimension,
    /// The largest mean effect first.
    lanes: Vec<(String, Vec<(f64, Third)>)>,
}

/// Where a patient's value lies among the others'. Of levels, the one that lowers the risk most is
/// `Low`, and the one that raises it most is `High`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Third {
    Low,
    Middle,
    High,
}

impl Swarm {
    /// `patients` must not be empty, and is explained on the probability scale.
    pub fn new(inputs: &[Input], patients: &[(Vec<f64>, Explanation)]) -> Self {
        let size = |input: usize| {
            mean(patients.iter().map(|(_, explanation)| explanation.values[input].abs()))
        };
        let lane = |input: usize| {
            let values = sorted(patients.iter().map(|(row, _)| row[input]));
            let [low, high] = [1.0 / 3.0, 2.0 / 3.0].map(|share| quantile(&values, share));
            let extremes = extreme_levels(inputs, input, patients);
            let third = |value: f64| match value {
                _ if inputs[input].as_number().is_none() => match extremes {
                    Some([lowest, _]) if value == lowest => Third::Low,
                    Some([_, highest]) if value == highest => Third::High,
                    _ => Third::Middle,
                },
                _ if value > high || (value > low && value == values[values.len() - 1]) => {
                    Third::High
                }
                _ if value < low || value == values[0] => Third::Low,
                _ => Third::Middle,
            };
            let dots = patients
                .iter()
                .map(|(row, explanation)| (100.0 * explanation.values[input], third(row[input])));
            (inputs[input].label.clone(), dots.collect())
        };
        let order = descending(&(0..inputs.len()).map(size).collect::<Vec<_>>());
        Self {
            x: Dimension::plain("Contribution, percentage points"),
            lanes: order.into_iter().take(MAX_LANES).map(lane).collect(),
        }
    }

    /// Which of each category's levels are drawn as low and as high.
    pub fn key_to_levels(inputs: &[Input], patients: &[(Vec<f64>, Explanation)]) -> String {
        let key = |(index, input): (usize, &Input)| {
            let [low, high] =
                extreme_levels(inputs, index, patients)?.map(|level| input.show(level));
            Some(format!("{}: low is {low}, and high is {high}.", input.label))
        };
        inputs.iter().enumerate().filter_map(key).collect::<Vec<_>>().join(" ")
    }
}

/// The levels with the lowest and the highest mean contribution, if two are among the patients.
fn extreme_levels(
    inputs: &[Input],
    input: usize,
    patients: &[(Vec<f64>, Explanation)],
) -> Option<[f64; 2]> {
    let Kind::Category(category) = &inputs[input].kind else { return None };
    let contribution = |level: f64| {
        mean(patients.iter().filter(|(row, _)| row[input] == level).map(|(_, it)| it.values[input]))
    };
    let mut levels: Vec<(f64, f64)> = category
        .values()
        .into_iter()
        .map(|level| (contribution(level), level))
        .filter(|(size, _)| !size.is_nan())
        .collect();
    levels.sort_by(|a, b| a.0.total_cmp(&b.0));
    let [(_, lowest), .., (_, highest)] = levels[..] else { return None };
    Some([lowest, highest])
}

impl Drawing for Swarm {
    fn scene(&self, frame: Frame) -> Scene {
        let mut scene = Scene::new(frame.width, 0.0);
        let key = [
            ("Low value", Sample::Ring, Ink::Text),
            ("In between", Sample::Disc, Ink::Faint),
            ("High value", Sample::Disc, Ink::Accent),
        ];
        let top = legend::draw(&mut scene, frame, 0.0, &key) + 6.0;
        let labels: Vec<&str> = self.lanes.iter().map(|(label, _)| label.as_str()).collect();
        let mut values = self.lanes.iter().flat_map(|(_, dots)| dots).map(|(value, _)| *value);
        let lanes = Lanes::draw(
            &mut scene,
            frame,
            &labels,
            (&self.x, &mut values),
            [top, LANE_HEIGHT, 0.0],
        );
        for (lane, (_, dots)) in self.lanes.iter().enumerate() {
            let mut piles: BTreeMap<i32, i32> = BTreeMap::new();
            for &(value, third) in dots {
                let x = lanes.axis.position(value);
                let below = piles.entry((x / RADIUS / 1.5) as i32).or_default();
                // Dots that would coincide fan out to both sides, and start again when the lane is full.
                let (step, side) = ((*below % 11 + 1) / 2, *below % 2 * 2 - 1);
                *below += 1;
                let centre = (x, lanes.middle(lane) + f64::from(step * side) * 2.0);
                match third {
                    Third::Low => scene.ring(centre, RADIUS, Ink::Text),
                    Third::Middle => {
                        scene.add(Shape::Disc { centre, radius: RADIUS - 0.6 }, Ink::Faint)
                    }
                    Third::High => scene.add(Shape::Disc { centre, radius: RADIUS }, Ink::Accent),
                }
            }
        }
        scene
    }

    fn table(&self) -> Table {
        let row = |(label, dots): &(String, Vec<(f64, Third)>)| {
            let among = |third| mean(dots.iter().filter(|dot| dot.1 == third).map(|dot| dot.0));
            let means =
                [mean(dots.iter().map(|dot| dot.0.abs())), among(Third::Low), among(Third::High)];
            [label.clone()].into_iter().chain(means.map(|value| self.x.show(value))).collect()
        };
        Table::new(
            &["Input", "Mean size, points", "Mean at low values", "Mean at high values"],
            self.lanes.iter().map(row).collect(),
        )
    }
}
