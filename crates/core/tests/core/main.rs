#![cfg(test)]

mod explaining;
mod families;
mod model_file;
mod models;
mod ranges;
