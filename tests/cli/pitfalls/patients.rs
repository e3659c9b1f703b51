//! The patient is the unit, and none is published.

use super::{figure, folder, inputs, json, train};

#[test]
fn a_repeating_id_stops_the_run_until_it_is_named_or_dismissed() {
    let (folder, visits) = (folder(), "repeated_id.csv --outcome died");
    folder.refuse(&train(visits), "add --patient record_id, or --not-patient record_id");
    folder.refuse("compare repeated_id.csv --outcome died", "--patient record_id");
    let named = folder.succeed(&train(&format!("{visits} --patient record_id")));
    // The outcome is a coin toss.
    assert!(named.stdout.contains("80 patients") && figure(&named, "AUC") < 0.65);
    assert!(
        folder
            .succeed(&train(&format!("{visits} --not-patient record_id")))
            .stdout
            .contains("320 patients")
    );
}

#[test]
fn row_names_record_numbers_and_names_are_not_inputs() {
    let folder = folder();
    for table in ["rownames.csv", "record_number.csv"] {
        assert_eq!(
            inputs(&folder.succeed(&train(&format!("{table} --outcome died")))),
            ["age", "crea", "sex"]
        );
    }
    assert_eq!(
        inputs(&folder.succeed(&train("named_visits.csv --outcome y --patient mrn"))),
        ["age", "sbp"]
    );
}

#[test]
fn ten_rows_each_are_still_the_same_patients_to_every_command() {
    let folder = folder();
    let once = folder.text("once.csv");
    let (header, rows) = once.split_once('\n').unwrap();
    folder.write("ten.csv", format!("{header}\n{}", rows.repeat(10)));
    folder.succeed(&train("once.csv --outcome died"));
    for (command, part) in [
        ("validate m.rgm TABLE --outcome died", "auc"),
        ("compare TABLE --outcome died --learners logistic", "models"),
    ] {
        let [once, ten] = ["once.csv", "ten.csv"].map(|table| {
            json(&folder, &format!("{} --patient pid", command.replace("TABLE", table)))
        });
        let auc = |all: &serde_json::Value| {
            all[part].get(0).map_or(all[part].clone(), |model| model["auc"].clone())
        };
        assert!(auc(&once)["low"].is_f64() && auc(&once) == auc(&ten), "{command}");
    }
    assert!(
        folder
            .succeed("describe ten.csv --by died --patient pid")
            .stdout
            .contains("died 1 (n = 127)")
    );
}

#[test]
fn copies_of_a_row_cannot_make_noise_look_good() {
    let run = folder().succeed(&train("dup_noise.csv --outcome y --exclude t"));
    let aucs = run.stdout.lines().filter_map(|line| {
        line.trim().strip_prefix("AUC")?.split_whitespace().next()?.parse::<f64>().ok()
    });
    assert!(aucs.clone().count() == 2 && aucs.clone().all(|auc| auc < 0.6), "{}", run.stdout);
    assert!(run.stdout.contains("no better than guessing"));
}

#[test]
fn a_recipe_cannot_quote_a_level_that_one_patient_has() {
    let folder = folder();
    folder.write("rare.csv", folder.text("ok.csv").replacen(",B,", ",Planted,", 1));
    for filter in ["ward != Planted", "ward = A | B | Planted"] {
        let run = folder.run_with(&train("rare.csv --outcome y --exclude t"), &["--where", filter]);
        assert!(
            run.code == Some(1) && run.stderr.contains("fewer than 5 patients"),
            "{}",
            run.stderr
        );
    }
    folder.refuse(
        &train("rare.csv --outcome ward --positive A --positive Planted --negative B --negative C"),
        "fewer than 5 patients",
    );
}

#[test]
fn one_patients_outcome_or_measure_is_not_in_the_report() {
    let folder = folder();
    let patient = |id: usize| {
        let status = if id < 2 {
            ["PlantedTransfer", "PlantedLost"][id]
        } else {
            ["alive", "dead"][(id % 9 + id % 4) / 6]
        };
        format!("{id},{status},1,lactate,{}\n", id % 9)
    };
    folder.write(
        "t.csv",
        format!(
            "id,status,hour,test,result\n7,dead,2,PlantedAssay,3\n{}",
            (0..200).map(patient).collect::<String>()
        ),
    );
    folder.write("r.toml", "ensemble.members = 2\n[timeline]");
    folder.succeed("train t.csv --recipe r.toml --outcome status --positive dead --negative alive --negative PlantedTransfer --missing status=PlantedLost -o m.rgm");
    let model = format!(
        "{:?}",
        riskglass_core::Calculator::from_bytes(&folder.bytes("m.rgm")).unwrap().model()
    );
    folder.succeed("report m.rgm -o report.html");
    for published in [model, folder.text("report.html")] {
        assert!(published.contains("lactate") && !published.to_lowercase().contains("planted"));
    }
}
