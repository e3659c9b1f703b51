//! The `calculator` recipe on real patients.

use riskglass_core::math::mean;
use riskglass_core::math::random::{SliceRandom, seeded};
use riskglass_core::{BLANK, Calculator, Verdict};
use riskglass_table::{RowReader, Table};

use crate::support::{Folder, assert_close};

pub fn rows(calculator: &Calculator, bytes: &[u8]) -> Vec<Vec<f64>> {
    let table = Table::read(bytes).unwrap();
    let reader = RowReader::new(&table, &calculator.model().inputs, &[]).unwrap();
    (0..table.row_count()).map(|row| reader.read(row).values).collect()
}

#[test]
fn trained_on_three_quarters_it_predicts_the_rest_and_its_ranges_hold() {
    let folder = Folder::with(&["assets/data/support2.csv"]);
    let text = folder.text("support2.csv");
    for (name, is_test) in [("train.csv", false), ("test.csv", true)] {
        let kept =
            text.lines().enumerate().filter(|(line, _)| *line == 0 || (line % 4 == 1) == is_test);
        folder.write(name, kept.map(|(_, line)| format!("{line}\n")).collect::<String>());
    }
    folder.succeed("train train.csv --outcome hospdead -o m.rgm");
    let measures =
        folder.succeed("validate m.rgm test.csv --outcome hospdead --json").json().remove(0);
    let estimate = |name: &str| measures[name]["estimate"].as_f64().unwrap();
    println!(
        "{:.4?}",
        ["auc", "mean_risk", "observed_risk", "calibration_slope"]
            .map(|name| (name, estimate(name)))
    );
    assert!(estimate("auc") >= 0.85);
    assert_close(&measures["mean_risk"]["estimate"], &measures["observed_risk"]["estimate"], 0.015);
    assert!((0.9..=1.15).contains(&estimate("calibration_slope")));

    let calculator = Calculator::from_bytes(&folder.bytes("m.rgm")).unwrap();
    let mut complete = rows(&calculator, &folder.bytes("test.csv"));
    complete.retain(|row| !row.iter().any(|value| value.is_nan()));
    let (threshold, rng) = (calculator.model().threshold, &mut seeded(0, 0));
    let mut inputs: Vec<usize> = (0..calculator.model().inputs.len()).collect();
    for entered in [3, 5, 10] {
        let (mut covered, mut called_below) = (Vec::new(), Vec::new());
        for row in complete.iter().cycle().take(10 * complete.len()) {
            let (risk, mut partial) = (calculator.risk(row), row.clone());
            inputs.shuffle(rng);
            for &input in &inputs[entered..] {
                partial[input] = BLANK;
            }
            let assessment = calculator.assess(&partial);
            covered.push(f64::from(assessment.range.contains(risk)));
            if risk >= threshold {
                called_below.push(f64::from(assessment.verdict(threshold) == Verdict::Below));
            }
        }
        let (covered, called_below) = (mean(covered), mean(called_below));
        println!(
            "{entered} entered, {} patients: covers {covered:.3}, wrongly below {called_below:.3}",
            complete.len()
        );
        assert!((0.85..=0.95).contains(&covered) && called_below <= 0.03);
    }
    assert_suggestions_beat_random_order(&calculator, &complete);
}

fn assert_suggestions_beat_random_order(calculator: &Calculator, patients: &[Vec<f64>]) {
    const STEPS: usize = 8;
    let rng = &mut seeded(1, 0);
    let [suggested, random] = [true, false].map(|follows| {
        let mut widths = [0.0; STEPS];
        for patient in patients {
            let mut row = vec![BLANK; patient.len()];
            let mut order: Vec<usize> = (0..row.len()).collect();
            order.shuffle(rng);
            for (width, at_random) in widths.iter_mut().zip(order) {
                let input =
                    if follows { calculator.most_useful_next(&row)[0].input } else { at_random };
                row[input] = patient[input];
                let range = calculator.assess(&row).range;
                *width += 100.0 * (range.high - range.low) / patients.len() as f64;
            }
        }
        widths
    });
    println!("width after each input, suggested {suggested:.1?}, random {random:.1?}");
    assert!(suggested.iter().zip(random).all(|(suggested, random)| *suggested < 0.9 * random));
}
