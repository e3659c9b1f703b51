//! Our side of hazards.py. The time is the best of three fits, and leaves out reading the table.

use std::time::Instant;

use anyhow::Result;
use ndarray::Array2;
use riskglass_core::{Input, Kind, Range};
use riskglass_learn::hazards::History;
use riskglass_learn::learners::splines::{Cox, Settings};
use riskglass_stats::survival::{Ending, FollowUp};
use riskglass_table::{RowReader, Table};
use serde_json::{Value, json};

/// The table's last two columns are the time and the event.
pub fn time(table: &Table) -> Result<Value> {
    let input = |name: &String| {
        let mut input = Input::number(name);
        if let (Kind::Number(number), true) = (&mut input.kind, name.starts_with('x')) {
            // A ratio is given across an input's range, and these are standard normal.
            number.usual = Range { low: -2.0, high: 2.0 };
            number.seen = number.usual;
        }
        input
    };
    let columns: Vec<Input> = table.names().iter().map(input).collect();
    let (cells, count) = (RowReader::new(table, &columns, &[])?.read_all()?, columns.len() - 2);
    let rows = Array2::from_shape_fn((cells.len(), count), |(row, input)| cells[row][input]);
    let follow_up = |row: &Vec<f64>| FollowUp {
        time: row[count],
        ending: Ending::of(row[count + 1] == 1.0, false),
    };
    let history = History {
        patients: cells.iter().map(follow_up).collect(),
        weights: vec![1.0; cells.len()],
        horizon: 1000.0,
    };

    let cox = Cox(Settings { knots: 0, penalty: Some(0.0), terms: Vec::new() });
    let (mut seconds, mut slopes) = (f64::INFINITY, Vec::new());
    for _ in 0..3 {
        let start = Instant::now();
        let ratios = cox.fit_in_time(&columns[..count], rows.view(), &history)?.ratios;
        seconds = seconds.min(start.elapsed().as_secs_f64());
        slopes = ratios.iter().map(|ratio| ratio.log / (ratio.to - ratio.from)).collect();
    }
    Ok(json!({ "seconds": seconds, "slopes": slopes }))
}
