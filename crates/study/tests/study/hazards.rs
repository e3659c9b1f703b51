//! The default model for an outcome in time, against a simulated truth.

use riskglass_core::Calculator;
use riskglass_core::math::mean;
use riskglass_core::math::random::{Rng, RngExt, normal, seeded};
use riskglass_table::Table;

use crate::support::{risk_of, run};

const OUTCOME: &str = "outcome.positive = ['dialysis']\noutcome.competing = ['died']\noutcome.time = 'years'\noutcome.horizon = 5";

struct Patient {
    age: f64,
    egfr: f64,
}

impl Patient {
    fn new(rng: &mut Rng) -> Self {
        Self { age: 45.0 + 45.0 * rng.random::<f64>(), egfr: (30.0 + 8.0 * normal(rng)).max(5.0) }
    }

    /// Of dialysis and of death, by the year.
    fn hazards(&self) -> [f64; 2] {
        [0.06 * libm::pow(self.egfr / 30.0, -1.6), 0.08 * libm::exp(0.06 * (self.age - 68.0))]
    }

    fn risk(&self, years: f64) -> f64 {
        let [dialysis, death] = self.hazards();
        dialysis / (dialysis + death) * (1.0 - libm::exp(-(dialysis + death) * years))
    }
}

fn waiting_time(hazard: f64, rng: &mut Rng) -> f64 {
    -libm::log(rng.random()) / hazard
}

fn cohort(seed: u64) -> Table {
    let rng = &mut seeded(seed, 0);
    let line = |_| {
        let patient @ Patient { age, egfr } = Patient::new(rng);
        let [dialysis, death] = patient.hazards();
        // The old are lost to follow-up far sooner.
        let endings = [
            (dialysis, "dialysis"),
            (death, "died"),
            (0.1 * libm::exp(0.06 * (age - 68.0)), "censored"),
        ];
        let times = endings.map(|(hazard, status)| (waiting_time(hazard, rng), status));
        let (years, status) = times.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        format!("{age},{egfr},{},{years},{status}\n", normal(rng))
    };
    Table::read(
        format!("age,egfr,noise,years,y\n{}", (0..5000).map(line).collect::<String>()).as_bytes(),
    )
    .unwrap()
}

#[test]
fn the_risk_is_near_the_truth_despite_deaths_and_censoring_by_age() {
    for seed in 0..3 {
        let (model, _) = run(&cohort(seed), OUTCOME);
        assert!(model.card.cautions.is_empty(), "{:?}", model.card.cautions);
        for years in [2.0, 5.0] {
            let (calculator, rng) =
                (Calculator::new(model.at(years).unwrap()).unwrap(), &mut seeded(seed, 1));
            let error = |_| {
                let patient = Patient::new(rng);
                (risk_of(&calculator, &[("age", patient.age), ("egfr", patient.egfr)])
                    - patient.risk(years))
                .abs()
            };
            let error = mean((0..2000).map(error));
            println!("by {years} years, the mean error is {:.2} points", 100.0 * error);
            assert!(error < 0.025);
        }
    }
}

#[test]
fn hazards_that_are_not_proportional_are_named_and_no_event_time_is_stored() {
    let (rng, mut times) = (&mut seeded(0, 0), Vec::new());
    let line = |row: usize| {
        // Surgery raises the hazard at first, and lowers it later.
        let time = waiting_time(1.0, rng).max(1e-3);
        let years = 5.0 * if row % 2 == 1 { time * time * time } else { time };
        times.push(years);
        format!("{},{},{},{}\n", row % 2, normal(rng), years.min(12.0), u8::from(years < 12.0))
    };
    let table = Table::read(
        format!("surgery,noise,years,y\n{}", (0..2000).map(line).collect::<String>()).as_bytes(),
    )
    .unwrap();
    let (model, _) = run(&table, "outcome.time = 'years'\noutcome.horizon = 5");
    let cautions = model.card.all_cautions().join(" ");
    assert!(
        cautions.contains("proportional")
            && cautions.contains("surgery")
            && !cautions.contains("noise"),
        "{cautions}"
    );
    assert!(model.hazards().unwrap().times.iter().all(|time| !times.contains(time)));
}
