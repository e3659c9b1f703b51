//! The message loop of Studio's workers.

use js_sys::Uint8Array;
use riskglass_studio_worker::Desk;

fn main() {
    let mut desk = Desk::default();
    riskglass_worker::answer_messages(move |message| {
        let answer = desk.answer(&Uint8Array::from(message).to_vec());
        Ok(Uint8Array::from(&*answer.map_err(|problem| problem.to_string())?).into())
    });
}
