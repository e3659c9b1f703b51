//! Kaplan-Meier or Aalen-Johansen curves with their bands, a mark for each censoring, and the numbers at risk.

use riskglass_core::Range;
use riskglass_core::model::card::Estimate;
use riskglass_core::text::grouped;
use riskglass_stats::survival::{KaplanMeier, Moment};

use crate::plot::{Datum, PENS, Plot, Series, Style, X_SPACING};
use crate::scene::Align;
use crate::{Dimension, Drawing, Font, Frame, Ink, Scene, Table};

const LINE_HEIGHT: f64 = 17.0;

pub struct Curves {
    pub time: String,
    pub groups: Vec<(String, KaplanMeier)>,
    /// Whether the curves rise with the event's cumulative incidence, and do not fall with survival.
    pub shows_incidence: bool,
}

impl Curves {
    fn share(&self, moment: &Moment) -> Estimate {
        if self.shows_incidence { moment.incidence } else { moment.survival }
    }
    fn plot(&self) -> Plot {
        let series = |((name, curve), (ink, style)): (&(String, KaplanMeier), (Ink, Style))| {
            let mut steps =
                vec![Datum { x: 0.0, y: f64::from(!self.shows_incidence), interval: None }];
            for (index, moment) in curve.0.iter().enumerate() {
                if moment.events > 0 || index + 1 == curve.0.len() {
                    let (before, after) = (steps[steps.len() - 1], self.share(moment));
                    let interval = Some(Range { low: after.low, high: after.high });
                    steps.extend([
                        Datum { x: moment.time, ..before },
                        Datum { x: moment.time, y: after.estimate, interval },
                    ]);
                }
            }
            Series::new(if self.groups.len() > 1 { name } else { "" }, style, ink, steps)
        };
        let end = self
            .groups
            .iter()
            .filter_map(|(_, curve)| curve.0.last())
            .map(|moment| moment.time)
            .fold(0.0, f64::max);
        Plot {
            x: Dimension::plain(&self.time).between(0.0, end),
            y: if self.shows_incidence {
                Dimension::percent("Have had the event")
            } else {
                Dimension::percent("Free of the event").between(0.0, 1.0)
            },
            series: self.groups.iter().zip(PENS).map(series).collect(),
            interval_name: "95% interval".into(),
            height: 280.0,
            ..Plot::default()
        }
    }
}

impl Drawing for Curves {
    fn scene(&self, frame: Frame) -> Scene {
        let (mut scene, x, y) = self.plot().lay_out(frame);
        let line = |scene: &mut Scene| {
            scene.height += LINE_HEIGHT;
            scene.height - LINE_HEIGHT / 2.0
        };
        for ((name, curve), (ink, _)) in self.groups.iter().zip(PENS) {
            let censored = curve.0.iter().filter(|moment| moment.censored > 0);
            let mut marks: Vec<(f64, f64)> = censored
                .map(|moment| (x.within(moment.time), y.within(self.share(moment).estimate)))
                .collect();
            marks.dedup_by(|a, b| a.0 - b.0 < 3.0);
            for (x, y) in marks {
                scene.rule(x, [y - 4.0, y + 4.0], ink);
            }

            let (heading, top) = (
                if self.groups.len() > 1 { format!("At risk: {name}") } else { "At risk".into() },
                line(&mut scene),
            );
            let ink = if ink == Ink::Faint { Ink::Muted } else { ink };
            scene.text(
                frame.fit(&heading, Font::SMALL, frame.width),
                (0.0, top),
                Font::SMALL,
                Align::Start,
                ink,
            );
            let top = line(&mut scene);
            for time in x.ticks(X_SPACING) {
                scene.text(
                    grouped(curve.at_risk(time)),
                    (x.position(time), top),
                    Font::SMALL,
                    Align::Middle,
                    Ink::Text,
                );
            }
        }
        scene
    }

    fn table(&self) -> Table {
        let mut table = Table::new(
            &[
                "Group",
                "Time",
                "At risk",
                "Events",
                "Censored",
                if self.shows_incidence { "Incidence" } else { "Survival" },
                "Low",
                "High",
            ],
            Vec::new(),
        );
        for (name, curve) in &self.groups {
            table.rows.extend(curve.0.iter().map(|it| {
                let counts = [it.at_risk, it.events, it.censored].map(|count| count.to_string());
                let Estimate { estimate, low, high } = self.share(it);
                let shares = [estimate, low, high].map(|share| format!("{share:.6}"));
                [name.clone(), it.time.to_string()]
                    .into_iter()
                    .chain(counts)
                    .chain(shares)
                    .collect()
            }));
        }
        table
    }
}
