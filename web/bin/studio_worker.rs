//! Studio's workers.

fn main() {
    riskglass_studio_worker::start();
}
