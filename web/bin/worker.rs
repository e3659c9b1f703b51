//! The calculator's worker.

fn main() {
    riskglass_worker::start();
}
