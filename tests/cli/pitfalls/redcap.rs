//! REDCap's exports, and its data dictionary.

use riskglass_core::Model;

use super::{column, folder, inputs, json, names, train};

const DICTIONARY: &str = r#""Variable / Field Name","Form Name","Field Type","Field Label","Choices, Calculations, OR Slider Labels","Field Note","Text Validation Min","Text Validation Max"
record_id,entry,text,Record ID,,,,
age,entry,text,<b>Age</b>,,years,18,110
sex,entry,radio,Sex,"M, Male | F, Female",,,
hx,entry,checkbox,History,"1, Diabetes | 2, Stroke",,,
died,follow_up,yesno,Died?,,,,
"#;

#[test]
fn a_label_export_trains_without_its_form_statuses() {
    let folder = folder();
    for exclusion in ["", "--exclude Complete?"] {
        let run = folder.succeed(&train(&format!("redcap_labels.csv --outcome Died? {exclusion}")));
        assert!(run.stdout.contains("200 patients, 58 with the event"));
        assert!(inputs(&run).iter().all(|name| !name.contains("Complete")));
    }
    folder.refuse(&train("redcap_labels.csv --outcome Complete?"), "say which is meant");
}

#[test]
fn events_are_joined_and_a_dictionary_labels_them() {
    let folder = folder();
    folder.write("dictionary.csv", DICTIONARY);
    let run =
        folder.succeed(&train("redcap_events.csv --outcome died --dictionary dictionary.csv"));
    assert!(run.stdout.contains("200 patients, 58 with the event"));

    let model = Model::from_bytes(&folder.bytes("m.rgm")).unwrap();
    let input = |name: &str| model.inputs.iter().find(|input| input.name == name).unwrap();
    let age = input("age").as_number().unwrap();
    assert_eq!((&*input("age").label, &*age.unit), ("Age", "years"));
    assert_eq!(age.possible.map(|range| [range.low, range.high]), Some([18.0, 110.0]));
    assert_eq!(input("hx___1").label, "History: Diabetes");
    assert_eq!(folder.succeed("predict m.rgm redcap_events.csv").records().len(), 200);
}

#[test]
fn a_field_gets_a_column_for_each_event_and_for_each_end_of_a_repeating_form() {
    let folder = folder();
    folder.write(
        "t.csv",
        "record_id,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,weight,crea
1,entry_arm_1,,,70,\n1,entry_arm_1,labs,2,,3\n1,entry_arm_1,labs,1,,1\n1,exit_arm_1,,,64,\n2,entry_arm_1,,,80,\n",
    );
    let described = json(&folder, "describe t.csv");
    let columns = ["weight_entry", "weight_exit", "crea_first", "crea_last"];
    assert_eq!(names(&described)[1..], columns);
    assert_eq!(
        columns.map(|name| column(&described, name)["mean"].clone()),
        [75.0, 64.0, 1.0, 3.0]
    );
}
