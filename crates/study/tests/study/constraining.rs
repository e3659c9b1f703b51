//! Constraints hold even where the data contradict them, in main effects and in pairs.

use riskglass_core::Calculator;
use riskglass_core::math::random::{RngExt, normal};
use riskglass_table::Table;

use crate::support::{recipe, risk_of, run, table, train};

/// The risk is lowest at an `x` that depends on the other input.
fn crossing() -> Table {
    table("x,other", 1500, 0, |_, rng| {
        let [x, other] = [(); 2].map(|()| normal(rng));
        (format!("{x},{other}"), 0.8 * x * x + x * other - 1.0)
    })
}

/// The smallest and largest change in risk as `x` grows from one end to the other, for any patient.
fn changes(calculator: &Calculator, [from, to]: [i32; 2]) -> [f64; 2] {
    let risk = |step: i32, other: f64| {
        risk_of(calculator, &[("x", f64::from(step) / 20.0), ("other", other)])
    };
    let others = [-3.0, -1.0, 0.0, 1.0, 3.0];
    let all =
        (20 * from..20 * to).flat_map(|x| others.map(|other| risk(x + 1, other) - risk(x, other)));
    all.fold([0.0_f64; 2], |[low, high], change| [low.min(change), high.max(change)])
}

fn calculator(cohort: &Table, more: &str) -> Calculator {
    Calculator::new(run(cohort, more).0).unwrap()
}

#[test]
fn a_monotone_input_moves_the_whole_prediction_one_way() {
    let changes = |more: &str| changes(&calculator(&crossing(), more), [-3, 3]);
    assert!(matches!(changes(""), [low, high] if low < 0.0 && high > 0.0));
    assert!(matches!(changes("inputs.x.monotone = 'increasing'"), [0.0, high] if high > 0.0));
    assert!(matches!(changes("inputs.x.monotone = 'decreasing'"), [low, 0.0] if low < 0.0));
}

#[test]
fn a_u_shape_never_falls_on_the_way_out_of_its_normal_range() {
    for model in ["", "model = 'ebm'"] {
        let free = calculator(&crossing(), model);
        assert!(changes(&free, [1, 3])[0] < 0.0 || changes(&free, [-3, 0])[1] > 0.0);
        let held = calculator(&crossing(), &format!("{model}\ninputs.x.u_shape = [0, 1]"));
        assert!(matches!(changes(&held, [-3, 0]), [low, 0.0] if low < 0.0), "{model}");
        assert!(matches!(changes(&held, [1, 3]), [0.0, high] if high > 0.0), "{model}");
    }
}

fn staged() -> Table {
    table("stage,other", 1500, 0, |_, rng| {
        let (stage, other) = (rng.random_range(0..3), normal(rng));
        let name = ["early", "middle", "late"][stage];
        (format!("{name},{other}"), [-1.0, 1.0, 0.0][stage] + [1.0, -1.0, 1.0][stage] * other)
    })
}

#[test]
fn ordered_levels_keep_their_order_for_every_patient() {
    let is_in_order = |more: &str| {
        let calculator = calculator(&staged(), more);
        let stage = calculator.model().inputs.iter().find(|input| input.name == "stage").unwrap();
        (-30..=30).map(|other| f64::from(other) / 10.0).all(|other| {
            let risks = ["early", "middle", "late"].map(|name| {
                risk_of(&calculator, &[("stage", stage.read(name).unwrap()), ("other", other)])
            });
            risks.is_sorted() && risks[0] < risks[2]
        })
    };
    assert!(!is_in_order(""));
    assert!(is_in_order("inputs.stage.order = ['early', 'middle', 'late']"));
}

#[test]
fn an_order_must_name_real_levels_once_each() {
    for (order, message) in
        [("'early', 'lat'", "“lat” is not a known level"), ("'early', 'early'", "each once")]
    {
        let recipe = recipe(&format!("inputs.stage.order = [{order}]")).unwrap();
        let trained = riskglass_study::Cohort::new(&staged(), &recipe)
            .and_then(|cohort| train(cohort, &recipe));
        let error = trained.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn an_input_that_runs_against_its_own_shape_is_named_until_it_is_constrained() {
    let cohort = table("x,other", 3000, 0, |_, rng| {
        let [x, other] = [(); 2].map(|()| normal(rng));
        (format!("{x},{other}"), 0.6 * x + 1.5 * x * other)
    });
    let is_named = |more: &str| {
        let reversals = run(&cohort, more).0.card.development.unwrap().reversals;
        reversals.iter().any(|reversal| reversal.label == "x")
    };
    assert!(is_named(""));
    assert!(!is_named("inputs.x.monotone = 'increasing'"));
}
