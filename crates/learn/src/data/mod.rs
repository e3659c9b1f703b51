//! The rows to learn from, and the forms of them that learners share: standardised, binned and batched.

pub(crate) mod batch;
pub mod bins;
pub(crate) mod constraint;
pub(crate) mod design;

use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2, Axis};
use riskglass_core::Input;

use crate::error::Failure;
use bins::Binned;
use constraint::Constraint;
use design::Design;

/// Rows with no blanks, of both outcomes. Each shared form is made once, when first asked for.
pub struct Data {
    pub inputs: Vec<Input>,
    /// A column per input, in row-major order.
    pub rows: Array2<f64>,
    pub events: Vec<bool>,
    /// Positive. A row of weight 2 counts as two patients.
    pub weights: Vec<f64>,
    /// By input. Only the EBM heeds it.
    pub constraints: Vec<Option<Constraint>>,
    everyone: Vec<usize>,
    design: OnceLock<Design>,
    binned: OnceLock<Binned>,
}

/// The rows to learn from, and what happened to them.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    /// Indexes into the binned rows, `events` and `weights`. They include both classes.
    pub rows: &'a [usize],
    pub events: &'a [bool],
    /// Not negative. `None` weighs all rows equally.
    pub weights: Option<&'a [f64]>,
}

impl Sample<'_> {
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }
}

impl Data {
    /// Takes those of the sample's rows that have any weight. A row may be listed more than once.
    pub fn new(inputs: &[Input], rows: ArrayView2<f64>, sample: Sample) -> Result<Self, Failure> {
        let kept: Vec<usize> =
            sample.rows.iter().copied().filter(|&row| sample.weight(row) > 0.0).collect();
        let events: Vec<bool> = kept.iter().map(|&row| sample.events[row]).collect();
        if !(events.contains(&true) && events.contains(&false)) {
            return Err(Failure::OneClass);
        }
        Ok(Self {
            inputs: inputs.to_vec(),
            rows: rows.select(Axis(0), &kept).as_standard_layout().into_owned(),
            events,
            weights: kept.iter().map(|&row| sample.weight(row)).collect(),
            constraints: vec![None; inputs.len()],
            everyone: (0..kept.len()).collect(),
            design: OnceLock::new(),
            binned: OnceLock::new(),
        })
    }

    /// Some of these rows.
    pub fn subset(&self, rows: &[usize]) -> Result<Self, Failure> {
        self.like(self.rows.view(), Sample { rows, ..self.sample() })
    }

    /// Other rows of the same inputs.
    pub fn like(&self, rows: ArrayView2<f64>, sample: Sample) -> Result<Self, Failure> {
        Ok(Self { constraints: self.constraints.clone(), ..Self::new(&self.inputs, rows, sample)? })
    }

    /// Every row.
    pub fn sample(&self) -> Sample<'_> {
        Sample { rows: &self.everyone, events: &self.events, weights: Some(&self.weights) }
    }

    /// The weight of the rows without the event, and of those with it.
    pub fn class_weights(&self) -> [f64; 2] {
        let mut totals = [0.0; 2];
        self.events
            .iter()
            .zip(&self.weights)
            .for_each(|(&event, weight)| totals[usize::from(event)] += weight);
        totals
    }

    pub fn prevalence(&self) -> f64 {
        let [without, with] = self.class_weights();
        with / (without + with)
    }

    pub fn design(&self) -> &Design {
        self.design.get_or_init(|| Design::new(self))
    }

    pub fn binned(&self) -> &Binned {
        self.binned.get_or_init(|| Binned::new(&self.inputs, self.rows.view()))
    }
}
