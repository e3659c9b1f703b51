#![cfg(test)]

mod explaining;
mod model_file;
mod models;
mod ranges;
