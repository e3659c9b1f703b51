//! Statistical packages' files, whose readers are fetched only when one is opened.

use js_sys::Uint8Array;
use riskglass_dataset::Format;
use riskglass_ui::channel::Program;

const SCRIPT: &str = "riskglass-converter.js";
const WASM: &str = "riskglass-converter_bg.wasm";

/// The file as a `Dataset`, for the session worker. The converter ends with it, and frees its memory.
pub async fn convert(format: Format, file: &Uint8Array) -> Result<Uint8Array, String> {
    let worker =
        Program::load(SCRIPT, WASM).await?.start().await.ok_or("its reader would not start")?;
    let stopped =
        || format!("this {} file is damaged, or too large for the browser’s memory", format.name());
    let answer = worker.send(file).await.ok_or_else(stopped)?;
    answer.as_string().map_or_else(|| Ok(answer.into()), Err)
}
