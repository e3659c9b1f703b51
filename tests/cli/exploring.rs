//! The cohort's statistics, against scipy, statsmodels, lifelines and R.

use calamine::Reader;
use riskglass_core::math::sorted;
use serde_json::Value;

use crate::support::{Folder, Run, assert_close, assert_matches, records};

fn cohort() -> (Folder, Value) {
    let folder = Folder::with(&["tests/fixtures/statistics"]);
    let expected = serde_json::from_str(&folder.text("expected.json")).unwrap();
    (folder, expected)
}

fn assert_says(run: &Run, remarks: &[&str]) {
    for remark in remarks {
        assert!(run.stderr.contains(remark), "{remark}: {}", run.stderr);
    }
    assert!(!run.stdout.contains("NaN") && !run.stdout.contains("inf"), "{}", run.stdout);
}

#[test]
fn the_baseline_table_picks_each_test_and_matches_it() {
    let (folder, expected) = cohort();
    for (by, others, tests) in [
        (
            "died",
            "months",
            "Welch’s t, Mann-Whitney, Mann-Whitney, Mann-Whitney, Chi-square, Chi-square, Fisher, Fisher",
        ),
        (
            "ward",
            "months,died,blood",
            "Welch’s ANOVA, Kruskal-Wallis, Kruskal-Wallis, Kruskal-Wallis, Chi-square, Fisher",
        ),
    ] {
        let got = &folder.json(&format!("describe cohort.csv --by {by} --exclude {others}"))["baseline"]
            ["variables"];
        assert_eq!(
            got.as_array()
                .unwrap()
                .iter()
                .map(|it| it["test"].as_str().unwrap())
                .collect::<Vec<_>>()
                .join(", "),
            tests
        );
        assert_matches(got, &expected[format!("by_{by}")], by);
    }
    // Too many tables to list: 10,000 shuffles give p within 0.02 of R's exact one.
    let blood = &folder.json("describe cohort.csv --by ward")["baseline"]["variables"][6];
    assert_eq!(blood["test"], "Fisher, simulated");
    assert_close(&blood["p"], &expected["blood_by_ward"], 0.02);
    for (name, want) in expected["normality"].as_object().unwrap() {
        let values = sorted(
            records(&folder.text("cohort.csv"))
                .iter()
                .filter_map(|record| record[name].parse().ok()),
        );
        assert_matches(&riskglass_stats::groups::shapiro_francia(&values).into(), want, name);
    }
}

#[test]
fn odds_ratios_and_hazard_ratios_match() {
    let (folder, expected) = cohort();
    let ratios = |more: &str, table: &str, kind: &str| -> Value {
        let got = folder.json(&format!(
            "describe cohort.csv --by died --exclude rare_test,allergy,blood{more}"
        ));
        got["baseline"][table]["terms"]
            .as_array()
            .unwrap()
            .iter()
            .map(|term| term[kind].clone())
            .collect()
    };
    for kind in ["univariable", "multivariable"] {
        assert_matches(&ratios(",months", "odds_ratios", kind), &expected[kind], kind);
    }
    assert_matches(
        &ratios(" --time months --horizon 12", "hazard_ratios", "multivariable"),
        &expected["hazard_ratios"],
        "hazard ratios",
    );
}

#[test]
fn kaplan_meier_and_the_log_rank_test_match() {
    let (folder, expected) = cohort();
    for (by, more) in [("ward", ""), ("score", "--cut 3")] {
        let got = folder
            .json(&format!("survival cohort.csv --time months --event died --by {by} {more}"));
        assert_matches(&got, &expected[format!("survival_by_{by}")], by);
    }
}

#[test]
fn awkward_survival_data_get_an_answer_or_a_message() {
    let folder = Folder::with(&[]);
    let rows = "t,e,g\n1,1,a\n2,1,a\n3,0,b\n4,0,b\n,1,a\n5,,b\n6,1,\n";
    folder.write("t.csv", rows);
    let run = folder.succeed("survival t.csv --time t --event e --by g --at 1,9");
    assert_says(
        &run,
        &[
            "1 row in which “e” is blank",
            "1 row with no follow-up time",
            "1 row in which “g” is blank",
            "“b” has no events",
        ],
    );
    assert!(
        run.stdout.contains("past follow-up") && run.stdout.contains("chi-square 2.88235"),
        "{}",
        run.stdout
    );
    assert_eq!(folder.json("survival t.csv --time t --event e")["log_rank"], Value::Null);
    folder.write("t.csv", rows.replace("2,1,a", "-2,1,a"));
    folder.refuse("survival t.csv --time t --event e", "row 3, column “t”: -2 is not possible");
}

#[test]
fn constant_blank_and_separating_columns_are_named_and_give_no_nan() {
    let folder = Folder::with(&[]);
    let rows: String = (0..30)
        .map(|row| format!("7,,{},{},{}\n", row * row, row % 7, u8::from(row > 14)))
        .collect();
    folder.write("t.csv", format!("same,empty,splits,fine,y\n{rows}"));
    assert_says(&folder.succeed("describe t.csv --by y"), &["have no test: same, empty"]);
    let terms =
        &folder.json("describe t.csv --by y --adjust fine")["baseline"]["odds_ratios"]["terms"];
    assert!(terms[0]["name"] == "splits" && terms[0]["univariable"].is_null());
    assert_eq!(terms[1]["univariable"], terms[1]["multivariable"]);
    assert_says(&folder.succeed("impute t.csv"), &["dropped “empty”, which is 100.0% blank"]);
    folder.write(
        "one.csv",
        format!(
            "x,ward\n{}",
            (0..30)
                .map(|row| format!("{},{}\n", row % 7, ["east", ""][row % 2]))
                .collect::<String>()
        ),
    );
    assert!(
        folder.succeed("impute one.csv").records().iter().all(|record| record["ward"] == "east")
    );
    folder.refuse("describe t.csv --by same", "no groups to compare");
}

#[test]
fn filters_count_every_row_that_they_leave_out() {
    let (folder, _) = cohort();
    let all = records(&folder.text("cohort.csv"));
    let lactates: Vec<(f64, &String)> =
        all.iter().filter_map(|it| Some((it["lactate"].parse().ok()?, &it["ward"]))).collect();
    let high = lactates.iter().filter(|(value, _)| *value >= 1.5).count();
    let left = lactates.iter().filter(|(value, ward)| *value >= 1.5 && *ward != "north").count();
    folder.succeed(
        "describe cohort.csv --by died --where lactate>=1.5 --where ward=EAST|west --save out",
    );
    let remaining: Vec<String> = records(&folder.text("out/who-is-included.csv"))
        .into_iter()
        .map(|step| step["Remaining"].clone())
        .collect();
    assert_eq!(remaining, [all.len(), lactates.len(), high, left].map(|count| count.to_string()));
    assert!(folder.text("out/who-is-included.svg").contains(&format!("{left} rows")));
    folder.succeed("describe cohort.csv --by died --save out.xlsx");
    let workbook = calamine::Xlsx::new(std::io::Cursor::new(folder.bytes("out.xlsx"))).unwrap();
    assert_eq!(workbook.sheet_names()[..3], ["Who is included", "Baseline table", "Odds ratios"]);
    let unique = all[0]["rare_test"].clone();
    for (filter, message) in [
        ("wart=east", "no column “wart”"),
        ("ward=south", "which no row has"),
        ("ward", "should be like"),
        ("score>9", "no row is left"),
    ] {
        folder.refuse(&format!("describe cohort.csv --where {filter}"), message);
    }
    folder.refuse(
        &format!("train cohort.csv --outcome died --where rare_test!={unique} -o m.rgm"),
        "fewer than 5 patients",
    );
}
