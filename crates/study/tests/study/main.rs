#![cfg(test)]

mod blanks;
mod censoring;
mod comparing;
mod constraining;
mod hazards;
mod imputing;
mod repeating;
mod selecting;
mod support;
mod training;
mod uncertainty;
