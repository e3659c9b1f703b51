//! Timed measurements, and kidney injury. The stages are worked out by hand from the KDIGO criteria.

use crate::support::{Folder, Run};

/// What, when and how much.
type Measurements = Vec<(&'static str, f64, f64)>;

fn long(patients: &[(&str, Measurements)]) -> Folder {
    let rows = patients.iter().flat_map(|(name, own)| {
        own.iter().map(move |(what, hour, value)| format!("{name},{hour},{what},{value}\n"))
    });
    let folder = Folder::with(&[]);
    folder.write("t.csv", format!("patient,hour,measure,value\n{}", rows.collect::<String>()));
    folder
}

fn creatinine(values: &[(f64, f64)]) -> Measurements {
    values.iter().map(|&(hour, value)| ("creatinine", hour, value)).collect()
}

/// A patient of 100 kg, with a record every `gap` hours for a day.
fn urine(per_hour: f64, gap: usize) -> Measurements {
    (0..=24)
        .step_by(gap)
        .map(|hour| ("urine", hour as f64, per_hour * gap as f64))
        .chain([("weight", 0.0, 100.0)])
        .collect()
}

/// A patient's column, with a dot for each blank.
fn column(run: &Run, patient: &str, name: &str) -> String {
    let own = run.records().into_iter().filter(|record| record["patient"] == patient);
    own.map(|record| if record[name].is_empty() { ".".into() } else { record[name].clone() })
        .collect()
}

#[test]
fn creatinine_is_staged_at_each_limit_in_either_unit() {
    let cases = [
        ("rise", vec![(0.0, 0.9), (47.0, 1.2)], "01"),
        ("two days", vec![(0.0, 0.9), (48.0, 1.2)], "01"),
        ("slow", vec![(0.0, 0.9), (49.0, 1.2)], "00"),
        ("small", vec![(0.0, 0.9), (5.0, 1.19)], "00"),
        (
            "threefold",
            vec![(0.0, 0.6), (60.0, 0.9), (110.0, 1.2), (160.0, 1.79), (167.0, 1.8)],
            "01223",
        ),
        ("week", vec![(0.0, 0.6), (168.0, 1.8)], "03"),
        ("longer", vec![(0.0, 0.6), (169.0, 1.8)], "00"),
        ("high", vec![(0.0, 3.9), (99.0, 4.0)], "00"),
        ("high and acute", vec![(0.0, 3.7), (40.0, 4.0)], "03"),
        ("together", vec![(3.0, 0.9), (3.0, 1.4)], "0"),
    ];
    for factor in [1.0, 88.4] {
        let scaled = |values: &[(f64, f64)]| {
            creatinine(
                &values.iter().map(|&(hour, value)| (hour, factor * value)).collect::<Vec<_>>(),
            )
        };
        let folder = long(&cases.each_ref().map(|(name, values, _)| (*name, scaled(values))));
        let run = folder.succeed("kdigo t.csv");
        for (name, _, stages) in &cases {
            assert_eq!(column(&run, name, "stage"), *stages, "{name}");
        }
        folder.refuse(
            if factor > 1.0 { "kdigo t.csv --unit mg/dL" } else { "kdigo t.csv --unit umol/L" },
            "cannot be in the stated unit",
        );
    }
}

#[test]
fn urine_is_staged_alike_from_hourly_and_from_irregular_records() {
    for gap in [1, 4] {
        let folder = long(&[
            ("well", urine(50.0, gap)),
            ("low", urine(49.0, gap)),
            ("lower", urine(29.0, gap)),
            ("anuric", urine(0.0, gap)),
        ]);
        let run = folder.succeed("kdigo t.csv");
        // From hour 6, when there are first six hours of it, to hour 24.
        let stages = |patient| column(&run, patient, "urine_stage").replace('.', "");
        assert_eq!(stages("well"), "0".repeat(19));
        assert_eq!(stages("low"), "1".repeat(6) + &"2".repeat(13));
        assert_eq!(stages("lower"), "1".repeat(6) + &"2".repeat(12) + "3");
        assert_eq!(stages("anuric"), "1".repeat(6) + &"3".repeat(13));
    }
}

#[test]
fn in_an_hourly_table_a_blank_hour_is_unknown_and_dialysis_is_stage_3() {
    let row = |hour: usize| {
        format!(
            "a;14/03/2024 {hour:02}:30;{};70;{}\n",
            if hour == 7 { "" } else { "10" },
            if hour == 15 { "Yes" } else { "" }
        )
    };
    let folder = Folder::with(&[]);
    folder.write(
        "t.csv",
        format!(
            "patient;charttime;urine;weight;rrt\n{}",
            (0..16).rev().map(row).collect::<String>()
        ),
    );
    assert_eq!(column(&folder.succeed("kdigo t.csv"), "a", "stage"), ".....11......113");
}

#[test]
fn a_window_is_summarised_whatever_the_order_of_the_rows() {
    let rows = [
        "a,00:00,age,61",
        "a,01:30,Na,80",
        "a,01:30,Na,90",
        "a,01:30,Na,90",
        "a,24:00,Na,70",
        "a,24:01,Na,200",
        "a,05:00,Na,-1",
        "a,,Na,5",
        "b,00:00,age,40",
        "b,03:00,rhythm,AF",
        "b,09:00,rhythm,sinus",
    ];
    let folder = Folder::with(&[]);
    for (name, rows) in [("t.csv", rows.to_vec()), ("back.csv", rows.into_iter().rev().collect())] {
        folder.write(name, format!("id,time,parameter,value\n{}", rows.join("\n")));
        let run = folder.succeed(&format!("widen {name} --missing -1"));
        let mut lines: Vec<&str> = run.stdout.lines().collect();
        lines[1..].sort_unstable();
        assert_eq!(
            lines,
            [
                "id,age,Na_first,Na_last,Na_min,Na_max,rhythm_first,rhythm_last",
                "a,61,85,70,70,90,,",
                "b,40,,,,,AF,sinus"
            ]
        );
        assert!(
            run.stderr.contains("counted once 1 measurement")
                && run.stderr.contains("1 row in which “time” is blank"),
            "{}",
            run.stderr
        );
    }
    for (good, bad, message) in [
        ("Na,70", "Na,7o", "row 6, “Na”: “7o” is not a number"),
        ("01:30,Na,80", "1:75,Na,80", "row 3, column “time”"),
        ("b,00:00", ",00:00", "must name its patient"),
    ] {
        folder.write("bad.csv", folder.text("t.csv").replace(good, bad));
        folder.refuse("widen bad.csv -o out.csv", message);
    }
    folder.refuse("widen t.csv --window 30,40", "nothing was measured");
    folder.write("serial.csv", "id,time,hr\na,45365.25,80\na,45365.5,90\n");
    folder.refuse("widen serial.csv", "dates stored as numbers");
}

#[test]
fn the_label_leaves_out_those_who_already_have_it_and_needs_follow_up() {
    let folder = long(&[
        ("already", creatinine(&[(1.0, 1.0), (24.0, 1.4), (40.0, 1.5)])),
        ("later", creatinine(&[(1.0, 1.0), (24.5, 1.4)])),
        ("too late", creatinine(&[(30.0, 1.0), (48.5, 1.4)])),
        ("unmeasured", creatinine(&[(1.0, 1.0)])),
    ]);
    let run = folder.succeed("kdigo t.csv --horizon 48");
    assert_eq!(
        run.stdout,
        "patient,creatinine_first,creatinine_last,creatinine_min,creatinine_max,aki\nlater,1,1,1,1,1\ntoo late,,,,,0\n"
    );
    assert!(
        run.stderr.contains("1 row with kidney injury already")
            && run.stderr.contains("1 row with nothing to stage"),
        "{}",
        run.stderr
    );
    folder.refuse("kdigo t.csv --horizon 72", "beyond the longest follow-up");
    folder.refuse("kdigo t.csv --horizon 24", "must come after the window");
}
