use serde_json::json;

use crate::support::Folder;

fn workbooks() -> Folder {
    Folder::with(&["tests/fixtures/workbooks", "tests/fixtures/interpret/train.csv"])
}

#[test]
fn each_kind_of_column_is_summarised() {
    let folder = Folder::with(&[]);
    let rows: String = (10..22)
        .map(|day| {
            format!(
                "P{day};{day},5;{};{day}/03/2024\n",
                ["Yes", "no", "YES", "Yes", "?", "no"][day % 6]
            )
        })
        .collect();
    folder.write("t.csv", format!("id;lab;smoker;seen\n{rows}"));
    let columns = json!([
        { "name": "id", "kind": "text", "missing": 0 },
        { "name": "lab", "kind": "number", "missing": 0, "mean": 16.0, "min": 10.5, "max": 21.5 },
        { "name": "smoker", "kind": "category", "missing": 2, "levels": { "no": 4, "Yes": 6 } },
        { "name": "seen", "kind": "date", "missing": 0, "min": "2024-03-10", "max": "2024-03-21" },
    ]);
    assert_eq!(
        folder.succeed("describe t.csv --json").json(),
        [json!({ "rows": 12, "columns": columns })]
    );
    assert!(folder.succeed("describe t.csv").stdout.contains("10.5 to 21.5, mean 16"));
}

#[test]
fn a_workbook_gives_the_same_model_as_its_csv() {
    let folder = workbooks();
    folder.write("r.toml", "outcome.column = 'died'\nensemble.members = 2");
    folder.succeed("train train.csv --recipe r.toml -o csv.rgm");
    for name in ["cohort.xlsx", "cohort.ods"] {
        let run = folder.succeed(&format!("train {name} --recipe r.toml -o book.rgm"));
        assert!(
            run.stderr.contains("read the sheet “Data”")
                && run.stderr.contains("left out “admitted”"),
            "{}",
            run.stderr
        );
        let mut model = riskglass_core::Model::from_bytes(&folder.bytes("book.rgm")).unwrap();
        // Only the workbook has that column.
        assert_eq!(model.card.development.as_mut().unwrap().left_out.remove(0).column, "admitted");
        assert!(model.to_bytes().unwrap() == folder.bytes("csv.rgm"), "{name}");
        assert_eq!(
            folder.succeed(&format!("describe {name} --json")).json()[0]["columns"][5]["min"],
            "2024-01-02"
        );
    }
}

#[test]
fn a_sheet_is_asked_for_when_two_could_be_the_data() {
    let folder = workbooks();
    folder.refuse("describe two.xlsx", "--sheet");
    folder.refuse("describe two.xlsx --sheet 2025", "the sheets are: 2023, 2024");
    assert_eq!(folder.succeed("describe two.xlsx --sheet 2023 --json").json()[0]["rows"], 20);
    folder.write("cut.xlsx", &folder.bytes("two.xlsx")[..900]);
    folder.refuse("describe cut.xlsx", "not a readable workbook");
}
