#![cfg(test)]

use riskglass_core::Input;
use riskglass_table::{ColumnKind, RowReader, Table, TableError, TableParts, csv_lines};

const CLEAN: &str = "âge,crea,sex\n61,1.25,F\n70,,M\n1055,0.5,F\n";

/// Every column's name and typed values.
fn contents(bytes: impl AsRef<[u8]>) -> Result<String, String> {
    let table = Table::read(bytes.as_ref()).map_err(|error| error.to_string())?;
    let describe = |(index, name): (usize, &String)| match table.kind(index) {
        ColumnKind::Number => table.numbers(index).map(|values| format!("{name} {values:?}")),
        ColumnKind::Date => table.dates(index).map(|dates| format!("{name} {dates:?}")),
        ColumnKind::Category | ColumnKind::Text => {
            let levels = table.levels(index);
            Ok(format!("{name} {:?} {:?}", levels.names.join("|").to_lowercase(), levels.codes))
        }
    };
    table
        .names()
        .iter()
        .enumerate()
        .map(describe)
        .collect::<Result<_, _>>()
        .map_err(|error| error.to_string())
}

#[test]
fn a_clean_file_is_read_as_it_stands() {
    let expected =
        r#"âge [61.0, 70.0, 1055.0]crea [1.25, NaN, 0.5]sex "f|m" [Some(0), Some(1), Some(0)]"#;
    assert_eq!(contents(CLEAN).as_deref(), Ok(expected));
}

#[test]
fn files_as_people_save_them_give_the_same() {
    for text in [
        "\u{feff}âge,crea,sex\r\n61,1.25,F\r\n70,NA,M\r\n1055,0.5,F",
        "âge,crea,sex\r61,1.25,F\r70,?,M\r1055,0.5,F\r",
        "âge,crea,sex\n-,-,\n61,1.25,F\n70,,M\n1055,0.5,F\n,,\nTotal,1.75,\nMean:,0.875,\n",
        "sep=;\nâge;crea;sex\n61;1,25;F\n70;#N/A;M\n1 055;0,5;f\n",
        "âge\tcrea\tsex\t\n61\t1.25\tF\t\n70\t\tM\t\n1055\t<0.5\tF\t\n",
        "Ward audit,,\nExported,14 March,\n,,\nâge,crea,sex\n61,1.25,F\n,,\n\n70,,M\n1055,0.5,F\n,,\n",
        " âge , crea , sex \n 61 , 1.25 , \"F\"\n70, ,M\n\"1,055\",.5,F \n",
        ",âge,crea,sex\n,61,1.25,F\n,70,,M\n,1055,0.5,F\n",
    ] {
        assert_eq!(contents(text), contents(CLEAN), "{text:?}");
    }
    let utf16: Vec<u8> =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(contents(utf16), contents(CLEAN));
    assert_eq!(contents(encoding_rs::WINDOWS_1252.encode(CLEAN).0), contents(CLEAN));
}

#[test]
fn a_level_called_total_is_not_a_summary() {
    let table = Table::read(b"operation,age\nNone,61\nPartial,70\nTotal,55\n").unwrap();
    assert_eq!((table.row_count(), table.warnings().len()), (3, 0));
}

#[test]
fn dates_are_the_same_in_any_spelling() {
    for cells in [
        "01/02/2024\n25/12/2023",
        "2/1/24\n12/25/23",
        "1.2.2024 08:30\n25.12.2023 23:00",
        "1 Feb 2024\n25-Dec-23",
    ] {
        assert_eq!(
            contents(format!("d\n{cells}")).as_deref(),
            Ok("d [Some(2024-02-01), Some(2023-12-25)]"),
            "{cells}"
        );
    }
}

#[test]
fn what_cannot_be_read_is_named_with_its_place() {
    for (text, message) in [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("1,2\n3,4\n", "row 1 should name the columns"),
        ("PK\x03\x04", "workbook"),
        (
            "d\n01/02/2024\n03/04/2024\n",
            "row 2, column “d”: “01/02/2024” could have the day or the month first",
        ),
        (
            "d\n13/02/2024\n02/13/2024\n",
            "row 3, column “d”: “02/13/2024” has its day and month the other way",
        ),
        (
            "d\n2024-02-01\n2024-02-02\n2024-02-30\n",
            "row 4, column “d”: “2024-02-30” is not a date",
        ),
        ("1,?,3\n4,5,6\n", "row 1 should name the columns"),
        ("a\0b", "not a text table"),
        ("a,b\r\n1,2\r\n\r\n3\r\n", "row 4 has 1 cells"),
        ("a,b\n1,2\n3,4,5\n", "row 3 has 3 cells"),
        ("a,b\n1,\"x\n2,y\n3,z\n", "row 2 opens a quotation mark"),
        ("a,b\n1,2\n1,2.o\n1,3\n", "row 3, column “b”: “2.o” is not a number"),
        ("a\n(1.5)\n2\n(3)\n4-\n", "row 2, column “a”: “(1.5)” is not a number"),
        ("a;b\n1;1,250\n2;300\n", "row 2, column “b”: “1,250” could mean"),
        ("a;b\n1,5;1.250\n2;300\n", "row 2, column “b”: “1.250” could mean"),
    ] {
        let error = contents(text).unwrap_err();
        assert!(error.contains(message), "{text:?}: {error}");
    }
}

#[test]
fn the_event_is_assumed_only_where_it_is_evident() {
    let events = |text: &str, positive: &[String]| {
        Table::read(text.as_bytes())
            .unwrap()
            .events("y", &riskglass_table::Coding::of_event(positive))
            .map(|events| events.by_row)
    };
    assert_eq!(events("y\nYes\nno\nNA\n", &[]), Ok(vec![Some(true), Some(false), None]));
    assert_eq!(events("y\n1.0\n0\nTRUE\n", &[]), Ok(vec![Some(true), Some(false), Some(true)]));
    assert!(events("y\n1\n2\n", &[]).unwrap_err().to_string().contains("its levels are: 1, 2"));
    assert_eq!(events("y\n1\n2\n", &["1".into()]), Ok(vec![Some(true), Some(false)]));
}

#[test]
fn an_empty_row_is_a_patient_only_where_it_can_be_one() {
    let patients = |text: &str| {
        let mut table = Table::read(text.as_bytes()).unwrap();
        table.keep_blank_patients(&[Input::number("a"), Input::number("b")], &Default::default());
        table.row_count()
    };
    assert_eq!(patients("a,b\n1,2\n,\n\n3,4\n"), 3);
    assert_eq!(patients("a,b\n,\n"), 1);
    assert_eq!(patients("a,b\n1,2\n,\n,\n"), 1);
    assert_eq!(patients("id,a,b\nP1,1,2\n,,\nP2,,\n"), 2);
}

#[test]
fn an_absent_input_is_an_error_unless_it_is_allowed_to_be() {
    let (table, inputs) =
        (Table::read(b"A\n1\n").unwrap(), [Input::number("a"), Input::number("b")]);
    assert!(RowReader::new(&table, &inputs, &[]).err().unwrap().to_string().ends_with("lacks: b"));
    let row = RowReader::new(&table, &inputs, &["b".into()]).unwrap().read(0);
    assert!(row.values[0] == 1.0 && row.values[1].is_nan());
}

#[test]
fn formulas_are_written_as_text_and_numbers_as_numbers() {
    assert_eq!(
        csv_lines([["=1+1", "@x", "-2+3", "-2.5", "-", "a=b"]]),
        b"'=1+1,'@x,'-2+3,-2.5,-,a=b\n"
    );
}

/// Each row's line, cells and values, or the first error.
fn scored(
    tables: impl Iterator<Item = Result<Table, TableError>>,
) -> Result<Vec<String>, TableError> {
    let (inputs, mut rows) = ([Input::number("a"), Input::number("b")], Vec::new());
    for table in tables {
        let mut table = table?;
        table.keep_blank_patients(&inputs, &Default::default());
        let reader = RowReader::new(&table, &inputs, &[])?;
        for (row, cells) in table.to_rows().iter().enumerate() {
            rows.push(format!("{} {cells:?} {:?}", table.line(row), reader.read(row).values));
        }
    }
    Ok(rows)
}

fn in_parts(bytes: &[u8], size: u64) -> Result<Vec<String>, TableError> {
    scored(TableParts::new(std::io::Cursor::new(bytes), size, None)?)
}

#[test]
fn a_table_in_parts_is_read_as_it_is_whole() {
    // Only the last rows settle the decimal mark, the encoding and the unnamed column.
    let rows = "1,250;7;\"x\r\ny\";\r\n;;;\r\n\r\nNA;NA;NA;\r\n".repeat(40);
    let text = format!("Title\r\na;b;note;\r\n{rows}2,5;8;café;z\r\n3;9;;\r\n");
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let ragged = format!("{text}1;2\r\n");
    for bytes in
        [text.as_bytes(), &utf16, &encoding_rs::WINDOWS_1252.encode(&text).0, ragged.as_bytes()]
    {
        let whole = scored([Table::read(bytes)].into_iter());
        assert!(
            whole
                .as_ref()
                .map_or(bytes == ragged.as_bytes(), |rows| rows[0].ends_with("[1.25, 7.0]"))
        );
        for size in (300..500).chain([5000]) {
            assert_eq!(in_parts(bytes, size), whole, "{size}");
        }
    }
    let summed = format!("a,b\n{}Total,400\n{}", "1,2\n".repeat(200), ",\n".repeat(500));
    assert_eq!(in_parts(summed.as_bytes(), 320).unwrap().len(), 200);
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn no_text_causes_a_panic(text in "[ab1-3,;\t\"\r\n .é<-]{0,60}") {
        proptest::prop_assert!(contents(text).map_or_else(|message| !message.is_empty(), |read| !read.is_empty()));
    }

    #[test]
    fn what_is_written_is_read_back(rows in proptest::collection::vec(["[a-cé\",;\n]{0,6}x", "[0-9]{1,4}"], 1..20)) {
        let header = ["words".to_owned(), "number".into()];
        let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(|cell| format!("x{cell}")).collect()).collect();
        let workbook = riskglass_table::workbook([riskglass_table::Sheet::of_text("a", &header, &rows)]).unwrap();
        for file in [riskglass_table::csv_file(&header, &rows), workbook] {
            proptest::prop_assert_eq!(&Table::read(&file).unwrap().to_rows(), &rows);
        }
    }
}

proptest::proptest! {
    /// A code for a missing value has a column read cell by cell.
    #[test]
    fn a_column_that_is_parsed_at_once_has_the_numbers_of_its_cells(
        rows in "((1\\.250|1,250|0\\.5|0,5|-7|\\+5|NA|-|1e3|1 000);(2\\.500|2,500|3|4\\.5)\n){1,4}",
    ) {
        let table = Table::read(format!("a;b\n1;1\n{rows}").as_bytes()).unwrap();
        for column in 0..2 {
            let mut by_cell = table.clone();
            by_cell.set_missing(column, &["unknown".into()]);
            let read = |table: &Table| format!("{:?} {:?}", table.kind(column), table.numbers(column));
            proptest::prop_assert_eq!(read(&table), read(&by_cell));
        }
    }
}
