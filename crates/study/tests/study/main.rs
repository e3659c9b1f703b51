#![cfg(test)]

mod censoring;
mod imputing;
mod selecting;
mod support;
mod training;
