//! A worker that is sent a statistical package's file. It answers with the dataset in MessagePack,
//! or with a string that says why it cannot.

use js_sys::Uint8Array;
use riskglass_dataset::Format;

fn main() {
    riskglass_scope::answer_messages(|message| {
        Ok(match convert(&Uint8Array::from(message).to_vec()) {
            Ok(dataset) => Uint8Array::from(&dataset[..]).into(),
            Err(problem) => problem.to_string().into(),
        })
    });
}

fn convert(bytes: &[u8]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let format = Format::of(bytes).ok_or("its format is not known")?;
    Ok(rmp_serde::to_vec(&riskglass_dataset::read(format, bytes)?)?)
}
