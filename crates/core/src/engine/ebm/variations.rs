//! Scores many rows that differ from one row in only a few inputs, such as the draws of its blanks.

use fearless_simd::{Level, dispatch};

use super::tables::{EbmTables, TermTable};
use crate::predictor::Combine;

/// Each of the `variations` has a value for each of the `inputs`.
pub(super) fn scores(
    tables: &EbmTables,
    row: &[f64],
    inputs: &[usize],
    variations: &[&[f64]],
) -> Vec<f64> {
    let own_bins = tables.bin(row);
    // By axis, then variation.
    let varied_bins: Vec<Option<Vec<usize>>> = (tables.axes.iter())
        .map(|axis| {
            let position = inputs.iter().position(|&input| input == axis.input)?;
            Some(variations.iter().map(|values| axis.bin(values[position])).collect())
        })
        .collect();
    let offsets = |table: &TermTable| {
        let fixed = table.axes.iter().filter(|axis| varied_bins[axis.id].is_none());
        let mut offsets =
            vec![fixed.map(|axis| axis.offset(&own_bins)).sum::<usize>(); variations.len()];
        for axis in &table.axes {
            for (offset, bin) in
                offsets.iter_mut().zip(varied_bins[axis.id].as_deref().unwrap_or_default())
            {
                *offset += bin * axis.stride;
            }
        }
        offsets
    };

    let mut shared = vec![0.0; variations.len()];
    for table in &tables.shared {
        for (total, offset) in shared.iter_mut().zip(offsets(table)) {
            *total += table.scores[offset];
        }
    }
    let (varied, fixed): (Vec<&TermTable>, Vec<&TermTable>) = (tables.tables.iter())
        .partition(|table| table.axes.iter().any(|axis| varied_bins[axis.id].is_some()));
    let varied: Vec<_> = varied.into_iter().map(|table| (table, offsets(table))).collect();
    let fixed_sums = tables.sum(fixed, &own_bins);

    let (mut sums, mut scores) = (fixed_sums.clone(), Vec::with_capacity(variations.len()));
    dispatch!(Level::new(), _simd => {
        for (variation, &shared) in shared.iter().enumerate() {
            sums.copy_from_slice(&fixed_sums);
            for (table, offsets) in &varied {
                table.add_cell(&mut sums, offsets[variation]);
            }
            scores.push(match tables.combine {
                Combine::Max => Combine::Max.apply(&sums) + shared,
                Combine::Mean => {
                    sums.iter_mut().for_each(|sum| *sum += shared);
                    Combine::Mean.apply(&sums)
                }
            });
        }
    });
    scores
}
