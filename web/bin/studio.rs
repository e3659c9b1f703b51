//! Studio, which the page loads when it is first opened.

fn main() {
    riskglass_studio::start();
}
