use riskglass_core::math::mean;
use riskglass_core::math::random::{RngExt, normal, seeded};
use riskglass_core::{BLANK, Calculator, Model, Scale};
use riskglass_study::explore::blanks::impute;
use riskglass_table::Table;

use crate::support::{recipe, run, table};

/// Five columns that share a cause, with `masked` of their cells blank.
fn related(masked: f64) -> Table {
    table("a,b,c,flag,grade", 1000, 0, |row, rng| {
        let cause = normal(rng);
        let [a, b, c, flag, grade] = [(); 5].map(|()| cause + 0.45 * normal(rng));
        let grade = ["low", "middle", "top"][usize::from(grade > -0.5) + usize::from(grade > 0.5)];
        let (cells, mask) = (
            [
                a.to_string(),
                (10.0 * b + 50.0).to_string(),
                c.to_string(),
                u8::from(flag > 0.0).to_string(),
                grade.into(),
            ],
            &mut seeded(1, row),
        );
        (
            cells.map(|cell| if mask.random_bool(masked) { String::new() } else { cell }).join(","),
            1.5 * cause - 1.0,
        )
    })
}

#[test]
fn mice_beats_the_mean_on_masked_values_and_matching_keeps_the_spread() {
    let (whole, masked) = (related(0.0), related(0.25));
    // The squared error in `a`, the share of wrong flags and grades, and the change in `a`'s spread.
    let [by_mean, predicting, matching] = ["mean", "norm.predict", "pmm"].map(|method| {
        let (summary, filled) =
            impute(&masked, &recipe(&format!("missing.method = '{method}'")).unwrap()).unwrap();
        let error = |column: usize, size: fn(&str, &str) -> f64| {
            assert!((0..1000).all(|row| {
                masked.text(row, column).is_none_or(|cell| cell == filled.cell(row, column))
            }));
            mean(
                (0..1000)
                    .filter(|&row| masked.text(row, column).is_none())
                    .map(|row| size(whole.cell(row, column), filled.cell(row, column))),
            )
        };
        let [before, after] =
            summary.columns.iter().find(|column| column.name == "a").unwrap().shift.unwrap();
        let squared =
            error(0, |a, b| (a.parse::<f64>().unwrap() - b.parse::<f64>().unwrap()).powi(2));
        [
            squared,
            error(3, |a, b| f64::from(a != b)),
            error(4, |a, b| f64::from(a != b)),
            after[1] / before[1] - 1.0,
        ]
    });
    println!("mean {by_mean:.3?}\nnorm.predict {predicting:.3?}\npmm {matching:.3?}");
    assert!((0..3).all(
        |part| predicting[part] < 0.6 * by_mean[part] && matching[part] < 0.75 * by_mean[part]
    ));
    assert!(by_mean[3] < -0.1 && matching[3].abs() < 0.025);
}

#[test]
fn the_model_carries_its_imputer_and_no_donor() {
    let cohort = related(0.25);
    let (model, _) = run(&cohort, "missing.method = 'pmm'");
    let everything = format!("{model:?}");
    assert!(
        (0..1000).filter_map(|row| cohort.text(row, 0)).all(|value| !everything.contains(value))
    );

    let calculator =
        Calculator::new(Model::from_bytes(&model.to_bytes().unwrap()).unwrap()).unwrap();
    let place = |name: &str| model.inputs.iter().position(|input| input.name == name).unwrap();
    let mut row = vec![BLANK; 5];
    (row[place("a")], row[place("c")]) = (1.5, 1.5);
    let filled = calculator.model().filled(&row);
    assert!(
        (59.0..68.0).contains(&filled[place("b")])
            && filled[place("flag")] == 1.0
            && filled[place("grade")] == 2.0,
        "{filled:?}"
    );
    assert_eq!(calculator.risk(&row), calculator.risk(&filled));
    assert_eq!(
        calculator.explainer(Scale::Probability).explain(&row, None).output,
        calculator.risk(&row)
    );
}

#[test]
fn columns_and_then_rows_are_dropped_by_their_share_of_blanks() {
    let cohort = table("a,b,sparse", 400, 0, |row, rng| {
        let cell =
            |is_blank: bool, value: f64| if is_blank { String::new() } else { value.to_string() };
        (
            [
                cell(row < 40, normal(rng)),
                cell(row < 20, normal(rng)),
                cell(row % 4 > 0, normal(rng)),
            ]
            .join(","),
            0.0,
        )
    });
    let more = "missing = { max_column_share = 0.6, max_row_share = 0.5 }";
    let (model, warnings) = run(&cohort, more);
    assert_eq!((model.card.patients, model.inputs.len()), (380, 2));
    assert_eq!(warnings, ["left out 20 rows with over 50.0% of the candidates blank"]);
    let (_, filled) = impute(&cohort, &recipe(more).unwrap()).unwrap();
    assert_eq!((filled.row_count(), filled.names()), (380, &["a", "b", "y"].map(String::from)[..]));
}
