//! What a model may and may not learn from its cohort's blanks.

use riskglass_core::math::random::{RngExt, normal};
use riskglass_core::math::sorted;
use riskglass_core::{Calculator, Model};

use crate::support::{risk_of, run, table};

fn fill_of_lab(model: &Model) -> f64 {
    model.inputs.iter().find(|input| input.name == "lab").unwrap().fill.unwrap()
}

#[test]
fn a_test_whose_absence_predicts_the_outcome_leaves_no_mark_at_its_fill() {
    let cohort = table("severity,lab", 8000, 0, |_, rng| {
        let (severity, is_absent) = (normal(rng), rng.random_bool(0.4));
        let lab =
            if is_absent { String::new() } else { format!("{:.0}", 150.0 + 40.0 * normal(rng)) };
        (format!("{severity:.2},{lab}"), severity - 1.5 + 1.2 * f64::from(is_absent))
    });
    for more in ["", "missing.method = 'norm.predict'", "missing.method = 'pmm'"] {
        let calculator = Calculator::new(run(&cohort, more).0).unwrap();
        let labs = (90..=210).map(f64::from).chain([fill_of_lab(calculator.model())]);
        let risks =
            sorted(labs.map(|lab| risk_of(&calculator, &[("severity", 0.0), ("lab", lab)])));
        let swing = risks[risks.len() - 1] - risks[0];
        println!("{more:?}: the value moves the risk by {:.1} points", 100.0 * swing);
        assert!(swing < 0.04, "{more}: {swing}");
    }

    // These are noisier everywhere, so the fill is set beside its neighbours, over many patients.
    for learner in ["ebm", "random-forest", "leaf-wise-boosting"] {
        let calculator = Calculator::new(run(&cohort, &format!("model = '{learner}'")).0).unwrap();
        let at = |lab: f64| {
            let severities = (-20..=20).map(|step| f64::from(step) / 10.0);
            riskglass_core::math::mean(
                severities.map(|it| risk_of(&calculator, &[("severity", it), ("lab", lab)])),
            )
        };
        let fill = fill_of_lab(calculator.model());
        let mark = at(fill) - at(fill - 8.0).midpoint(at(fill + 8.0));
        assert!(mark.abs() < 0.04, "{learner}: {mark}");
    }
}

#[test]
fn one_mistyped_value_does_not_move_the_fill() {
    let fill = |typed: f64| {
        let cohort = table("lab", 300, 0, |index, rng| {
            let lab = 1.2 + 0.3 * normal(rng);
            (format!("{:.2}", if index == 7 { typed } else { lab }), lab - 1.0)
        });
        fill_of_lab(&run(&cohort, "").0)
    };
    assert!((fill(1200.0) - fill(1.2)).abs() < 0.01);
}
