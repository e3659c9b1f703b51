//! Timed measurements, and KDIGO as the guideline of 2012 has it.

use super::folder;
use crate::support::{Folder, Record};

/// Each patient's highest stage, in the order of the table.
fn worst_stages(folder: &Folder, arguments: &str) -> Vec<u8> {
    let hours = folder.succeed(&format!("kdigo {arguments}"));
    let patient = hours.stdout.split(',').next().unwrap().to_owned();
    let worst =
        |own: &[Record]| own.iter().filter_map(|hour| hour["stage"].parse().ok()).max().unwrap();
    hours.records().chunk_by(|a, b| a[&patient] == b[&patient]).map(worst).collect()
}

#[test]
fn stages_are_the_guidelines() {
    let folder = folder();
    for (arguments, stages) in [
        // Rises in exactly 48 hours, and in exactly 7 days.
        ("kdigo_daily.csv", &[1, 1][..]),
        // The second and third are above 4 mg/dL with no acute rise.
        ("kdigo_chronic.csv", &[1, 0, 0, 1]),
        ("kdigo_urine_2h.csv", &[3]),
        ("kdigo_mg_per_l.csv --unit mg/L", &[0, 0, 2]),
        ("kdigo_mmol.csv --unit mmol/L", &[0, 1, 3]),
        // aB3 and Ab3, and 007 and 7.
        ("similar_ids.csv", &[0, 0, 0, 0]),
    ] {
        assert_eq!(worst_stages(&folder, arguments), stages, "{arguments}");
    }
}

#[test]
fn implausible_units_codes_and_dates_stop_the_run() {
    let folder = folder();
    folder.refuse("kdigo kdigo_mg_per_l.csv", "state its unit");
    folder.refuse("kdigo kdigo_mmol.csv", "state its unit");
    folder.refuse("kdigo kdigo_dialysis_12.csv", "may be coded 1 and 2");
    folder.refuse("widen typo_year.csv", "row 20");
}

#[test]
fn a_unit_column_is_used() {
    let folder = folder();
    // 106 µmol/L is 1.2 mg/dL, and 230 is 2.6.
    folder.write("t.csv", "id,hour,test,result,unit\n1,0,Creatinine,1.1,mg/dL\n1,20,Creatinine,106,umol/L\n2,0,Creatinine,1.1,mg/dL\n2,20,Creatinine,230,umol/L\n");
    assert_eq!(worst_stages(&folder, "t.csv"), [0, 2]);
}

#[test]
fn an_earlier_baseline_does_not_move_hour_0() {
    let folder = folder();
    let rows = [
        "2024-01-01 08:00,Creatinine,1",
        "2024-01-31 08:00,Creatinine,1.1",
        "2024-01-31 20:00,Creatinine,1.2",
    ];
    folder.write(
        "t.csv",
        format!("id,charttime,test,result\n{}", rows.map(|row| format!("1,{row}\n")).concat()),
    );
    folder.refuse("widen t.csv", "--start latest-stay");
    let patient = folder.succeed("widen t.csv --start latest-stay").records().remove(0);
    assert_eq!([&patient["Creatinine_first"], &patient["Creatinine_last"]], ["1.1", "1.2"]);
}

#[test]
fn days_are_not_hours_and_other_columns_are_kept() {
    let folder = folder();
    folder.write(
        "t.csv",
        "id,age,day,test,result\n1,70,0,hr,80\n1,70,1,hr,90\n1,70,2,hr,140\n2,55,0,sbp,120\n",
    );
    let patients = folder.succeed("widen t.csv").records();
    assert_eq!(
        [&patients[0]["hr_max"], &patients[0]["age"], &patients[1]["sbp_first"]],
        ["90", "70", "120"]
    );
}

#[test]
fn a_model_of_timed_values_scores_another_timed_table() {
    let folder = folder();
    let patient = |id: usize| {
        let (lactate, died) = (1 + id * 7 % 9, u8::from(id * 7 % 9 + id % 7 > 8));
        format!("{id},1,lactate,{lactate}.5\n{id},9,lactate,{}\n{id},2,died,{died}\n", 1 + id % 4)
    };
    folder.write(
        "t.csv",
        format!("id,hour,test,result\n{}", (0..200).map(patient).collect::<String>()),
    );
    folder.write("r.toml", "ensemble.members = 2\noutcome.column = 'died'\n[timeline]");
    folder.succeed("train t.csv --recipe r.toml -o m.rgm");
    folder.succeed("widen t.csv -o wide.csv");
    let [timed, wide] = ["t.csv", "wide.csv"]
        .map(|table| folder.succeed(&format!("predict m.rgm {table} --risk-only")).records());
    assert!(timed.len() == 200 && timed.iter().zip(&wide).all(|(a, b)| a["risk"] == b["risk"]));
}
