//! Every odd cell is listed at once, and each is mended without changing the file.

use riskglass_core::Model;
use serde_json::json;

use super::{column, folder, inputs, json, train};
use crate::support::Folder;

/// Patient `row` is in row `row + 2` of the sheet.
fn with_faults() -> Folder {
    let line = |row: usize| {
        let (age, crea) = (30 + row * 13 % 59, 60 + row * 7 % 83);
        let died = usize::from(age + crea / 2 + row * row % 41 > 135);
        let sex = if row == 8 { "femal" } else { ["female", "male"][row % 2] };
        let crea = match row {
            3 | 4 => "pending".into(),
            5 => "Dr Rossi to call".into(),
            _ => crea.to_string(),
        };
        let age = match row {
            10..16 => 999,
            _ => age,
        };
        let weight = if row == 20 { 7250 } else { 55 + row * 11 % 47 };
        format!("{age},{sex},{crea},{weight},{died}\n")
    };
    let folder = folder();
    folder.write(
        "t.csv",
        format!("age,sex,crea,weight,died\n{}", (0..200).map(line).collect::<String>()),
    );
    folder
}

#[test]
fn describe_lists_every_odd_cell_with_its_rows() {
    let described = json(&with_faults(), "describe t.csv");
    let listed = |name: &str, list: &str| {
        let cells = column(&described, name)[list].as_array().unwrap().iter();
        json!(cells.map(|odd| [&odd["cell"], &odd["rows"]]).collect::<Vec<_>>())
    };
    assert_eq!(
        listed("crea", "unreadable_cells"),
        json!([["pending", [5, 6]], ["Dr Rossi to call", [7]]])
    );
    assert_eq!(listed("age", "doubtful_cells"), json!([["999", [12, 13, 14, 15, 16, 17]]]));
    assert_eq!(listed("sex", "doubtful_cells"), json!([["femal", [10]]]));
    assert_eq!(listed("weight", "doubtful_cells"), json!([["7250", [22]]]));
}

#[test]
fn only_a_column_that_is_used_stops_training() {
    let folder = with_faults();
    folder.refuse(&train("t.csv --outcome died"), "row 5, column “crea”");
    folder.succeed(&train("t.csv --outcome died --exclude crea"));
}

#[test]
fn mended_cells_give_the_clean_files_risks_and_no_rare_cell_is_published() {
    let folder = with_faults();
    let clean = [
        ("pending", ""),
        ("Dr Rossi to call", ""),
        ("999", ""),
        ("femal,", "female,"),
        ("7250", "72.5"),
    ]
    .into_iter()
    .fold(folder.text("t.csv"), |text, (cell, to)| text.replace(cell, to));
    folder.write("clean.csv", clean);
    let risks = || folder.succeed("predict m.rgm clean.csv --risk-only").stdout;
    folder.succeed(&train("clean.csv --outcome died"));
    let expected = risks();

    let mending = "--unreadable-as-missing crea --missing age=999 --replace sex=femal=female --replace weight=7250=72.5";
    folder.succeed(&train(&format!("t.csv --outcome died {mending}")));
    assert_eq!(risks(), expected);
    let recipe = Model::from_bytes(&folder.bytes("m.rgm")).unwrap().card.recipe.unwrap();
    assert!(recipe.contains("corrections"));
    for private in ["7250", "72.5", "Rossi", "femal\""] {
        assert!(!recipe.contains(private), "{private}: {recipe}");
    }
}

#[test]
fn dates_are_filtered_and_give_an_age_and_a_stay() {
    let folder = folder();
    folder.write("t.csv", "born,in,out\n1950-03-15,2020-03-14,2020-03-24\n1950-03-15,2020-03-15,2020-03-19\n1990-01-01,2019-12-31,2020-01-01\n");
    let derived = [
        "--derive",
        "age = age from born to in",
        "--derive",
        "stay = days from in to out",
        "--where",
        "in >= 2020-01-01",
    ];
    let described = folder.run_with("describe t.csv --json", &derived).json().remove(0);
    let range = |name| ["min", "max"].map(|end| column(&described, name)[end].clone());
    assert_eq!(range("age"), [69.0, 70.0]);
    assert_eq!(range("stay"), [4.0, 10.0]);
}

#[test]
fn a_model_derives_its_age_from_the_dates_of_a_table_that_it_scores() {
    let folder = folder();
    let line = |row: usize| {
        format!(
            "{}-06-0{},2020-06-05,{}\n",
            1930 + row % 60,
            1 + row % 9,
            usize::from(row % 60 + row * row % 37 < 35)
        )
    };
    folder.write("t.csv", format!("born,seen,died\n{}", (0..180).map(line).collect::<String>()));
    let run = folder
        .run_with(&train("t.csv --outcome died"), &["--derive", "age = age from born to seen"]);
    assert_eq!(inputs(&run), ["age"]);
    folder.write("dates.csv", "born,seen\n1950-06-06,2020-06-05\n");
    folder.write("ages.csv", "age\n69\n");
    let risk =
        |file| folder.succeed(&format!("predict m.rgm {file}.csv")).records()[0]["risk"].clone();
    assert_eq!(risk("dates"), risk("ages"));
}
