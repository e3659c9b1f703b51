#![cfg(test)]

mod blanks;
mod censoring;
mod comparing;
mod constraining;
mod doubting;
mod imputing;
mod repeating;
mod selecting;
mod support;
mod training;
