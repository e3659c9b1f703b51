use crate::support::{Folder, assert_close, number, records};

const HEADER: &str = "id,age,dzgroup,crea";
/// Every other candidate of the shipped model.
const ABSENT: &str = "--absent sex,num.co,scoma,hday,diabetes,dementia,ca,meanbp,wblc,hrt,resp,temp,pafi,alb,bili,sod,ph,adls";

fn with_patients(rows: &str) -> Folder {
    let folder = Folder::with(&["assets/models/support2.rgm"]);
    folder.write("p.csv", format!("{HEADER}\n{rows}\n"));
    folder
}

#[test]
fn predict_keeps_the_columns_and_adds_the_result() {
    let folder = with_patients("=1+1,74,Cirrhosis,2.4\nP2,74, cirrhosis ,\"2,4\"");
    let run = folder.succeed(&format!("predict support2.rgm p.csv {ABSENT}"));
    assert!(
        run.stdout.starts_with(&format!(
            "{HEADER},risk,risk_low,risk_high,verdict,filled,notes,estimate_low,estimate_high,undecided_because\n'=1+1,74,"
        ))
    );
    let [clean, typed] = &run.records()[..] else { panic!("expected two rows") };
    assert_eq!(clean["risk"], typed["risk"]);
    assert!(number(clean, "risk_high") - number(clean, "risk_low") > 0.2);
    assert!(number(clean, "estimate_low") < number(clean, "risk_low"));
    assert!(number(clean, "estimate_high") > number(clean, "risk_high"));
    assert_eq!([&clean["verdict"], &clean["undecided_because"]], ["undecided", "too few inputs"]);
    assert_eq!(clean["filled"].split("; ").count(), 12);
    assert_eq!(
        folder.succeed(&format!("predict support2.rgm p.csv --risk-only {ABSENT}")).records()[0]["risk"],
        clean["risk"]
    );
}

#[test]
fn a_bad_cell_costs_its_own_row_the_result_and_fails_the_run() {
    let folder = with_patients("a,900,CHF,1\nb,old,CHF,1\nc,70,Asthma,1\nd,115,CHF,1");
    let records = folder
        .refuse(
            &format!("predict support2.rgm p.csv {ABSENT}"),
            "row 2, column “age”: 900 is not possible",
        )
        .records();
    for (record, note) in records.iter().zip([
        "900 is not possible",
        "“old” is not a number",
        "“Asthma” is not a known level",
    ]) {
        assert!(
            record["risk"].is_empty()
                && record["verdict"].is_empty()
                && record["notes"].contains(note),
            "{record:?}"
        );
    }
    assert!(
        number(&records[3], "risk") > 0.0
            && records[3]["notes"].contains("115 is outside the training range")
    );

    let lines =
        folder.refuse(&format!("explain support2.rgm p.csv {ABSENT}"), "3 of 4 rows").json();
    assert_eq!(
        lines.iter().map(|line| line.get("values").is_some()).collect::<Vec<_>>(),
        [false, false, false, true]
    );
}

#[test]
fn sampling_gives_standard_errors_and_lands_near_the_exact_values() {
    let folder = with_patients("a,74,Coma,2.4");
    let explain = |more: &str| {
        folder.succeed(&format!("explain support2.rgm p.csv {ABSENT} {more}")).json().remove(0)
    };
    let (exact, sampled) = (explain(""), explain("--samples 500"));
    assert_eq!([&exact["exact"], &sampled["exact"]], [true, false]);
    for (input, value) in exact["values"].as_object().unwrap() {
        assert_close(
            &sampled["values"][input],
            value,
            5.0 * sampled["standard_errors"][input].as_f64().unwrap(),
        );
    }
}

#[test]
fn missing_columns_and_bad_model_files_are_named() {
    let folder = with_patients("a,74,Coma,2.4");
    folder.refuse("predict support2.rgm p.csv", "--absent scoma");
    folder.refuse("predict p.csv p.csv", "not a riskglass model");
    folder.refuse("predict none.rgm p.csv", "cannot read none.rgm");
    let mut bytes = folder.bytes("support2.rgm");
    folder.write("cut.rgm", &bytes[..bytes.len() / 2]);
    folder.refuse("predict cut.rgm p.csv", "damaged");
    bytes[4] = riskglass_core::model::file::FORMAT as u8 + 1;
    folder.write("newer.rgm", bytes);
    folder.refuse("predict newer.rgm p.csv", "a newer riskglass");
}

#[test]
fn a_file_of_format_1_opens_whole_and_gives_the_same_results() {
    let folder = Folder::with(&[
        "tests/fixtures/format1.rgm",
        "tests/fixtures/format1.csv",
        "tests/fixtures/interpret/patients.csv",
    ]);
    let run = folder.succeed("predict format1.rgm patients.csv");
    assert!(run.stderr.contains("range allows for missing values only"), "{}", run.stderr);
    let (now, then) = (run.records(), records(&folder.text("format1.csv")));
    assert_eq!(now.len(), then.len());
    for (now, then) in now.iter().zip(&then) {
        for column in ["risk", "risk_low", "risk_high"] {
            assert_close(&number(now, column).into(), &number(then, column).into(), 1e-9);
        }
    }
    let model = riskglass_core::Model::from_bytes(&folder.bytes("format1.rgm")).unwrap();
    assert!(model.inputs.iter().any(|input| input.conversion().is_some()));
    assert_eq!((model.card.examples.len(), model.card.trials.len()), (1, 2));
    assert_eq!(model.card.performance.unwrap().subgroups.len(), 3);
    riskglass_study::Recipe::from_toml(&model.card.recipe.unwrap()).unwrap();
}

#[test]
fn files_of_format_2_open_whole_and_give_the_same_risks() {
    let folder = Folder::with(&["tests/fixtures/format2"]);
    for name in ["trained", "imported"] {
        let (now, then) = (
            folder.succeed(&format!("predict {name}.rgm {name}.csv")).records(),
            records(&folder.text(&format!("{name}.csv"))),
        );
        assert_eq!(now.len(), then.len());
        for (now, then) in now.iter().zip(&then) {
            for column in ["risk", "risk_low", "risk_high"] {
                assert_close(&number(now, column).into(), &number(then, column).into(), 1e-9);
            }
        }
    }
    let model = riskglass_core::Model::from_bytes(&folder.bytes("trained.rgm")).unwrap();
    assert!(model.imputer.is_some() && model.inputs.iter().any(|input| input.missing == ["-99"]));
    assert_eq!(
        (model.card.heading().as_str(), model.card.recalibrations.len()),
        ("died within 12 months", 1)
    );
    assert_eq!(model.card.development.unwrap().flow.left_out.len(), 1);
    riskglass_study::Recipe::from_toml(&model.card.recipe.unwrap()).unwrap();
}

#[test]
fn files_of_formats_4_and_5_give_the_same_ranges() {
    for (format, name) in [(4, "trained"), (5, "competing"), (5, "formula")] {
        let folder = Folder::with(&[&format!("tests/fixtures/format{format}")]);
        let now = folder.succeed(&format!("predict {name}.rgm {name}.csv")).records();
        let then = records(&folder.text(&format!("{name}.csv")));
        assert_eq!(now.len(), then.len());
        for (now, then) in now.iter().zip(&then) {
            for column in ["risk", "risk_low", "risk_high", "estimate_low", "estimate_high"] {
                assert_close(&number(now, column).into(), &number(then, column).into(), 1e-9);
            }
        }
    }
}
